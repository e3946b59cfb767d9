"""The one summary that every report renders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from operator import attrgetter
from statistics import fmean
from typing import Any

from pytest_llmbench.analysis import gate
from pytest_llmbench.analysis.baseline import Baseline, Pairing
from pytest_llmbench.analysis.bypass import bypassed
from pytest_llmbench.analysis.decision import Candidate, Decision, decide
from pytest_llmbench.analysis.drift import Drift, case_pairs, drift
from pytest_llmbench.analysis.fitness import Fitness, fitness
from pytest_llmbench.analysis.intervals import ALPHA, Estimate, estimate
from pytest_llmbench.analysis.labels import Classification, classifications, label_sets
from pytest_llmbench.analysis.limits import unchecked_floors, within_limits
from pytest_llmbench.analysis.missing import Spans, case_spans, shared, what_is_missing
from pytest_llmbench.analysis.named import named_spans, names_by_case
from pytest_llmbench.analysis.opinions import Agreement, if_unclear_scored, judge_against_marks
from pytest_llmbench.analysis.paired import Comparison, Rules, compare_spans
from pytest_llmbench.analysis.rollup import ModelFigures, model_figures
from pytest_llmbench.analysis.selection import Extent
from pytest_llmbench.analysis.slices import WeakSpot, sliced, weak_spots
from pytest_llmbench.analysis.sweep import Sweep, sweep
from pytest_llmbench.display import plural
from pytest_llmbench.records.result import Result, by_model, case_scores, grouped_by
from pytest_llmbench.records.settings import LOGGED, Limits, Standards


@dataclass(frozen=True)
class Question:
    """What is asked of a run. A `watched` run may stop early, which changes the tests that are valid. In a
    race, each model may."""

    models: Sequence[str] = ()
    margin: float = 0.05
    min_score: float | None = None
    baseline: Baseline | None = None
    watched: bool = False
    standards: Standards = field(default_factory=Standards)
    limits: Limits = field(default_factory=Limits)
    is_race: bool = False

    @property
    def is_gated(self) -> bool:
        return self.gates_the_scores or bool(self.limits.ceilings)

    @property
    def gates_the_scores(self) -> bool:
        """Then a single low score is no failure."""
        return self.min_score is not None or self.baseline is not None or bool(self.limits.checks)

    def pair_rules(self, models: int) -> Rules:
        return Rules(ALPHA / max(models * (models - 1) // 2, 1), self.margin, self.watched)

    def baseline_rules(self, models: Sequence[str]) -> Rules:
        assert self.baseline is not None
        return Rules(self.baseline.alpha(models), self.margin, self.watched)


@dataclass(frozen=True)
class GroupScore:
    estimate: Estimate | None
    errors: int
    pass_rate: float | None


Rollup = dict[str, dict[str, GroupScore]]
"""By group, then by model."""
ROLLUPS = {"categories": "category", "libraries": "library", "task_types": "task_type"}
"""Each rollup's name, and the field of a result that it groups by."""


@dataclass(frozen=True)
class Summary:
    """`missing` counts the trials that never ran. `lacking` says, by model, what is missing and how to get it.

    Unclear replies `could_turn` some of the comparisons.
    """

    results: Sequence[Result]
    missing: int
    lacking: dict[str, list[str]]
    margin: float
    models: list[ModelFigures]
    rollups: dict[str, Rollup]
    fitness: dict[str, Fitness]
    sweep: Sweep | None
    comparisons: list[Comparison]
    decision: Decision | None
    drift: Drift | None
    gate: gate.Gate | None
    slices: dict[str, Rollup]
    labels: list[Classification]
    weak_spots: list[WeakSpot]
    bypassed: list[str]
    agreement: Agreement | None
    could_turn: Sequence[Comparison] = ()

    @property
    def errors(self) -> int:
        return sum(model.errors for model in self.models)

    @property
    def judge_errors(self) -> int:
        return sum(own.judge_errors for own in self.fitness.values())

    @property
    def is_skill_run(self) -> bool:
        return any(result.skill for result in self.results[:1])

    @property
    def headline_figures(self) -> list[dict[str, Any]]:
        kept = ("model", "mean", "ci", "passed", "partial", "failed", "errors", "median_latency_s", "marked", "dropped")
        best = self.decision.best if self.decision else self.models[0].model if self.models else None
        return [{name: getattr(m, name) for name in kept} | {"is_best": m.model == best} for m in self.models]

    @property
    def is_complete(self) -> bool:
        is_vital_skipped = any(result.must_pass and result.is_missing for result in self.results)
        return not (self.missing or self.errors or self.judge_errors or is_vital_skipped)


def summarise(results: Sequence[Result], question: Question, extent: Extent | None = None) -> Summary:
    """`results` are in the planned order."""
    summary = _as_scored(results, question, extent := extent or Extent())
    if not any(model.unclear for model in summary.models):
        return summary
    ends = [if_unclear_scored(results, score) for score in (0, 1)]
    verdict = summary.gate and _allowing_for_guesses(summary.gate, results, ends, question, extent)
    low, high = ({name: case_spans(own) for name, own in by_model(end).items()} for end in ends)
    rules = question.pair_rules(len({name for pair in summary.comparisons for name in (pair.a, pair.b)}))
    could_turn = [
        pair
        for pair in summary.comparisons
        if pair.cases and not pair.missing
        for a, b in [(pair.a, pair.b)]
        if any(
            compare_spans(a, b, shared(own[a], other[b]), rules, extent.stopped_early).verdict != pair.verdict
            for own, other in ((low, high), (high, low))
        )
    ]
    return replace(summary, gate=verdict, could_turn=could_turn)


def _allowing_for_guesses(
    verdict: gate.Gate,
    results: Sequence[Result],
    ends: Sequence[Sequence[Result]],
    question: Question,
    extent: Extent,
) -> gate.Gate:
    """`ends` are the results with every unclear reply failed, and with every one passed."""
    other = _as_scored(ends[not verdict.passed], question, extent).gate
    if other is None or other.passed == verdict.passed:
        return verdict
    unread = [r.read_back["error"] for r in results if r.unclear and r.read_back and not r.read_back["keys"]]
    if verdict.passed and unread:  # those are missing results
        why = f"it rests on guesses, and {plural(len(unread), 'read-back')} failed (ask again with --llm-resume)"
        return gate.Gate(False, [f"{why}: {unread[0]}"])
    if verdict.passed and question.baseline:
        # A baseline was read by the same rules, so wrong guesses fall on both sides. A floor has no other side.
        other = _as_scored(ends[0], replace(question, baseline=None, min_score=question.min_score or 0), extent).gate
    if verdict.passed and other and not other.passed:
        return gate.Gate(False, [f"it {gate.on_guesses(r for r in results if r.unclear and r.score)}"])
    return replace(verdict, could_turn=True)


def _as_scored(results: Sequence[Result], question: Question, extent: Extent) -> Summary:
    unrun: dict[str, list[str]] = {}
    for case, model, *_ in extent.unrun:
        unrun.setdefault(model, []).append(case)
    grouped = by_model(results, question.models)
    grouped |= {name: [] for name in question.models if name in unrun and name not in grouped and results}
    spans = {name: case_spans(own, unrun.get(name, ())) for name, own in grouped.items()}
    names = names_by_case(results)
    checks = {name: named_spans(own, names) for name, own in grouped.items()}
    models = {name: model_figures(name, own, spans[name], checks[name]) for name, own in grouped.items()}
    models |= {name: replace(models[name], dropped=True) for name in extent.dropped if name in models}
    limits = {name: within_limits(name, own, checks[name], question.limits) for name, own in grouped.items()}
    lacking = {name: what_is_missing(own, len(unrun.get(name, ()))) for name, own in grouped.items()}
    # A skill run gives no verdict between its columns, and logged replies answer other cases than any model's.
    is_skill_run = any(result.skill for result in results[:1])
    rivals = {name: own for name, own in grouped.items() if not is_skill_run and name != LOGGED.name}
    rules = question.pair_rules(len(rivals))
    comparisons = [
        compare_spans(a, b, shared(spans[a], spans[b]), rules, extent.stopped_early) for a, b in combinations(rivals, 2)
    ]
    decision, unasked = None, bypassed(results, question.baseline)
    if len(rivals) > 1 and not unasked and any(figures.mean is not None for figures in models.values()):
        barred = [name for name, own in rivals.items() if not gate.decided(limits[name] + gate.must_pass(own)).passed]
        left = {name: own for name, own in rivals.items() if name not in extent.dropped} or rivals
        among = [pair for pair in comparisons if pair.a in left and pair.b in left]
        decision = decide(_candidates(left, models, spans, unrun), among, question.min_score, barred)
    verdict, since = None, None
    if question.is_gated:
        gated = [result for result in results if result.faces_the_gate]
        findings, since = _findings(gated, question, extent, models, spans, lacking, unrun)
        findings += [(False, "the new version did not run")] * bool(results and not gated)
        findings += [(False, reason) for reason in unasked]
        findings += [finding for own in limits.values() for finding in own]
        reached = [name for own in checks.values() for name in own]
        findings += unchecked_floors(question.limits, reached, extent.selection.deselected_checks) if results else []
        verdict = gate.decided([*gate.completeness(results, len(extent.unrun)), *gate.must_pass(results), *findings])
    acceptable = question.standards.acceptable_score
    is_sweep = any(len({result.temperature for result in own}) > 1 for own in grouped.values())
    slices, labels = sliced(results), label_sets(results)
    return Summary(
        results,
        len(extent.unrun),
        {name: causes for name, causes in lacking.items() if causes},
        question.margin,
        list(models.values()),
        {name: _rollup(grouped_by(results, attrgetter(by))) for name, by in ROLLUPS.items()},
        {name: fit for name, own in grouped.items() if (fit := fitness(own, acceptable, len(unrun.get(name, ()))))},
        sweep(grouped, question.pair_rules, is_whole=not extent.unrun) if is_sweep else None,
        comparisons,
        decision,
        since,
        verdict,
        {by: _rollup(groups) for by, groups in slices.items()},
        list(classifications(labels, list(grouped))),
        weak_spots(slices, labels),
        unasked,
        judge_against_marks(results),
    )


def _candidates(
    grouped: Mapping[str, Sequence[Result]],
    models: Mapping[str, ModelFigures],
    spans: Mapping[str, Spans],
    unrun: Mapping[str, Sequence[str]],
) -> dict[str, Candidate]:
    tried = {case for own in spans.values() for case, span in own.items() if not span.was_skipped}
    return {
        name: Candidate(
            models[name],
            spans[name],
            own,
            len(unrun.get(name, ())) + sum(result.is_missing and result.case in tried for result in own),
        )
        for name, own in grouped.items()
    }


def _findings(
    gated: Sequence[Result],
    question: Question,
    extent: Extent,
    models: Mapping[str, ModelFigures],
    spans: Mapping[str, Spans],
    lacking: Mapping[str, list[str]],
    unrun: Mapping[str, Sequence[str]],
) -> tuple[list[gate.Finding], Drift | None]:
    grouped, findings, since = by_model(gated, question.models), [], None
    counted = {name: list(spans[name].values()) for name in grouped}
    if question.baseline and gated:
        pairing = Pairing(question.baseline, gated, extent.selection, not (extent.stopped_early or extent.unrun))
        rules = question.baseline_rules(list(grouped))
        pairs = {name: case_pairs(pairing, name, own, unrun.get(name, ())) for name, own in grouped.items()}
        since = drift(pairing, pairs, gated, rules, extent.stopped_early)
        lacking = {name: [*lacking[name], *gate.lost_cases(pairing)] for name in grouped}
        findings += gate.same_cases(pairing)
        for name, own in zip(grouped, since.models, strict=True):
            findings.append(gate.no_drop(own, pairs[name], rules, extent.stopped_early, lacking[name]))
            findings += gate.no_check_dropped(own)
            counted[name] = [p.after if p.after.score is None else spans[name][p.case] for p in pairs[name]]
    if (least := question.min_score) is not None:
        findings[:0] = [gate.minimum(models[name], counted[name], least, lacking[name]) for name in grouped]
    if (least or any(question.limits.checks.values()) or question.limits.ceilings) and not question.baseline:
        findings += gate.no_file_skipped(extent.selection.skipped_files)
    return findings, since


def _rollup(groups: dict[str, list[Result]]) -> Rollup:
    return {
        name: {model: _group_score(own) for model, own in by_model(group).items()} for name, group in groups.items()
    }


def _group_score(results: Sequence[Result]) -> GroupScore:
    passes = case_scores(results, lambda result: None if result.score is None else float(result.status == "passed"))
    errors = sum(result.status == "error" for result in results)
    return GroupScore(estimate(case_scores(results).values()), errors, fmean(passes.values()) if passes else None)
