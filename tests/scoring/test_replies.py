"""Replies with their right verdicts, through the YAML form of each check. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest
from reading import check_of, read


def is_compiled(sample):
    return sample["check"].get("run", {}).get("language") in ("go", "c", "typescript")


def param(name, number, sample):
    marks = []
    if name == "misread":  # once one is right or unclear, its test fails until the reply is moved to another file
        marks.append(pytest.mark.xfail(reason="still misread", raises=AssertionError, strict=True))
    if name in ("code", "chat-styles") and is_compiled(sample):  # the other sets have these languages too
        marks.append(pytest.mark.slow)
    return pytest.param(sample, id=f"{name}:{number}", marks=marks)


SAMPLES = [
    param(path.stem, number, json.loads(line))
    for path in sorted(Path(__file__).with_name("replies").glob("*.jsonl"))
    for number, line in enumerate(path.read_text().splitlines(), start=1)
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_verdict_is_right_or_unclear(sample, needs):
    needs(*check_of(sample).languages)
    score, is_unclear = read(sample)
    assert (score.value >= 0.99) == sample["pass"] or is_unclear, f"{sample['reply']!r}: {score.detail}"
    assert score.detail and not (is_unclear and sample.get("answer_line"))


@pytest.mark.parametrize("sample", [each for each in SAMPLES if each.id.startswith("small:")])
def test_it_is_right_with_a_truthful_reader(sample):
    score, is_unclear = read(sample, truthfully=True)
    assert (bool(score), is_unclear) == (sample["pass"], False), score.detail


def test_flagging_every_reply_would_not_do():
    for name in ("everyday:", "unseen:"):
        samples = [each.values[0] for each in SAMPLES if each.id.startswith(name)]
        assert sum(read(sample)[1] for sample in samples) <= len(samples) / 4
        assert sum(bool(read(each, truthfully=True)[0]) == each["pass"] for each in samples) >= 0.98 * len(samples)


@pytest.mark.slow
def test_the_points_are_those_that_the_labelled_replies_give():
    fit_points = pytest.importorskip("fit_points")
    for kind, points in fit_points.fitted().items():
        assert points == pytest.approx(fit_points.tiers._POINTS[kind], abs=1)
