"""What has changed since the baseline."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pytest_llmbench.analysis.baseline import Pairing
from pytest_llmbench.analysis.missing import UNKNOWN, Span
from pytest_llmbench.analysis.named import Names, named_span, names_by_case
from pytest_llmbench.analysis.paired import Comparison, Rules, compare_spans, gap, may_be_worse
from pytest_llmbench.analysis.shifts import Shift, shifts
from pytest_llmbench.records.result import Result, by_case, by_model


class CasePair(NamedTuple):
    """`before` is None for a case that was added."""

    case: str
    before: Span | None
    after: Span


@dataclass(frozen=True)
class Change:
    """`old_case` is its id in the baseline, where that is known."""

    case: str
    before: float
    after: float
    old_case: str | None = None


@dataclass(frozen=True)
class ModelDrift:
    """`may_be_worse` names the checks whose missing results could hide a drop."""

    comparison: Comparison
    better: list[Change]
    worse: list[Change]
    checks: dict[str, Comparison] = field(default_factory=dict)
    shifts: Sequence[Shift] = ()
    may_be_worse: Sequence[str] = ()


@dataclass(frozen=True)
class Drift:
    """`untried` counts the baseline's scores that this run has nothing in place of."""

    baseline: str
    models: list[ModelDrift]
    new: list[str]
    removed: list[str]
    edited: list[str]
    unmatched_models: Sequence[str] = ()
    untried: int = 0
    rescored: int = 0
    unselected: int = 0
    baseline_run: str = ""


def case_pairs(pairing: Pairing, model: str, results: Sequence[Result], unrun: Sequence[str]) -> list[CasePair]:
    """In the planned order, without what is ruled out or what both runs skipped."""
    grouped, counts, pairs = by_case(results), Counter(unrun), []
    for case in {**grouped, **counts}:
        own = grouped.get(case, [])
        before, after = pairing.before(model, pairing.cases.get(case), own), pairing.after(own, counts.get(case, 0))
        if after and not (before and before.was_skipped and after.was_skipped):
            pairs.append(CasePair(case, before, after))
    # A case that seems new may be one that the baseline never reached. The lowest scores would hurt most.
    added = [index for index, pair in enumerate(pairs) if not pairing.earlier(model, pairing.cases.get(pair.case))]
    unreached = None if pairing.baseline.extent.stopped_early else len(pairing.baseline.extent.unrun)
    for index in sorted(added, key=lambda index: pairs[index].after.low)[:unreached]:
        pairs[index] = pairs[index]._replace(before=UNKNOWN)
    gone = ((case, pairing.before(model, case)) for case in pairing.gone)
    return pairs + [CasePair(case, before, UNKNOWN) for case, before in gone if before and not before.was_skipped]


def against_before(pairs: Sequence[CasePair]) -> list[tuple[Span, Span]]:
    return [(pair.after, pair.before) for pair in pairs if pair.before]


def _named_pairs(
    cases: Sequence[tuple[Sequence[Result], Sequence[Result]]], old_names: Names, new_names: Names
) -> dict[str, list[tuple[Span, Span]]]:
    """Now and then, for the checks that a case has in both runs."""
    pairs: dict[str, list[tuple[Span, Span]]] = {}
    for then, now in cases if old_names else ():
        for name in (
            name for name in new_names.get(now[0].name, ()) if then and name in old_names.get(then[0].name, ())
        ):
            before, after = named_span(then, name), named_span(now, name)
            if before and after and not (before.was_skipped and after.was_skipped):
                pairs.setdefault(name, []).append((after, before))
    return pairs


def drift(
    pairing: Pairing,
    pairs: Mapping[str, Sequence[CasePair]],
    results: Sequence[Result],
    rules: Rules,
    stopped_early: bool,
) -> Drift:
    models, grouped, names = [], by_model(results), names_by_case(results)
    for model, own in pairs.items():
        changes = [
            Change(case, before.score, after.score, pairing.cases.get(case))
            for case, before, after in own
            if before and before.score is not None and after.score is not None and gap(after.score, before.score)
        ]
        changes.sort(key=lambda change: -abs(change.after - change.before))
        better, worse = ([c for c in changes if (c.after > c.before) == is_up] for is_up in (True, False))
        comparison = compare_spans(model, pairing.models[model], against_before(own), rules, stopped_early)
        cases = [
            (pairing.earlier(model, pairing.cases.get(case)), now) for case, now in by_case(grouped[model]).items()
        ]
        spans = _named_pairs(cases, pairing.baseline.check_names, names)
        shared = replace(rules, alpha=rules.alpha / max(len(pairing.baseline.tested_checks), 1))
        checks = {name: compare_spans(model, comparison.b, both, shared, stopped_early) for name, both in spans.items()}
        unsure = [
            name for name, both in spans.items() if checks[name].missing and may_be_worse(both, shared, stopped_early)
        ]
        models.append(ModelDrift(comparison, better, worse, checks, list(shifts(cases)), unsure))
    marks = {case: (pairing.old[old].fingerprint, pairing.new[case].fingerprint) for case, old in pairing.cases.items()}
    had = Counter((r.model, r.case) for own in pairing.baseline.models.values() for r in own if r.score is not None)
    has = Counter((pairing.models[r.model], pairing.cases.get(r.case, "")) for r in results if r.score is not None)
    compared = {pair.case for own in pairs.values() for pair in own if pair.before}
    return Drift(
        pairing.baseline.name,
        models,
        new=[case for case in pairing.new if case not in marks and case not in compared],
        removed=pairing.gone,
        edited=[case for case in pairing.new if case in marks and all(marks[case]) and len({*marks[case]}) > 1],
        untried=(had - has).total(),
        unselected=len(pairing.left_out),
        baseline_run=pairing.baseline.run_id,
        rescored=len({key for result in results for key in result.baseline_scores or ()}),
    )
