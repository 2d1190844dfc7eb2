"""Fit the repeat check's weights, and measure them with one archive left out at a time.

    python bench/fit.py FOLDER > weights.toml

FOLDER needs a `real` folder of real blogs, whose own titles set the threshold. Needs the `semantic` extra.
"""

import sys

import numpy
from cases import EMBEDDING_MODEL, load, percent_flagged
from sklearn.linear_model import LogisticRegression

from blog_topics.repeats.archive import Archive
from blog_topics.repeats.evidence import Evidence, compare
from blog_topics.repeats.semantic import Embedder, load_model

OWN_TITLES_FLAGGED = 0.045
OWN_TITLE_WEIGHT = 0.3  # there are many more of them than of near cases


def signals(case, archive):
    """For each old title that the weights get to judge: its signals, and whether it is the labelled match."""
    new = archive.parse(case.candidate)
    return [
        ([*compare(new, old), *([] if cosine is None else [cosine])], old.text == case.nearest)
        for old, cosine, _ in archive.rivals(case.candidate, case.ignoring)
        if not new.numbering.sets_apart_from(old.numbering)
    ]


def fit(examples):
    """Weights and a bias, the bias set so that log-odds of 0 flag the wanted share of own titles."""
    rows = [
        (values, case.repeat, OWN_TITLE_WEIGHT if case.kind == "own" else 1)
        for case, pairs in examples
        for values, is_match in pairs
        if not case.repeat or (is_match and case.kind == "reworded")
    ]
    values, labels, importance = zip(*rows, strict=True)
    weights = LogisticRegression(C=5, max_iter=1000).fit(values, labels, importance).coef_[0]
    own = [highest(pairs, weights) for case, pairs in examples if case.kind == "own"]
    return weights, -numpy.quantile(own, 1 - OWN_TITLES_FLAGGED)


def highest(pairs, weights):
    return max((weights @ values for values, _ in pairs), default=-100)


def main(folder):
    titles, cases = load(folder)
    embedder = Embedder(load_model(EMBEDDING_MODEL), EMBEDDING_MODEL)
    print("# Made by bench/fit.py. The signals are explained in repeats/evidence.py.")
    for table, used in (("words", None), ("words_and_meaning", embedder)):
        archives = {name: Archive(lines, used) for name, lines in titles.items()}
        examples = [(case, signals(case, archives[case.archive])) for case in cases]
        weights, bias = fit(examples)
        print(f"\n[{table}]\nbias = {bias:.2f}")
        for name, weight in zip((*Evidence._fields, "cosine"), weights, strict=False):
            print(f"{name} = {weight:.2f}")

        without = {name: fit([pair for pair in examples if pair[0].archive != name]) for name in titles}
        flags = [highest(pairs, without[c.archive][0]) + without[c.archive][1] >= 0 for c, pairs in examples]
        figures = {kind: f"{percent_flagged(cases, flags, kind):.1f}" for kind in ("reworded", "near", "own")}
        print(f"{table}, each archive left out of its own fit: {figures}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1])
