"""A verdict holds however the missing results would have come out."""

import random
from dataclasses import replace

import pytest

from pytest_llmbench.analysis.baseline import Baseline
from pytest_llmbench.analysis.matching import matched_cases
from pytest_llmbench.analysis.paired import Rules, compare
from pytest_llmbench.analysis.selection import CATALOG, Extent, Selection
from pytest_llmbench.analysis.stopping import Watcher
from pytest_llmbench.analysis.summary import Question, summarise
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.result import Result

JUDGE_ERROR = {"error": "no verdict", "verdict": None, "keys": [], "cost": None}


def result(case, score, model="m", **fields):
    """`score` may also be "error", "skipped" or "ruled_out"."""
    fields = {"fingerprint": case, "file": "cases.llm.yaml", "cost": 1.0, "latency_s": 1.0} | fields
    if isinstance(score, str):
        status, flag = ("skipped", score) if score == "ruled_out" else (score, None)
        return Result(case, "x", "y", model, status=status, flag=flag, **fields | {"cost": None, "latency_s": None})
    status = "passed" if score == 1 else "failed"
    return Result(case, "x", "y", model, status=status, score=score, deterministic_score=score, keys=("k",), **fields)


def run_of(scores, model="m", **fields):
    return [result(f"c{n}", score, model, position=n, **fields) for n, score in enumerate(scores)]


def gate(now, before=None, least=None, **extent):
    question = Question(min_score=least, baseline=before and Baseline("old", before))
    return summarise(now, question, Extent(**extent)).gate


def hidden(rng, results, chosen, ways):
    """The results and the unrun trials, after each chosen result has gone missing in one of the ways."""
    kept, unrun = [], []
    way_of = {each.case: rng.choice(ways) for each in results}
    for each in results:
        way = way_of[each.case] if chosen(each) else None
        if way in ("error", "skipped"):
            kept.append(each.but(status=way, score=None, cost=None, latency_s=None, keys=()))
        elif way == "unjudged":
            kept.append(each.but(status="passed", score=1.0, judge=JUDGE_ERROR))
        elif way == "unrun":
            unrun.append(each.id)
        elif way in ("renamed", "replaced"):
            kept.append(each.but(case=f"new-{each.case}", fingerprint=each.fingerprint + "!" * (way == "replaced")))
        elif way != "dropped":
            kept.append(each)
    rng.shuffle(kept)
    return kept, unrun


@pytest.mark.slow
def test_no_failed_gate_passes_by_losing_its_failing_results():
    rng, failed = random.Random(13), 0
    for _ in range(700):
        size, loss, repeats = rng.choice([3, 8, 30, 120]), rng.choice([0.1, 0.5, 1]), rng.choice([1, 1, 2])
        old = [rng.choice([1, 1, 1, 0, round(rng.random(), 2)]) for _ in range(size)]
        share = rng.choice([0.1, 0.3, 0.9])
        before = run_of(old)
        now = [
            result(f"c{n}", max(score - loss, 0) if rng.random() < share else score, repeat=repeat)
            for n, score in enumerate(old)
            for repeat in range(repeats)
        ]
        least = rng.choice([None, None, 0.7])
        before = None if least and rng.random() < 0.5 else before
        if gate(now, before, least).passed:
            continue
        failed += 1
        for _ in range(4):
            # Without a baseline, a case that is deleted is no longer a part of the suite.
            ways = ["error", "skipped", "unjudged", "unrun", "renamed", "replaced", *["dropped"] * bool(before)]
            rate, ways = rng.choice([0.2, 1]), rng.sample(ways, rng.choice([1, 1, 3]))
            cases = {each.case for each in now if each.score < 1 and rng.random() < rate}
            is_by_case = {"renamed", "replaced", "dropped"} & set(ways)
            kept, unrun = hidden(rng, now, lambda r: r.case in cases and (is_by_case or r.score < 1), ways)  # noqa: B023
            assert not kept or not gate(kept, before, least, unrun=unrun).passed, (ways, old, now)
    assert failed > 250


@pytest.mark.slow
def test_no_model_becomes_the_best_or_the_cheapest_by_losing_results():
    rng, withheld, named = random.Random(14), 0, 0
    for _ in range(500):
        size, least = rng.choice([5, 30, 80]), rng.choice([None, 0.5])
        whole = [
            each
            for model in "abc"[: rng.choice([2, 3])]
            for skill, cost, latency in [(rng.choice([0.3, 0.7, 0.9]), rng.uniform(1, 2), rng.uniform(1, 2))]
            for each in run_of([int(rng.random() < skill) for _ in range(size)], model, cost=cost, latency_s=latency)
        ]
        question = Question(list(dict.fromkeys(each.model for each in whole)), min_score=least)
        truth = summarise(whole, question)
        victim, rate = rng.choice(question.models), rng.choice([0.05, 0.5, 1])
        ways = rng.sample(["error", "skipped", "unjudged", "unrun"], 2)
        kept, unrun = hidden(rng, whole, lambda r: r.model == victim and rng.random() < rate * (1.1 - r.score), ways)  # noqa: B023
        seen = summarise(kept, question, Extent(unrun))
        means = {model.model: model.mean for model in truth.models}
        assert seen.decision.best is None or means[seen.decision.best] == max(means.values())
        for pair, true in zip(seen.comparisons, truth.comparisons, strict=True):
            assert pair.verdict in ("inconclusive", true.verdict)
        if least or seen.decision.best == truth.decision.best:
            assert seen.decision.cheapest in (None, truth.decision.cheapest)
        if seen.decision.best == truth.decision.best:
            assert seen.decision.fastest in (None, truth.decision.fastest)
        withheld, named = withheld + (seen.decision.best is None), named + (seen.decision.best is not None)
    assert withheld > 50 and named > 200


def test_an_unchanged_model_added_cases_and_a_selection_pass():
    scores = [1, 1, 0, 1] * 10
    before = run_of(scores)
    assert gate(run_of(scores), before).passed and gate(run_of(scores + [0] * 60), before).passed
    left_out = Selection(deselected=[each.case for each in before[3:]])
    assert gate(before[:3], before, selection=left_out).passed and not gate(before[:3], before).passed
    assert gate(before[1:], before).passed, "one case that is gone cannot turn the verdict"


@pytest.mark.parametrize(
    ("now", "before", "passes"),
    [
        ("skipped", 1, False),
        ("ruled_out", 1, True),
        ("skipped", "skipped", True),
        (0, "error", False),
        (0, "skipped", False),
        (1, "error", True),
        (0, "ruled_out", True),
    ],
)
def test_what_counts_as_missing_against_a_baseline(now, before, passes):
    verdict = gate(run_of([1] * 6 + [now] * 94), run_of([1] * 6 + [before] * 94))
    assert verdict.passed == passes
    assert passes or "94 missing" in verdict.reasons[0]


def test_a_minimum_counts_skips_at_their_worst():
    assert gate(run_of([1] * 9 + ["skipped"]), least=0.9).passed
    assert gate(run_of([1] * 6 + ["ruled_out"] * 94), least=0.9).passed
    both = run_of([1] * 6 + ["skipped"] * 94)
    assert gate(both, both, least=0.9).passed
    [reason] = gate(both, least=0.9).reasons
    assert "could be 0.060" in reason and "94 trials skipped" in reason and "tools: false" in reason


def test_a_must_pass_case_cannot_be_skipped_or_removed():
    before = run_of([1] * 50)
    before[0] = before[0].but(must_pass=True)
    assert "must_pass was skipped" in gate([result("c0", "skipped", must_pass=True), *before[1:]], before).reasons[0]
    assert "must_pass is in the baseline and not in this run" in gate(before[1:], before).reasons[0]
    assert gate([result("c0", "ruled_out", must_pass=True), *before[1:]], before).passed


@pytest.mark.parametrize(("count", "passes"), [(10, True), (11, False)])
def test_over_a_tenth_of_other_ids_fails(count, passes):
    before = run_of([0] * 100)
    verdict = gate([result(f"other{n}", 0) for n in range(count)] + before[count:], before)
    assert verdict.passed == passes and (passes or "replaced by other ids" in verdict.reasons[0])


def test_with_too_few_cases_any_loss_fails():
    assert gate(run_of([1, 1, 1, 0]), run_of([1, 1, 0, 0])).passed
    [reason] = gate(run_of([1, 0, 1, 0]), run_of([1, 1, 0, 0])).reasons
    assert "got worse on c1" in reason and "noise cannot be judged" in reason


def test_models_are_paired_by_name_then_by_what_is_left():
    baseline = Baseline("old", run_of([1] * 9, "a") + run_of([0.5] * 9, "b-v1"))
    assert baseline.counterparts(["a", "b-v2"]) == {"a": "a", "b-v2": "b-v1"}
    assert baseline.counterparts(["a"]) == {"a": "a"}
    assert baseline.counterparts(["a", "b-v1", "c"])["c"] == "b-v1"
    assert not gate(run_of([1] * 9, "a") + run_of([0] * 9, "b-v2"), baseline.results).passed
    with pytest.raises(UserError, match="not clear which"):
        baseline.counterparts(["c", "d"])


@pytest.mark.parametrize(
    ("selection", "file", "is_left_out"),
    [
        (Selection(paths=["evals"]), "evals/a.llm.yaml", False),
        (Selection(paths=["evals"]), "evals-2/a.llm.yaml", True),
        (Selection(paths=["."]), CATALOG, True),
        (Selection(paths=[CATALOG]), CATALOG, False),
        (Selection(ignored=["evals"]), "evals/a.llm.yaml", True),
        (Selection(deselected=["x/y"]), "a.llm.yaml", True),
        (Selection(), None, False),
        (Selection(has_own_paths=True), None, True),
    ],
)
def test_what_a_selection_leaves_out(selection, file, is_left_out):
    assert selection.leaves_out(result("c", 1, file=file), groups={"other/group"}) == is_left_out


def test_rows_are_paired_by_content_whatever_their_ids():
    rng = random.Random(15)
    for _ in range(200):
        texts = [f"text {n}" for n in range(rng.randrange(2, 20))]
        moved = [*rng.sample(texts, len(texts) - rng.choice([0, 1])), *["added"] * rng.choice([0, 1])]
        rng.shuffle(moved)
        edit, columns = rng.choice(["", "edited"]), rng.choice([{}, {"hint": "h"}])
        old = [result(f"t[row{n}]", 1, fingerprint=text, content={"q": text}) for n, text in enumerate(texts)]
        new = [
            result(f"t[row{n}]", 1, fingerprint=text + edit, content={"q": text, **columns})
            for n, text in enumerate(moved)
        ]
        pairs = matched_cases(old, new, is_whole=True)
        wanted = {f"t[row{n}]": f"t[row{texts.index(text)}]" for n, text in enumerate(moved) if text in texts}
        assert pairs.items() >= wanted.items() and len(set(pairs.values())) == len(pairs)


def test_a_model_that_errs_on_most_cases_is_named_for_nothing():
    summary = summarise(run_of([1] * 10 + ["error"] * 20, "flaky") + run_of([1] * 27 + [0] * 3, "steady"), Question())
    decision = summary.decision
    assert (decision.best, decision.cheapest, decision.fastest) == (None, None, None)
    assert (summary.models[0].cases, summary.models[0].cases_asked) == (10, 30)


def test_a_comparison_passes_over_what_all_skipped_and_one_error_spoils_no_clear_lead():
    a, b = run_of([1] * 29 + ["error"] + ["skipped"] * 70, "a"), run_of([1, 0] * 15 + ["skipped"] * 70, "b")
    summary = summarise(a + b, Question())
    assert (summary.decision.best, summary.comparisons[0].verdict, summary.comparisons[0].missing) == ("a", "better", 1)


def test_the_cheapest_that_clears_the_minimum_is_named():
    results = [
        *run_of([1] * 200, "dear", cost=6.0),
        *run_of([1] * 186 + [0] * 14, "cheap", cost=1.0),
        *run_of([1] * 160 + [0] * 40, "poor", cost=0.1),
    ]
    assert [summarise(results, Question(min_score=least)).decision.cheapest for least in (0, 0.85)] == ["dear", "cheap"]


def test_no_temperature_is_the_best_by_its_errors():
    cold, hot = run_of([1] * 8 + [0] * 2, temperature=0), run_of([1] * 5 + ["error"] * 5, temperature=1)
    other = [each.but(model="n", temperature=heat) for heat in (0, 1) for each in run_of([1] * 9 + [0])]
    swept = summarise(cold + hot + other, Question()).sweep
    assert [best.temperature for best in swept.best] == [None, 0] and swept.ranking == []


@pytest.mark.parametrize("kind", ["minimum", "baseline", "gone"])
def test_stopping_early_settles_no_pass_on_what_is_left(kind):
    before = run_of([1] * 1200)
    now = before[:600] if kind == "gone" else run_of([1, "skipped"] * 600)
    question = Question(min_score=0.8) if kind == "minimum" else Question(baseline=Baseline("old", before))
    watcher = Watcher(now, question := replace(question, watched=True))
    has_stopped = any(map(watcher.add, now))
    counted = [each for each in now if each.case in watcher.counted]
    assert not summarise(counted, question, Extent(stopped_early=has_stopped)).gate.passed


@pytest.mark.parametrize(
    "gaps",
    [
        [0] * 4,
        [0.1, -0.1] + [0] * 10,
        [-0.05] + [0] * 11,
        [1] * 6 + [-1] * 2 + [0] * 22,
        [1, -1] * 5 + [0] * 50,
        [0.2] * 3,
    ],
)
def test_the_estimate_of_more_cases_is_borne_out(gaps):
    rng, rules = random.Random(16), Rules(0.05, 0.05)
    pair = compare("a", "b", gaps, rules)

    def settled(more):
        runs = (compare("a", "b", gaps + rng.choices(gaps, k=more), rules) for _ in range(100))
        return sum(run.verdict != "inconclusive" for run in runs) / 100

    assert settled(pair.more_cases) >= 0.55 and settled(pair.more_cases // 2) < 0.55
    assert settled(pair.more_cases_at_most) >= 0.95
