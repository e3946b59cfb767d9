"""How often the statistics are right, on simulated runs where the truth is known. It is seeded.

A case's difficulty is normal on the logit scale, with standard deviation 2. The gate, the comparisons and
early stopping go through the very functions that a run calls.
"""

import functools
import math
import random
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

from common import line, run_chosen

from pytest_llmbench.analysis.baseline import Baseline
from pytest_llmbench.analysis.intervals import estimate
from pytest_llmbench.analysis.race import Race
from pytest_llmbench.analysis.selection import Extent
from pytest_llmbench.analysis.stopping import Watcher
from pytest_llmbench.analysis.summary import Question, summarise
from pytest_llmbench.engine.dispatcher.window import FIRST_WINDOW as WINDOW
from pytest_llmbench.records.result import Result

MEANS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)
DIFFICULTY = statistics.NormalDist(0, 2)


def chance(ability, difficulty):
    return 1 / (1 + math.exp(difficulty - ability))


@functools.cache
def ability_for(mean):
    grid = [DIFFICULTY.inv_cdf((n + 0.5) / 4000) for n in range(4000)]
    low, high = -20, 20
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if statistics.fmean(chance(middle, each) for each in grid) < mean else (low, middle)
    return low


def graded(rng, mean, difficulty, checks=1):
    """The share of a case's checks that hold."""
    return sum(rng.random() < chance(ability_for(mean), difficulty) for _ in range(checks)) / checks


SCORES = {
    "binary": lambda rng, mean: graded(rng, mean, rng.gauss(0, 2)),
    "a share of 4 checks": lambda rng, mean: graded(rng, mean, rng.gauss(0, 2), checks=4),
    "continuous, spread out": lambda rng, mean: rng.betavariate(2 * mean, 2 - 2 * mean),
    "continuous, bunched": lambda rng, mean: rng.betavariate(10 * mean, 10 - 10 * mean),
}


def coverage(kind, cases, mean, runs):
    """The share of intervals that hold the truth, and their width over that of the normal interval."""
    rng = random.Random(f"{kind} {cases} {mean}")
    covered = width = normal_width = 0
    for _ in range(runs):
        scores = [SCORES[kind](rng, mean) for _ in range(cases)]
        low, high = estimate(scores).ci
        centre = statistics.fmean(scores)
        covered, width = covered + (low <= mean <= high), width + high - low
        normal_width += 2 * 1.96 * math.sqrt(sum((score - centre) ** 2 for score in scores) / (cases - 1) / cases)
    return covered / runs, width / normal_width


def results(rng, difficulties, means, checks=1):
    """`means` is by model. The order is the planned one: case after case."""
    scored = [
        (n, model, graded(rng, mean, hard, checks))
        for n, hard in enumerate(difficulties)
        for model, mean in means.items()
    ]
    return [
        Result(
            f"case-{n}",
            f"category-{n % 8}",
            "",
            model,
            status="passed" if score == 1 else "failed",
            score=score,
            position=at,
        )
        for at, (n, model, score) in enumerate(scored)
    ]


def played(trials, question):
    """The summary of a run, and the share of its requests that were sent, look-ahead included."""
    if question.watched:
        watcher = Watcher(trials, question)
        for done, result in enumerate(trials, start=1):
            if watcher.add(result):
                return summarise(trials[:done], question, Extent(stopped_early=True)), min(
                    (done + WINDOW) / len(trials), 1
                )
    return summarise(trials, question), 1


def gate_failures(before, after, cases, runs, checks=1, watched=False):
    rng, failures = random.Random(f"{before} {after} {cases} {checks}"), 0
    for _ in range(runs):
        difficulties = [rng.gauss(0, 2) for _ in range(cases)]
        baseline = Baseline("old", results(rng, difficulties, {"m": before}, checks))
        summary, _ = played(
            results(rng, difficulties, {"m": after}, checks), Question(baseline=baseline, watched=watched)
        )
        failures += not summary.gate.passed
    return failures / runs


def contests(means, cases, runs, watched=False, checks=1):
    """The share of runs that name a winner, the median share of requests sent, and the coverage of the differences."""
    rng, winners, shares, covered = random.Random(f"{means} {cases}"), 0, [], 0
    by_model = {f"m{n}": mean for n, mean in enumerate(means)}
    for _ in range(runs):
        trials = results(rng, [rng.gauss(0, 2) for _ in range(cases)], by_model, checks)
        summary, share = played(trials, Question(watched=watched))
        winners += any(pair.verdict in ("better", "worse") for pair in summary.comparisons)
        covered += all(pair.ci[0] <= by_model[pair.a] - by_model[pair.b] <= pair.ci[1] for pair in summary.comparisons)
        shares.append(share)
    return winners / runs, statistics.median(shares), covered / runs


def raced(means, cases, runs, spread=2):
    """The median share of the requests, how often a best model is dropped, and how often any is.

    With no `spread` the cases are all alike, so that pairing them gains nothing.
    """
    rng, shares, lost, any_lost = random.Random(f"{means} {cases} {spread}"), [], 0, 0
    by_model = {f"m{n}": mean for n, mean in enumerate(means)}
    best = [model for model, mean in by_model.items() if mean == max(means)]
    for _ in range(runs):
        trials = results(rng, [rng.gauss(0, 2) for _ in range(cases)], by_model)
        if not spread:
            trials = [each.but(score=float(rng.random() < by_model[each.model])) for each in trials]
        race, sent = Race(trials), 0
        for result in (each for each in trials if each.model not in race.last_places):
            sent += 1
            if race.add(result):
                sent += WINDOW / 2
                break
        sent += sum(WINDOW / (len(means) - n) for n in range(len(race.last_places)))  # their share of the window
        shares.append(min(sent / len(trials), 1))
        lost, any_lost = lost + statistics.fmean(m in race.last_places for m in best), any_lost + bool(race.last_places)
    return statistics.median(shares), lost / runs, any_lost / runs


def races():
    field = (0.85, 0.75, 0.75, 0.65, 0.6, 0.55, 0.5, 0.45)
    jobs = {
        "race of 8 on 400 cases; the best leads by 10 to 40 points": (field, 400, 300),
        "  the same, where the cases do not differ in difficulty": (field, 400, 300, 0),
        "race of 8 equal models": ((0.7,) * 8, 400, 300),
        "race of 2 equal models": ((0.7,) * 2, 400, 1000),
    }
    with ProcessPoolExecutor() as pool:
        for what, future in [(what, pool.submit(raced, *job)) for what, job in jobs.items()]:
            line(what, "{:.0%} of requests; drops a best one {:.1%}, any {:.1%}".format(*future.result()), "40%, 5%")


def intervals():
    with ProcessPoolExecutor() as pool:
        for kind in SCORES:
            found = {
                cases: [pool.submit(coverage, kind, cases, mean, 2000) for mean in MEANS] for cases in (10, 30, 300)
            }
            worst = " / ".join(f"{min(job.result()[0] for job in jobs):.1%}" for jobs in found.values())
            widest = max(job.result()[1] for job in found[300])
            line(f"{kind}: least coverage at 10 / 30 / 300", f"{worst}, width {widest:.2f}x", "93%, 1.3x")


def verdicts():
    one, three = "{:.1%}".format, lambda found: f"{found[0]:.1%}, {found[1]:.0%} of requests, covers {found[2]:.1%}"
    jobs = [
        ("gate fails an unchanged model, 30 cases", "5%", one, gate_failures, 0.75, 0.75, 30, 2000),
        ("gate fails an unchanged model, 300 cases", "5%", one, gate_failures, 0.75, 0.75, 300, 2000),
        ("  the same, with fractional scores", "5%", one, gate_failures, 0.75, 0.75, 300, 2000, 4),
        ("  the same, stopping early", "5%", one, gate_failures, 0.75, 0.75, 300, 1000, 1, True),
        ("gate catches 0.75 to 0.65, 300 cases", "85%", one, gate_failures, 0.75, 0.65, 300, 1000),
        ("a winner among 2 equal models, 300 cases", "5%", three, contests, (0.7, 0.7), 300, 1000),
        ("a winner among 4 equal models, 100 cases", "5%", three, contests, (0.7,) * 4, 100, 1000),
        ("a winner with a 15-point gap, 30 cases", "", three, contests, (0.75, 0.6), 30, 1000),
        (
            "stopping early: a winner among 2 equal models, 400 cases",
            "5%",
            three,
            contests,
            (0.7, 0.7),
            400,
            1000,
            True,
        ),
        ("stopping early: a 15-point gap, 400 cases", "33%", three, contests, (0.75, 0.6), 400, 1000, True),
    ]
    with ProcessPoolExecutor() as pool:
        for (what, target, shown, *_), future in [(job, pool.submit(*job[3:])) for job in jobs]:
            line(what, shown(future.result()), target)


def cost():
    rng = random.Random(0)
    difficulties, means = [rng.gauss(0, 2) for _ in range(1000)], {"a": 0.7, "b": 0.72, "c": 0.6}
    baseline, trials = Baseline("old", results(rng, difficulties, means)), results(rng, difficulties, means)
    start = time.perf_counter()
    summarise(trials, Question(baseline=baseline, min_score=0.5))
    line("the summary of 1,000 cases x 3 models, with a baseline", f"{time.perf_counter() - start:.3f} s", "0.2 s")


if __name__ == "__main__":
    run_chosen(cost, intervals, verdicts, races)
