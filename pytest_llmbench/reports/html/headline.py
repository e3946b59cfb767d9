"""The four answers on a report's first screen: which model, how sure, at what cost, and what got worse."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_llmbench.analysis.rollup import ModelFigures
from pytest_llmbench.analysis.summary import Summary
from pytest_llmbench.display import plural, some
from pytest_llmbench.reports import figures
from pytest_llmbench.reports.links import Linked


class Tile(NamedTuple):
    question: str
    answer: str
    detail: str = ""
    is_bad: bool = False


def tiles(summary: Summary) -> Iterator[Tile]:
    is_alone = len(summary.models) == 1
    name = summary.decision.best if summary.decision else summary.models[0].model if is_alone else None
    best = next((model for model in summary.models if model.model == name and model.mean is not None), None)
    if best is None:
        yield Tile("Best score", "Not known", "The results so far do not settle it.")
    else:
        yield Tile("Score" if is_alone else "Best score", best.model, figures.model_score(best, always_with_cases=True))
        yield _certainty(best, summary)
        yield _cost(best, summary)
    yield _losses(best, summary)


def _certainty(best: ModelFigures, summary: Summary) -> Tile:
    if (choice := summary.decision) is None:
        low, high = best.ci or (0, 1)
        return Tile("How sure", f"{low:.2f} to {high:.2f}", "The 95% interval of its mean on cases like these.")
    if choice.contenders[1:] or choice.undecided:
        level = f"It is not measurably better than {some(choice.contenders[1:], 3)}. " * bool(choice.contenders[1:])
        unplaced = f"Missing results leave {some(choice.undecided, 3)} open." * bool(choice.undecided)
        return Tile("How sure", "Not settled", level + unplaced)
    if any(best.model in (pair.a, pair.b) for pair in summary.could_turn):
        return Tile("How sure", "Rests on guesses", Linked("Unclear replies could turn it.", "unclear"))
    return Tile("How sure", "A clear lead", "Every other model is measurably worse.")


def _cost(best: ModelFigures, summary: Summary) -> Tile:
    speed = f"Median {figures.seconds(best.median_latency_s)} a reply." * (best.median_latency_s is not None)
    if best.cost is None:
        return Tile("Its cost", "No price known", speed)
    cheapest = summary.decision and summary.decision.cheapest
    other = f" Per pass, {cheapest} costs less." * (cheapest not in (None, best.model))
    each = f"{figures.dollars(best.cost_per_pass)} a pass. " * bool(best.cost_per_pass)
    return Tile("Its cost", figures.dollars(best.cost), each + speed + other)


def _losses(best: ModelFigures | None, summary: Summary) -> Tile:
    if (drift := summary.drift) is None:
        model = best.model if best else ""
        failing = {r.case for r in summary.results if r.status not in ("passed", "skipped") and model in ("", r.model)}
        count = Linked(plural(len(failing), "case"), "failures", model) if failing else "None"
        return Tile("It did not pass" if best else "Did not pass", count, "There is no baseline to compare with.")
    worse, better = ({c.case for own in drift.models for c in getattr(own, way)} for way in ("worse", "better"))
    fallen = [own.comparison.a for own in drift.models if own.comparison.verdict == "worse"]
    noise = f"{some(fallen, 3)} fell beyond noise. " if fallen else "No mean fell beyond noise. " * bool(worse)
    reused = sum(result.reused for result in summary.results)
    text = noise + (f"{len(better):,} got better." if better else "None got better.")
    text += f" {plural(reused, 'result')} reused, and not asked again." * bool(reused)
    count = Linked(plural(len(worse), "case"), "worse") if worse else "None"
    return Tile("Got worse", count, Linked(text, "better") if better else text, bool(fallen))
