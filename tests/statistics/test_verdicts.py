"""Repeats, baselines and early stopping, through the real commands."""

import json
import shutil

import pytest
from endpoint import fails


def wrong_on(numbers, model=None):
    return lambda request: "no" if int(request.prompt[1:]) in numbers and model in (None, request.model) else "ok"


def test_repeats_are_separate_requests_and_show_flaky_cases(project, endpoint):
    endpoint.behaviour = lambda request: "no" if (request.prompt, request.attempt) == ("q1", 1) else "ok"
    project.cases(2)
    ran = project.run("--llm-repeat=3")
    assert len(endpoint.requests) == 6 and sorted(result["repeat"] for result in ran.report["results"]) == [
        0,
        0,
        1,
        1,
        2,
        2,
    ]
    assert "pass@3" in ran.out and "Flaky on m: q1" in ran.out and ran.report["models"][0]["all_of_k"] == 0.5


def test_a_model_that_fails_must_pass_is_not_recommended(project, endpoint):
    endpoint.behaviour = wrong_on((0,), "a")
    cases = [{"id": f"q{n}", "prompt": f"q{n}", "must_pass": n == 0, "check": [{"equals": "ok"}]} for n in range(3)]
    project.write("cases.llm.yaml", json.dumps({"cases": cases}))
    decision = project.run("--llm-concurrency=1", models="a,b").report["decision"]
    assert decision["barred"] == ["a"] and decision["fastest"] != "a"


def test_a_report_opens_with_the_best_model_unless_the_gate_failed(project, endpoint):
    endpoint.behaviour = wrong_on(range(8), "b")
    project.cases(10)
    for least, first, later in ((0, "Best score: a", "Gate passed"), (0.5, "Gate FAILED", "Best score: a")):
        project.run(f"--llm-min-score={least}", "--llm-markdown=out.md", models="a,b")
        text = (project.folder / "out.md").read_text()
        assert text.index(first) < text.index(later)


def test_a_comparison_in_words_and_in_json(project, endpoint):
    endpoint.behaviour = lambda request: wrong_on({"a": (), "b": range(12), "c": (0,)}[request.model])(request)
    project.cases(30)
    ran = project.run(models="a,b,c")
    assert [(pair["a"], pair["b"], pair["verdict"]) for pair in ran.report["comparisons"]] == [
        ("a", "b", "better"),
        ("a", "c", "inconclusive"),
        ("b", "c", "worse"),
    ]
    for words in (
        "a is better than b: +0.40 [",
        "This run could see a difference of about",
        "more cases.",
        "Not measurably worse than the best: c.",
    ):
        assert words in ran.text


@pytest.mark.parametrize("baseline", ["last", "base.json"])
def test_only_a_drop_beyond_noise_fails_the_gate(project, endpoint, baseline):
    project.cases(40)
    endpoint.behaviour = wrong_on({0})
    project.run(models="old")
    shutil.copy(project.folder / "out.json", project.folder / "base.json")

    endpoint.behaviour = wrong_on({1, 2})
    noise = project.run(f"--llm-baseline={baseline}", models="new")
    assert noise.code == 0 and noise.junit["gate"][0] == "passed"
    for words in (
        "Got worse (2): q1 1.00 → 0.00, q2",
        "Got better (1): q0",
        "too small to rule out a drop of 0.05: the smallest",
    ):
        assert words in noise.text
    assert project.llmbench("compare", "base.json").code == 0

    endpoint.behaviour = wrong_on(range(12))
    drop = project.run(f"--llm-baseline={baseline}", "-n", "2", models="new")
    assert drop.code == 1 and drop.junit["gate"][0] == "failure" and "new is worse than the baseline" in drop.text
    compared = project.llmbench("compare", "base.json", "last")
    assert compared.code == 1 and "new is worse than the baseline (-0.275 on 40 cases)" in compared.text


def test_new_removed_and_edited_cases_are_noted_and_edits_still_compared(project, endpoint):
    project.cases(8)
    project.run()
    cases = [{"id": f"q{n}", "prompt": f"reworded {n}", "check": {"equals": "ok"}} for n in range(1, 9)]
    project.write("cases.llm.yaml", json.dumps({"cases": cases}))
    endpoint.behaviour = lambda request: "no"
    ran = project.run("--llm-baseline=last")
    assert ran.code == 1 and ran.report["baseline"]["models"][0]["comparison"]["verdict"] == "worse"
    assert [ran.report["baseline"][kind] for kind in ("new", "removed", "edited")] == [
        ["q8"],
        ["q0"],
        [f"q{n}" for n in range(1, 8)],
    ]


def baseline_of(cases, models="m", score=1):
    results = [{"case": case, "model": model, "status": "passed", "score": score} for case in cases for model in models]
    return json.dumps({"format": 1, "run": {}, "results": results})


TEN = [f"q{n}" for n in range(10)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "base.json: cannot read it"),
        (baseline_of(TEN)[:-30], "base.json:1: the file is damaged"),
        ("[]", "not a file that --llm-json wrote"),
        ('{"format": 3, "results": []}', "upgrade pytest-llmbench"),
        (baseline_of(TEN, score=7), "its score is 7"),
        (baseline_of("abcdefgh"), "shares no cases"),
        (baseline_of(TEN, models="xy"), "shares no model"),
    ],
    ids=lambda value: "" if value is None else value[:20],
)
def test_a_useless_baseline_is_refused_before_any_request(project, endpoint, content, message):
    project.cases(TEN)
    if content:
        project.write("base.json", content)
    ran = project.run("--llm-baseline=base.json")
    assert ran.code == 4 and message in ran.out and not endpoint.requests


def test_no_gate_passes_with_an_error_and_a_resume_keeps_its_baseline(project, endpoint):
    project.cases(10)
    first = project.run().report["run"]["id"]
    endpoint.behaviour = lambda request: fails(400) if (request.prompt, request.attempt) == ("q0", 1) else "ok"
    ran = project.run("--llm-baseline=last")
    assert ran.code == 1
    assert ran.report["gate"] == {"passed": False, "reasons": ["1 trial ended in an error"], "could_turn": False}
    resumed = project.pytest(*ran.out.partition("what is missing:\n  pytest ")[2].splitlines()[0].split())
    assert resumed.code == 0 and resumed.report["baseline"]["baseline"] == first


def test_stopping_early_settles_a_comparison_and_saves_requests(project, endpoint, workers):
    endpoint.behaviour = wrong_on(range(0, 400, 2), model="b")
    project.cases(400)
    project.write("vital.llm.yaml", "cases: [{id: vital, prompt: q1001, must_pass: true, check: [equals: ok]}]")
    project.write("test_z.py", "def test_ordinary(): pass")
    ran = project.run("--llm-stop-early", *workers, models="a,b")
    assert len(endpoint.requests) < 200 and ran.report["run"]["complete"] and "Stopped early: settled after" in ran.out
    assert ran.report["comparisons"][0]["verdict"] == "better" and ran.junit["test_ordinary"][0] == "passed"
    assert ran.report["results"][0]["case"] == "vital" and ran.report["results"][2]["case"] != "q0"
    assert project.llmbench("report", "--json", "again.json").code == 0
    first = ran.report
    assert json.loads((project.folder / "again.json").read_text()) == first
    again = project.pytest("--llm-rescore=last", "--llm-json=out.json", *workers).report
    assert (again["comparisons"], again["run"]["stopped_early"]) == (
        first["comparisons"],
        first["run"]["stopped_early"],
    )


def test_a_failed_gate_does_not_replace_its_own_baseline(project, endpoint):
    project.cases(12)
    project.run()
    endpoint.behaviour = wrong_on(range(12))
    ran = project.pytest(*project.live_options(), "--llm-baseline=out.json")
    assert ran.code == 1 and "out.json was not overwritten" in ran.text and ran.report["models"][0]["mean"] == 1


def test_an_incomplete_baseline_is_named_as_such(project, endpoint):
    endpoint.behaviour = lambda request: fails(400) if request.prompt == "q0" and not request.attempt else "ok"
    project.cases(12)
    project.run()
    assert "the baseline is incomplete, and has no score for 1 case" in project.run("--llm-baseline=last").text


def test_no_model_is_cheapest_per_pass_when_none_passes(project):
    project.write(
        "llmbench.yaml", "models: [{name: a, price: {input: 9, output: 9}}, {name: b, price: {input: 1, output: 1}}]"
    )
    project.cases(2, {"equals": "other"})
    ran = project.run(models="a,b")
    assert ran.report["decision"]["cheapest"] is None and "cheapest per passed case: none passed a case" in ran.text


@pytest.mark.parametrize(
    ("gate", "wrong", "code"),
    [
        ("--llm-min-score=0.5", (), 0),
        ("--llm-min-score=0.9", range(300), 1),
        ("--llm-baseline=base.json", (), 0),
        ("--llm-baseline=base.json", range(300), 1),
    ],
)
def test_stopping_early_settles_a_gate(project, endpoint, gate, wrong, code):
    endpoint.behaviour = wrong_on(wrong)
    project.cases(600)
    project.write("base.json", baseline_of(f"q{n}" for n in range(600)))
    ran = project.run("--llm-stop-early", gate)
    assert ran.code == code and len(endpoint.requests) < 250 and ran.report["run"]["complete"]
