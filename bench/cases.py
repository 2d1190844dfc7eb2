"""Read a folder of labelled cases: `<archive>.txt` files, a title a line, and `cases.jsonl` beside them."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
sys.path.insert(0, str(BENCH.parent / "src"))

INVENTED = BENCH / "invented"
HELD_OUT = BENCH / "held-out"
REPEAT_KINDS = ("surface", "reworded", "paraphrase", "crosslang")
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Case:
    archive: str
    kind: str
    repeat: bool
    candidate: str
    nearest: str | None

    @property
    def ignoring(self):
        """An archive's own title is checked against the rest of that archive."""
        return self.candidate if self.kind == "own" else None


def load(folder):
    """The archives by name, and the cases, from `folder` and the folders under it."""
    archives, cases = {}, []
    for path in sorted(Path(folder).rglob("cases.jsonl")):
        cases += [Case(**json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]
        for listing in sorted(path.parent.glob("*.txt")):
            titles = archives[listing.stem] = listing.read_text(encoding="utf-8").splitlines()
            # Only a real author's titles are known to have been new when they were written.
            if path.parent.name == "real":
                cases += [Case(listing.stem, "own", False, title, None) for title in titles]
    if not cases:
        sys.exit(f"No cases.jsonl under {folder}.")
    return archives, cases


def percent_flagged(cases, flags, *kinds):
    chosen = [flag for case, flag in zip(cases, flags, strict=True) if case.kind in kinds]
    return 100 * sum(chosen) / len(chosen) if chosen else None
