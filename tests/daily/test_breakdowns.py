"""Named checks, the config's gate, slices and labels."""

import json
import random

import pytest
from endpoint import after, fails, says

from pytest_llmbench.analysis.baseline import Baseline
from pytest_llmbench.analysis.shifts import shifts
from pytest_llmbench.analysis.summary import Question, summarise
from pytest_llmbench.records.result import Result

NAMED = """
    cases:
      - id: a
        data: a.csv
        prompt: "{{ id }}"
        check:
          - {contains_all: found, name: recall}
          - {contains_all: polite, name: tone}
"""


@pytest.fixture
def named(project):
    project.write("a.csv", "id\n" + "".join(f"{n}\n" for n in range(20)))
    project.write("a.llm.yaml", NAMED)


def test_each_name_has_a_mean_in_which_an_empty_reply_is_0(project, endpoint, named, workers):
    endpoint.behaviour = lambda request: (
        "" if int(request.prompt) < 5 else "found" + " polite" * (int(request.prompt) >= 15)
    )
    ran = project.run("--llm-csv=out.csv", *workers)
    checks = ran.report["models"][0]["checks"]
    assert (checks["recall"]["mean"], checks["tone"]["mean"], checks["tone"]["cases"]) == (0.75, 0.25, 20)
    assert (
        "recall 0.75 [0.51, 0.91]" in ran.text and "check:recall,check:tone" in (project.folder / "out.csv").read_text()
    )


def test_a_python_body_that_ends_early_fails_its_named_check(project, endpoint):
    code = """
        from pytest_llmbench import ContainsAll, case

        @case("a")
        def test_a(reply):
            assert "never" in reply
            reply.check(ContainsAll("ok"), name="facts")

        @case("b")
        def test_b(reply):
            reply.check(ContainsAll("ok"), name="facts")
    """
    project.write("test_a.py", code)
    assert project.run().report["models"][0]["checks"]["facts"]["mean"] == 0.5
    project.write("llmbench.yaml", "gate: {min: {fact: 0.5}}")
    assert "did you mean 'facts'" in project.run().text and len(endpoint.requests) == 2


def test_a_drop_in_one_check_fails_the_gate_though_the_score_is_level(project, endpoint, named):
    endpoint.behaviour = lambda request: "found"
    project.run()
    (project.folder / "out.json").rename(project.folder / "old.json")
    assert project.run("--llm-baseline=old.json").code == 0
    endpoint.behaviour = lambda request: "polite"
    for ran in (project.run("--llm-baseline=old.json", "--llm-stop-early"), project.llmbench("compare", "old.json")):
        assert ran.code == 1 and "m is worse than the baseline on the check recall (-1.000 on 20 cases)" in ran.text


def result(case, score, **more):
    return Result(
        f"c[{case}]", "x", "y", "m", status="passed" if score == 1 else "failed", score=score, scoring=2, **more
    )


@pytest.mark.slow
def test_named_checks_raise_no_more_false_alarms():
    draw, alarms = random.Random(3), 0

    def run():
        named = [{name: float(draw.random() < 0.7) for name in "abcdef"} for _ in range(40)]
        return [result(n, sum(own.values()) / 6, named_checks=own) for n, own in enumerate(named)]

    for _ in range(300):
        alarms += not summarise(run(), Question(["m"], baseline=Baseline("old", run()))).gate.passed
    assert alarms <= 15


@pytest.mark.parametrize(
    ("gate", "code", "message"),
    [
        ("min: {score: 0.5, recall: 0.9}", 0, "m has recall at 1.000, at least the minimum of 0.9"),
        ("min: {score: 0.6}", 1, "below the minimum of 0.6"),
        ("min: {tone: 0.1}", 1, "m has tone at 0.000, below the minimum of 0.1"),
        ("min: {score: 0}, max: {p95_latency: 10ms}", 1, "above the maximum of 0.01s"),
        ("min: {score: 0}, max: {p95_latency: 20s, cost_per_case: 0.01}", 0, "cost_per_case of $0.01, within"),
        ("min: {score: 0}, max: {cost_per_case: 0.009}", 1, "above the maximum of $0.009"),
        ("max: {tokens_per_case: 15}", 1, "20 failed"),
        ("min: {recal: 0.9}", 4, "did you mean 'recall'"),
        ("max: {latency: 2s}", 4, "llmbench.yaml:2: unknown key 'latency'"),
        ("min: {p95_latency: 1}", 4, "belongs under max"),
    ],
)
def test_the_configs_gate(project, endpoint, named, gate, code, message):
    project.write("llmbench.yaml", f"models: [{{name: m, price: {{input: 1000, output: 0}}}}]\ngate: {{{gate}}}")
    endpoint.behaviour = after(0.02, "found")
    ran = project.run()
    assert ran.code == code and message in ran.text and bool(endpoint.requests) == (code != 4)


def test_the_gate_can_be_left_out_and_a_deselected_check_is_said_to_be(project, named):
    project.write("llmbench.yaml", "gate: {min: {score: 1, recall: 1}}")
    project.cases(1)
    assert "the floor on recall does not apply" in project.run("-k", "q0").text
    assert (
        project.run("cases.llm.yaml").code == 4
        and project.run("cases.llm.yaml", "--llm-no-gate").report["gate"] is None
    )
    assert project.pytest("--llm-list").code == project.pytest("--llm-selfcheck").code == 0


def test_a_ceiling_fails_on_an_unknown_cost_and_a_skip(project, endpoint):
    project.write("llmbench.yaml", "gate: {max: {cost_per_case: 1, median_latency: 9s}}")
    project.env["LLMBENCH_API_KEY"] = "key"
    project.cases(2)
    assert "the cost_per_case of m is not known" in project.run().text
    endpoint.behaviour = lambda request: (
        fails(400, "does not support tools") if request.prompt == "q1" else says("ok", cost=0.5)
    )
    ran = project.run()
    assert ran.code == 1 and ran.text.count("1 missing result could take that above") == 2


def test_a_model_outside_the_limits_is_not_named_the_cheapest(project, endpoint):
    models = "models: [{name: a, price: {input: 1, output: 1}}, {name: b, price: {input: 900, output: 1}}]"
    project.write("llmbench.yaml", models + "\ngate: {min: {score: 0.5}, max: {tokens_per_case: 20}}")
    project.cases(2)
    endpoint.behaviour = lambda request: says("ok", completion=50 if request.model == "a" else 1)
    assert project.run(models="all").report["decision"]["cheapest"] == "b"


def test_a_baseline_comparison_reports_latency_and_cost(project, endpoint):
    project.cases(8)
    endpoint.behaviour = lambda request: says("ok", cost=0.001)
    project.run("--llm-concurrency=8")
    endpoint.behaviour = after(0.4, lambda request: says("ok", cost=0.003))
    ran = project.run("--llm-baseline=last", "--llm-concurrency=8")
    assert ran.code == 0 and "The latency of m rose" in ran.text and "The cost of m rose 3.0-fold" in ran.text
    assert "The cost of m rose" in project.llmbench("report", "--markdown").text


@pytest.mark.parametrize(("times", "least", "most"), [(1, 0, 6), (2, 180, 200)])
def test_noise_in_latency_is_seldom_reported_and_a_doubling_nearly_always(times, least, most):
    draw = random.Random(4)

    def timed(factor):
        return [result(0, 1).but(latency_s=factor * draw.lognormvariate(0, 0.5))]

    assert least <= sum(bool(list(shifts([(timed(1), timed(times)) for _ in range(25)]))) for _ in range(200)) <= most


LABELS = ["billing", "legal", "outage"]
CHECKS = {
    "choice": {"check": [{"choice": {"want": "{{ label }}", "options": LABELS}}], "prompt": "{{ id }} {{ label }}"},
    "equals": {"check": [{"equals": "{{ label }}"}], "prompt": "{{ id }} {{ label }}"},
    "json": {"check": [{"json_field": {"path": "label", "want": "{{ label }}"}}], "prompt": "{{ id }} {{ label }}"},
    "typed": {
        "type": "classification",
        "input": "Ticket #{{ id }}#",
        "expected": {"label": "{{ label }}", "labels": LABELS},
    },
}


@pytest.mark.parametrize("kind", CHECKS)
def test_a_label_that_is_always_missed_is_named(project, endpoint, kind):
    wanted = ["legal"] * 11 + ["billing", "outage"] * 40
    project.write(
        "a.csv",
        "id,label,Lang\n"
        + "".join(f"{n},{label},{'de' if n % 2 else 'EN' if n % 4 else 'en'}\n" for n, label in enumerate(wanted)),
    )
    project.write(
        "a.llm.yaml", json.dumps({"tags": ["desk"], "cases": [{"id": "route", "data": "a.csv", **CHECKS[kind]}]})
    )

    def model(request):
        number = int(request.prompt.split("#")[1] if kind == "typed" else request.prompt.split()[0])
        label = "billing" if number < 11 else wanted[number]
        return "" if number == 0 else json.dumps({"label": label}) if kind in ("json", "typed") else label

    endpoint.behaviour = model
    ran = project.run("--llm-by=lang,tag", "--llm-min-score=0.8", "--llm-html=out.html")
    (report,) = ran.report["labels"]
    assert report["confusion"]["legal"] == {"billing": 10, "legal": 0, "outage": 0, "(none)": 1}
    assert report["accuracy"] == pytest.approx(80 / 91) and report["macro_f1"] == pytest.approx((80 / 90 + 0 + 1) / 3)
    assert report["labels"]["billing"] == {"precision": 0.8, "recall": 1, "f1": pytest.approx(80 / 90), "support": 40}
    assert [(each["by"], each["value"], each["cases"]) for each in ran.report["slices"]] == [
        ("lang", "de", 45),
        ("lang", "en", 46),
        ("tag", "desk", 91),
    ]
    sentence = "m is far weaker on label legal: 0.00 on 11 cases, against 1.00 on the rest."
    assert (
        ran.text.count("far weaker") == 1
        and sentence in ran.text
        and sentence in (project.folder / "out.html").read_text()
    )
    assert ("not on legal" in ran.text) == (kind == "typed")


def test_answers_that_all_differ_are_no_labels(project, endpoint):
    project.write("a.csv", "q\n" + "".join(f"city{n}\n" for n in range(9)))
    project.write("a.llm.yaml", "cases: [{id: a, data: a.csv, prompt: '{{ q }}', check: [equals: '{{ q }}']}]")
    assert project.run().report["labels"] == []


def test_an_unknown_column_is_refused_and_a_rescore_can_slice(project, endpoint, named):
    ran = project.run("--llm-by=idd")
    assert ran.code == 4 and "did you mean 'id'" in ran.text and not endpoint.requests
    assert "no selected case has a difficulty" in project.run("--llm-by=difficulty").text
    project.run()
    assert len(project.run("--llm-rescore=last", "--llm-by=id").report["slices"]) == 20


@pytest.mark.parametrize(("weak", "least", "most"), [(0.8, 0, 10), (0.25, 180, 200)])
def test_a_slice_is_seldom_named_by_chance(weak, least, most):
    draw, named = random.Random(5), 0
    for _ in range(200):
        results = [
            result(n, float(draw.random() < (0.8 if n % 10 else weak)), slices={"k": (str(n % 10),)})
            for n in range(200)
        ]
        named += bool(summarise(results, Question(["m"])).weak_spots)
    assert least <= named <= most
