"""Whether a run is good enough for CI. Each finding must hold with the missing results at their worst."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_llmbench.analysis.baseline import Pairing
from pytest_llmbench.analysis.drift import CasePair, ModelDrift, against_before
from pytest_llmbench.analysis.missing import Span, mean_range
from pytest_llmbench.analysis.paired import Rules, fewest_cases, gap, may_be_worse
from pytest_llmbench.analysis.rollup import ModelFigures
from pytest_llmbench.display import plural, some
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.score import ROUNDING

Finding = tuple[bool, str]

_START_AFRESH = "write a new baseline, in a run without --llm-baseline"


@dataclass(frozen=True)
class Gate:
    """The reasons are what failed it or, if it passed, what was checked. Unclear replies `could_turn` it."""

    passed: bool
    reasons: list[str]
    could_turn: bool = False


def decided(findings: Sequence[Finding]) -> Gate:
    failures = [reason for holds, reason in findings if not holds]
    return Gate(not failures, failures or [reason for _, reason in findings])


def _failures(*problems: object) -> list[Finding]:
    return [(False, problem) for problem in problems if problem and isinstance(problem, str)]


def completeness(results: Sequence[Result], unrun: int) -> list[Finding]:
    errors = sum(result.status == "error" for result in results)
    unjudged = sum(result.judge_error is not None for result in results)
    return _failures(
        errors and f"{plural(errors, 'trial')} ended in an error",
        unjudged and f"the judge failed on {plural(unjudged, 'trial')}",
        unrun and f"{plural(unrun, 'trial')} did not run",
    )


def on_guesses(unclear: Iterable[Result]) -> str:
    cases = some(list(dict.fromkeys(result.case for result in unclear)))
    return f"passes only on guesses at unclear replies ({cases}): name a judge, mark them, or ask for an answer line"


def must_pass(results: Iterable[Result]) -> list[Finding]:
    """These fail a run with or without a gate. An error is reported as one."""
    vital = [result for result in results if result.must_pass and not result.is_ruled_out]
    failed = list(dict.fromkeys(result.case for result in vital if result.status in ("partial", "failed")))
    guessed = [result for result in vital if result.unclear and result.status == "passed"]
    skipped = {result.case: result.detail for result in vital if result.status == "skipped"}
    return _failures(
        failed and f"must_pass failed: {some(failed)}",
        guessed and f"must_pass {on_guesses(guessed)}",
        skipped and f"must_pass was skipped: {some(list(skipped))} ({next(iter(skipped.values()))})",
    )


def minimum(figures: ModelFigures, spans: Iterable[Span], least: float, missing: Sequence[str]) -> Finding:
    """`missing` says which results are, and how to get them."""
    name, mean, at_worst = figures.model, figures.mean, mean_range(spans)[0]
    if mean is None:
        return False, "; ".join([f"{name} has no scored case", *missing])
    if mean < least - ROUNDING:
        return False, f"{name} has a mean of {_below(mean, least)}, below the minimum of {least:g}"
    if at_worst < least - ROUNDING:
        return False, (
            f"{name} has a mean of {mean:.3f} on {plural(figures.cases, 'case')}, but with its missing results that "
            f"could be {_below(at_worst, least)}, below the minimum of {least:g}: {'; '.join(missing)}"
        )
    return True, f"{name} has a mean of {mean:.3f}, at least the minimum of {least:g}"


def no_file_skipped(files: Sequence[str]) -> list[Finding]:
    """Nothing says how many cases those hold."""
    return _failures(files and f"the cases of {some(files)} were skipped; mend that, or leave them out with --ignore")


def _below(mean: float, least: float) -> str:
    return f"{mean:.{3 if round(mean, 3) < least else 6}f}"


def same_cases(pairing: Pairing) -> list[Finding]:
    vital = [case for case in pairing.gone if pairing.old[case].must_pass]
    return _failures(
        not pairing.is_mostly_the_same
        and f"{pairing.replaced:,} of the baseline's {plural(len(pairing.cases) + len(pairing.gone), 'case')}, over a "
        f"tenth, have been replaced by other ids; restore the ids, or {_START_AFRESH}",
        vital and f"must_pass is in the baseline and not in this run: {some(vital)}; restore it, or {_START_AFRESH}",
    )


def lost_cases(pairing: Pairing) -> list[str]:
    gone, unjudged = pairing.gone, sorted(pairing.unjudged)
    remedy = f"restore them or, if they were removed on purpose, {_START_AFRESH}"
    causes = [
        gone and f"this run lacks {len(gone):,} of the baseline's cases: {some(gone, 5)} ({remedy})",
        unjudged and f"the rubrics that judged {some(unjudged, 5)} in the baseline are gone ({remedy})",
    ]
    return [cause for _, cause in _failures(*causes)]


def no_check_dropped(drift: ModelDrift) -> list[Finding]:
    model, problems = drift.comparison.a, []
    for name, pair in drift.checks.items():
        if pair.verdict == "worse":
            change = f"{pair.diff:+.3f} on {plural(pair.cases, 'case')}"
            problems.append(f"{model} is worse than the baseline on the check {name} ({change}), beyond noise")
        elif name in drift.may_be_worse:
            problems.append(f"missing results could hide a drop of {model} on the check {name}")
    return _failures(*problems)


def no_drop(
    drift: ModelDrift, pairs: Sequence[CasePair], rules: Rules, stopped_early: bool, missing: Sequence[str]
) -> Finding:
    comparison, spans = drift.comparison, against_before(pairs)
    name, cases = comparison.a, plural(comparison.cases, "case")
    if gaps := sum(not before.is_known for _, before in spans):
        remedy = "resume its run, without --llm-stop-early, and write it again"
        missing = [*missing, f"the baseline is incomplete, and has no score for {plural(gaps, 'case')} ({remedy})"]
    lacking = "; ".join(missing)
    if comparison.diff is None or comparison.ci is None:
        return False, "; ".join([f"{name} has no scored case in common with the baseline", *missing])
    change = f"{comparison.diff:+.3f} on {cases}"
    if comparison.verdict == "worse":
        return False, f"{name} is worse than the baseline ({change}), by more than noise explains"
    if len(spans) < (needed := fewest_cases(rules.final_alpha)) and not stopped_early:
        too_few = f"noise cannot be judged on fewer than {needed} cases"
        if drift.worse:
            return False, f"{name} got worse on {some([each.case for each in drift.worse])} ({change}), and {too_few}"
        if any(gap(after.low, before.high) < 0 for after, before in spans):
            return False, f"{name} may have got worse where results are missing, and {too_few}: {lacking}"
        return True, f"{name} got worse on no case ({change}), though {too_few}"
    if comparison.missing and may_be_worse(spans, rules, stopped_early):
        return False, f"{name} may be worse than the baseline ({change}, and {comparison.missing:,} missing): {lacking}"
    caveat = f"; that holds however the missing results would have come out: {lacking}" * bool(comparison.missing)
    if comparison.verdict == "better":
        return True, f"{name} is better than the baseline ({change}){caveat}"
    if comparison.ci[0] >= -rules.margin and not comparison.missing:
        return True, f"{name} has not dropped by {rules.margin:g} or more ({change})"
    if comparison.missing or comparison.detectable is None:
        return True, f"{name} shows no drop beyond noise ({change}){caveat}"
    return True, (
        f"{name} shows no drop beyond noise ({change}), but the suite is too small to rule out a drop of "
        f"{rules.margin:g}: the smallest that it could see is about {comparison.detectable:.2f}"
    )
