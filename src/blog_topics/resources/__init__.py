"""The package's data files: messages, prompts, word lists, offline angles and the sample blog."""

import tomllib
from functools import cache
from pathlib import Path
from string import Template
from typing import Any


@cache
def read_text(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


@cache
def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(read_text(f"{name}.toml"))


def prompt(name: str, **values: object) -> str:
    """Fill a prompt template. A missing value is an error, never a gap in the prompt."""
    return Template(read_text(f"prompts/{name}.txt")).substitute(values).strip()
