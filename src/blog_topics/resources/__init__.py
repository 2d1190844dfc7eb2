"""The package's data files: messages, prompts, word lists, offline questions and the sample blog."""

import re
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


@cache
def read_messages(language: str) -> dict[str, dict[str, str]]:
    """A language's catalogue. It has a file for each area, and a section may span several."""
    catalogue: dict[str, dict[str, str]] = {}
    for path in sorted((Path(__file__).parent / "messages" / language).glob("*.toml")):
        for section, texts in read_table(f"messages/{language}/{path.stem}").items():
            catalogue.setdefault(section, {}).update(texts)
    return catalogue


def expanded(pattern: str, parts: dict[str, str]) -> str:
    """A regular expression from a word list, with each <name> replaced by that part."""
    return re.sub(r"(?<!\?P)<([a-z_]+)>", lambda name: f"(?:{expanded(parts[name[1]], parts)})", pattern)


def request(name: str, **values: object) -> list[dict[str, Any]]:
    """The two messages of a request: the prompt `name`, after its system prompt."""
    return [
        {"role": "system", "content": prompt(f"{name}_system")},
        {"role": "user", "content": prompt(name, **values)},
    ]


def prompt(name: str, **values: object) -> str:
    """Fill a prompt template. A missing value is an error, never a gap in the prompt."""
    return Template(read_text(f"prompts/{name}.txt")).substitute(values).strip()
