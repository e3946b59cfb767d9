"""Fits the points of the cues by which an answer is found in prose, on labelled replies.

Run it after changing a cue or a labelled reply. It rewrites `points.json`, and never reads `unseen.jsonl`.

The model is a conditional logit: ten points more make a mention e times as likely to be the answer.
"""

import json
from fractions import Fraction
from pathlib import Path
from unittest import mock

import numpy as np
from reading import check_of, read

from pytest_llmbench.scoring.extract import numbers, tiers

REPLIES = Path(__file__).parents[1] / "tests/scoring/replies"
PENALTY, STEPS = 0.3, 1500


def contest(sample):
    """Its kind, the cues of each candidate, and which of them the label allows. None where points decide nothing."""
    numbers.read_answer.cache_clear()
    with mock.patch.object(tiers, "by_points", wraps=tiers.by_points) as spy:
        read(sample)
    if spy.call_count != 1:
        return None
    (mentions, cues, kind), check = spy.call_args.args, check_of(sample)
    values = [each.value for each in mentions] + [None]
    allowed = [(not value if kind == "advice" else check._is_right(value)) == sample["pass"] for value in values]
    if kind != "advice" and (gave := sample.get("gave")):
        meant = None if gave == "none" else Fraction(gave) if kind == "number" else gave
        allowed = [value == meant for value in values] if meant in values else allowed
    return (kind, cues, allowed) if any(allowed) and not all(allowed) else None


def fit(contests):
    names = sorted({name for cues, _ in contests for each in cues for name in each})
    has = np.array([[name in each for name in names] for cues, _ in contests for each in cues], float)
    allowed = np.concatenate([allowed for _, allowed in contests])
    reply = np.repeat(np.arange(len(contests)), [len(cues) for cues, _ in contests])
    weights = np.zeros(len(names))
    for _ in range(STEPS):
        odds = np.exp(has @ weights)
        wanted, got = (each / np.bincount(reply, each)[reply] for each in (odds * allowed, odds))
        weights += 2 * (has.T @ (wanted - got) - PENALTY * weights) / len(contests)
    return {name: round(10 * weight) for weight, name in sorted(zip(weights, names, strict=True), reverse=True)}


def points_for(samples):
    contests = [
        each
        for sample in samples
        if {"numeric", "choice", "not_recommends"} & set(sample["check"]) and (each := contest(sample))
    ]
    return {kind: fit([each[1:] for each in contests if each[0] == kind]) for kind in ("number", "option", "advice")}


def fitted():
    files = sorted(set(REPLIES.glob("*.jsonl")) - {REPLIES / "unseen.jsonl"})
    return points_for(json.loads(line) for file in files for line in file.read_text().splitlines())


if __name__ == "__main__":
    Path(tiers.__file__).with_name("points.json").write_text(json.dumps(fitted(), indent=1) + "\n")
