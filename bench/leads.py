"""How well passages and leads are found in whole blogs.

    python bench/leads.py FOLDER

FOLDER holds the blogs (see blogs.py), with `covered.jsonl` and `promises.jsonl`, their labels.
"""

import json
import math
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

from blogs import linked, unpacked

from blog_topics.text.words import identity

# No blog in the set is about any of these, so a passage shown for one is a mistake.
UNRELATED = [
    "Pruning apple trees in late winter",
    "Knitting a sweater without a pattern",
    "Choosing a saddle for a young horse",
    "Why my sourdough starter smells of acetone",
    "阳台种番茄要多大的盆",
    "婴儿辅食的添加顺序",
    "钓鲫鱼用什么饵料",
    "旧毛衣改成坐垫",
]


def labels(folder, name):
    return [json.loads(line) for line in Path(folder, name).read_text(encoding="utf-8").splitlines()]


def is_listed(label, leads):
    """By the sentence: one of the two quotations holds the other, or they share a long stretch."""
    wanted = identity(re.sub(r"\]\([^)]*\)", "", label["quote"]))
    stretch = min(12 if not wanted.isascii() else 30, len(wanted))
    pieces = {wanted[start : start + stretch] for start in range(len(wanted) - stretch + 1)}
    quotes = [identity(lead.quote) for lead in leads if lead.kind == "promise" and lead.path == label["path"]]
    return any(piece in quote for quote in quotes for piece in pieces)


def measure(folder):
    """For each figure, whether each of its cases holds."""
    with tempfile.TemporaryDirectory() as scratch:
        blogs = unpacked(folder, Path(scratch))
        # Nearly all labelled promises are too old to be listed, so they are looked for at any age.
        with mock.patch("blog_topics.posts.open_promises._COLD_DAYS", math.inf):
            assistants = {name: linked(posts, Path(scratch, name)) for name, posts in blogs.items()}
            leads = {name: assistant.leads() for name, assistant in assistants.items()}
        read = {name: assistant._blog() for name, assistant in assistants.items()}
        covered = [case for case in labels(folder, "covered.jsonl") if case["covered"]]
        promises = [(case, is_listed(case, leads[case["blog"]])) for case in labels(folder, "promises.jsonl")]
        return {
            "Covering post among the three passages": [
                case["path"] in [found.path for found in read[case["blog"]].passages(case["candidate"])]
                for case in covered
            ],
            "Unrelated topics shown a passage": [
                bool(b.passages(t)) for b in read.values() for t in UNRELATED
            ],
            "Open promises listed": [on for case, on in promises if case["promise"] and not case["kept_by"]],
            "Look-alikes listed": [on for case, on in promises if not case["promise"]],
            "Kept promises listed": [on for case, on in promises if case["kept_by"]],
        } | {
            f"Leads in the first offline run, {name}": [
                topic.kind != "prompt" for topic in assistant.generate("", offline=True).topics
            ]
            for name, assistant in assistants.items()
        }


if __name__ == "__main__":
    print("| What | Found |\n|---|---|")
    for figure, cases in measure(sys.argv[1]).items():
        print(f"| {figure} | {sum(cases)} of {len(cases)} |")
