import random

import pytest
from endpoint import fails
from simulation import raced

from pytest_llmbench.analysis.race import Race
from pytest_llmbench.records.result import Result


def right_by_chance(**chances):
    return lambda r: "ok" if random.Random(r.model + r.prompt).random() < chances[r.model] else "no"


def by_name(ran):
    return {model["model"]: model for model in ran.report["models"]}


def test_a_dropped_model_is_asked_no_more_and_has_a_partial_mean(project, endpoint, workers):
    project.cases(90)
    endpoint.behaviour = right_by_chance(a=0.9, b=0.9, c=0.1)
    ran = project.run("--llm-race", "--llm-concurrency=6", "--tb=no", *workers, models="a,b,c")
    models, asked = by_name(ran), sum(request.model == "c" for request in endpoint.requests)
    assert [models[name]["dropped"] for name in "abc"] == [False, False, True] and ran.report["run"]["complete"]
    assert models["a"]["cases"] == 90 and (answered := models["c"]["cases"]) < 20 and asked < answered + 15
    assert [pair["cases"] for pair in ran.report["comparisons"]] == [90, answered, answered]
    assert set(ran.report["decision"]["contenders"]) == {"a", "b"}
    assert f"c after {answered} cases" in ran.text and "partial" in ran.text and "The race dropped 1 model" in ran.text

    sent = len(endpoint.requests)
    project.llmbench("report", "--json=out.json")
    assert by_name(ran) == models
    assert by_name(project.pytest("--llm-resume=last", "--llm-json=out.json", "--tb=no")) == models
    for options in (["--llm-rescore=last"], ["--llm-resume=last", "-k", "q1"]):
        refused = project.pytest(*options)
        assert refused.code and "is a race" in refused.text
    assert sum(request.model != "c" for request in endpoint.requests[sent:]) == 0


def test_it_ends_when_one_is_left_but_not_before_the_cases_that_must_pass(project, endpoint):
    project.cases(200)
    vital = "".join(f"- {{id: v{n}, prompt: v{n}, must_pass: true, check: [equals: ok]}}\n" for n in range(15))
    project.write("vital.llm.yaml", f"cases:\n{vital}")
    endpoint.behaviour = right_by_chance(a=0, b=1)
    ran = project.run("--llm-race", "--tb=no", models="a,b")
    assert [model["cases"] for model in ran.report["models"]] == [15, 15] and len(endpoint.requests) < 100
    assert ran.report["decision"]["best"] == "b" and ran.code == 1


def test_a_resume_races_again_with_todays_checks(project, endpoint):
    project.cases(60)
    endpoint.behaviour = lambda request: "ok" if request.model == "a" else "It is ok."
    ran = project.run("--llm-race", "--llm-min-score=0", models="a,b")
    assert (ran.code, ran.report["run"]["dropped"]) == (0, ["b"])
    project.cases(60, {"contains_all": ["ok"]})
    ran = project.pytest("--llm-resume=last", "--llm-json=out.json")
    assert ran.report["run"]["dropped"] == [] and [model["cases"] for model in ran.report["models"]] == [60, 60]


def test_errors_drop_no_model(project, endpoint):
    project.cases(30)
    endpoint.behaviour = lambda request: fails(400) if request.model == "a" else "ok"
    ran = project.run("--llm-race", "--tb=no", models="a,b")
    assert ran.report["run"]["dropped"] == [] and ran.report["decision"]["best"] != "a" and ran.code == 1


@pytest.mark.parametrize(
    ("options", "models"), [(["--llm-min-score=0.5"], "a,b"), (["--llm-stop-early"], "a,b"), ([], "a")]
)
def test_a_race_needs_rivals_and_no_gate(project, endpoint, options, models):
    project.cases(3)
    ran = project.run("--llm-race", *options, models=models)
    assert ran.code == 4 and "--llm-race" in ran.out and not endpoint.requests


def test_the_order_of_arrival_changes_nothing():
    rng, chances = random.Random(3), {"a": 0.9, "b": 0.6, "c": 0.3, "d": 0.85}
    trials = [
        Result(f"q{n}", "", "", model, position=4 * n + at, status="failed", score=float(rng.random() < chance))
        for n in range(150)
        for at, (model, chance) in enumerate(chances.items())
    ]
    outcomes = []
    for order in [trials, *(rng.sample(trials, len(trials)) for _ in range(5))]:
        race = Race(trials)
        any(map(race.add, order))
        outcomes.append(race.last_places)
    assert {"b", "c"} <= outcomes[0].keys() and all(each == outcomes[0] for each in outcomes)


@pytest.mark.slow
def test_it_saves_most_requests_and_seldom_drops_an_equal():
    share, lost, _ = raced((0.85, 0.75, 0.75, 0.65, 0.6, 0.55, 0.5, 0.45), 400, 30)
    assert share < 0.4 and lost < 0.05
    assert raced((0.7,) * 3, 150, 300)[1] < 0.05
