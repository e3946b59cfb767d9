"""What a report says in words. Each function gives plain sentences; the renderers escape them."""

from datetime import datetime

from pytest_llmbench.analysis.decision import Decision
from pytest_llmbench.analysis.drift import Change, Drift
from pytest_llmbench.analysis.paired import Comparison
from pytest_llmbench.analysis.shifts import Shift
from pytest_llmbench.analysis.summary import Summary
from pytest_llmbench.display import plural, some
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.reports.breakdowns import prompt_columns
from pytest_llmbench.reports.figures import difference, dollars, model_score, score, seconds
from pytest_llmbench.reports.links import Linked, group_kind

_MOST_COMPARISONS = 28
_MOST_WEAK_SPOTS = 8
_RELATION = {"better": "is better than", "worse": "is worse than", "equivalent": "is equivalent to"}


def standing(run: RunRecord, summary: Summary) -> list[str]:
    """What a reader must know before trusting the figures."""
    lines: list[str] = []
    if summary.missing:
        done = len(summary.results)
        lines.append(
            f"INCOMPLETE: these are partial results, from {done:,} of {plural(done + summary.missing, 'trial')}."
        )
    if summary.errors:
        effect = "a failed run counts as no hits" if summary.is_skill_run else "no mean includes an error"
        lines.append(Linked(f"INCOMPLETE: {plural(summary.errors, 'trial')} ended in an error, and {effect}.", "error"))
    if summary.judge_errors:
        failed = f"the judge failed on {plural(summary.judge_errors, 'trial')}"
        lines.append(Linked(f"INCOMPLETE: {failed}, where the deterministic score stands in.", "judge_error"))
    lines += [f"WARNING: {why}." for why in summary.bypassed if summary.gate is None]
    if run.partial:
        lines.append("PARTIAL: a --lf run is a biased sample. It is not gated, and cannot be a baseline.")
    return [*lines, *filter(None, [run.stopped_early])]


def gate(summary: Summary) -> list[str]:
    if summary.gate is None:
        return []
    lines = [f"Gate {'passed' if summary.gate.passed else 'FAILED'}: {reason}." for reason in summary.gate.reasons]
    if summary.gate.could_turn:
        lines.append("Unclear replies could turn the gate: it rests on guesses at what they answered.")
    models = summary.drift.models if summary.drift else ()
    return lines + [_shift(model.comparison.a, shift) for model in models for shift in model.shifts]


def _shift(model: str, shift: Shift) -> str:
    word = seconds if shift.figure == "latency" else dollars
    less, more = sorted([shift.before, shift.after])
    times = f" {more / less:.1f}-fold" if less else ""
    way = "rose" if shift.after > shift.before else "fell"
    return (
        f"The {shift.figure} of {model} {way}{times} since the baseline, by more than noise explains: "
        f"from {word(shift.before)} to {word(shift.after)} a case."
    )


def reuse(run: RunRecord) -> list[str]:
    if (found := run.reuse) is None:
        return []
    if found.since is None:
        return ["Reused nothing: no stored run has a reply to these very requests."]
    hours = (datetime.fromisoformat(run.started_at) - datetime.fromisoformat(found.since)).total_seconds() / 3600
    count, unit = (hours / 24, "day") if hours >= 48 else (hours, "hour") if hours >= 2 else (hours * 60, "minute")
    saved = plural(found.reused, "request") + f" and {dollars(found.saved)}" * bool(found.saved)
    text = (
        f"Reused {found.reused:,} of {plural(found.replies, 'reply', 'replies')}, from "
        f"{plural(found.runs, 'earlier run')}, up to {plural(max(round(count), 1), unit)} old. That saved {saved}. "
        "They show each model as it was then."
    )
    return [Linked(text, "reused")]


def weak_spots(summary: Summary) -> list[str]:
    lines: list[str] = [
        Linked(
            f"{spot.model} is far weaker on {spot.by} {spot.value}: {score(spot.mean)} on "
            f"{plural(spot.cases, 'case')}, against {score(spot.rest)} on the rest.",
            group_kind(spot.by, spot.value),
            spot.model,
        )
        for spot in summary.weak_spots[:_MOST_WEAK_SPOTS]
    ]
    more = len(summary.weak_spots) - len(lines)
    return lines + [f"--llm-json has {more:,} more such weak spots."] * bool(more)


def best_prompts(run: RunRecord, summary: Summary) -> list[str]:
    """For each model, from the comparisons between its own columns."""
    columns, lines = prompt_columns(run), []
    for model in dict.fromkeys(model for model, _ in columns.values()):
        own = {
            m.model: m.mean for m in summary.models if columns.get(m.model, ("",))[0] == model and m.mean is not None
        }
        if len(own) < 2:
            continue
        best = max(own, key=own.__getitem__)
        pairs = [pair for pair in summary.comparisons if best in (pair.a, pair.b) and {pair.a, pair.b} <= own.keys()]
        beaten = {
            pair.b if pair.a == best else pair.a
            for pair in pairs
            if pair.verdict == ("better" if pair.a == best else "worse")
        }
        level = [columns[name][1] for name in own if name != best and name not in beaten]
        rank = f"scores highest, but is not measurably better than {some(level)}" if level else "is measurably the best"
        lines.append(f"On {model}, the prompt {columns[best][1]} {rank}.")
    return lines


def best_temperatures(summary: Summary) -> list[str]:
    by_name: dict[str, list[str]] = {}
    for best in summary.sweep.best if summary.sweep else ():
        noise = f" (not measurably above {', '.join(f'{t:g}' for t in best.within_noise)})" * bool(best.within_noise)
        found = "not known" if best.temperature is None else f"{best.temperature:g}"
        by_name.setdefault(best.model, []).append(f"{found} for {best.group}{noise}")
    return [f"Best temperature of {model}: {some(own, 4)}." for model, own in by_name.items()]


def judged(summary: Summary) -> list[str]:
    finals = [f"{model} {score(fit.final_mean)}" for model, fit in summary.fitness.items() if fit.judged]
    return [f"Final score of the typed and judged cases: {some(finals)}."] * bool(finals)


def verdict(run: RunRecord, summary: Summary) -> list[str]:
    """What a report opens with."""
    gated, chosen = gate(summary), [*standing(run, summary), *best_prompts(run, summary), *recommendation(summary)]
    # Floors that every model meets say less than which model is best.
    is_gate_news = summary.drift or not (summary.decision and summary.gate and summary.gate.passed)
    lines = gated + chosen if is_gate_news else chosen + gated
    if run.dropped:  # a race was run to name the best, so that comes first
        lines.sort(key=lambda line: line == run.stopped_early)
    if len(summary.models) == 1 and not summary.is_skill_run and (only := summary.models[0]).mean is not None:
        lines.append(f"{only.model} scores {model_score(only, always_with_cases=True)}.")
    lines += [*best_temperatures(summary), *judged(summary), *weak_spots(summary), *reuse(run)]
    if not summary.is_complete and run.replies_of == run.id:
        lines.append(f"To ask only for what is missing: pytest --llm-resume={run.id}")
    return lines


def recommendation(summary: Summary) -> list[str]:
    choice = summary.decision
    if choice is None:
        return []
    lines = []
    if best := next((model for model in summary.models if model.model == choice.best), None):
        is_clear = len(choice.contenders) == 1 and not choice.undecided
        lines.append(
            f"Best score: {best.model}, {model_score(best)}." + " Every other model is measurably worse." * is_clear
        )
        if best.cases_asked < (most := max(model.cases_asked for model in summary.models)):
            lines.append(
                f"It takes only {best.cases_asked:,} of {most:,} cases, since the config rules the others out."
            )
    else:
        cause = "the missing results could change that" if summary.lacking else "they were not asked the same cases"
        lines.append(f"No model is named the best, since {cause}.")
    if choice.contenders[1:]:
        lines.append(f"Not measurably worse than the best: {some(choice.contenders[1:])}.")
    if dropped := [f"{m.model} after {plural(m.cases, 'case')}" for m in summary.models if m.dropped]:
        lines.append(f"Dropped as measurably worse than another, and so with a partial mean: {some(dropped)}.")
    if choice.undecided:
        lines.append(f"Cannot be placed without the missing results: {some(choice.undecided)}.")
    if choice.barred:
        lines.append(
            f"Broke a limit or must_pass, and so not named the cheapest or the fastest: {some(choice.barred)}."
        )
    lines += _economy(choice, summary)
    if pairs := [f"{pair.a} against {pair.b}" for pair in summary.could_turn]:
        lines.append(f"Unclear replies could turn the verdict on {some(pairs)}.")
    if choice.withheld or choice.undecided:
        lines += [f"Missing from {model}: {'; '.join(causes)}." for model, causes in summary.lacking.items()]
    return lines


def _economy(choice: Decision, summary: Summary) -> list[str]:
    withheld = "not named, since the missing results could change it"
    among = choice.contenders if choice.minimum is None else choice.above_minimum
    costs = {model.cost for model in summary.models if model.model in [*among, *choice.undecided]}
    unknown = "unknown, since a price or a token count is missing" if None in costs else "none passed a case"
    cheapest = "all cost nothing" if costs == {0} else choice.cheapest or unknown
    cheapest = withheld if "cheapest" in choice.withheld and costs != {0} else cheapest
    unsure = (
        withheld
        if summary.lacking
        else "not named, since requests waited in the server's queue (try --llm-concurrency=1)"
    )
    fastest = unsure if "fastest" in choice.withheld else choice.fastest or "unknown"
    has_rivals = len(choice.contenders) > 1
    if among and set(among) <= set(choice.barred):
        return []
    if choice.minimum is None:
        return [f"Among these and the best, cheapest per passed case: {cheapest}. Fastest: {fastest}."] * has_rivals
    bar = f"the minimum of {choice.minimum:g}"
    return [
        *[f"Among these and the best, fastest: {fastest}."] * has_rivals,
        f"Clear {bar}: {some(among)}. Cheapest of them per passed case: {cheapest}."
        if among
        else f"None clears {bar}.",
    ]


def comparisons(run: RunRecord, summary: Summary) -> list[str]:
    """Those between the prompts of one model come first."""
    models = {name: model for name, (model, _) in prompt_columns(run).items()}
    of_prompts = [pair for pair in summary.comparisons if models.get(pair.a, 0) == models.get(pair.b)]
    others = [pair for pair in summary.comparisons if models.get(pair.a, 0) != models.get(pair.b)]
    if (of_prompts or len(others) > _MOST_COMPARISONS) and summary.decision:
        others = [pair for pair in others if summary.decision.best in (pair.a, pair.b, None)]
    shown = [*of_prompts[:_MOST_COMPARISONS], *others[:_MOST_COMPARISONS]]
    dropped, best = (
        {model.model for model in summary.models if model.dropped},
        summary.decision and summary.decision.best,
    )
    lines = [_comparison(pair, pair.b, summary.margin) for pair in shown if dropped.isdisjoint((pair.a, pair.b))]
    lines += [
        f"{pair.a} against {pair.b}, on the {plural(pair.cases, 'case')} that both answered: {pair.diff:+.2f}."
        for pair in shown
        if best in (pair.a, pair.b) and pair.cases and not dropped.isdisjoint((pair.a, pair.b))
    ]
    if len(summary.comparisons) > 1 and len(summary.models) - len(dropped) > 1:
        lines.append(f"The intervals are widened for {len(summary.comparisons)} comparisons.")
    return lines


def _comparison(pair: Comparison, other: str, margin: float) -> str:
    if not pair.cases:
        return f"{pair.a} against {other}: inconclusive, since no case was answered by both."
    figures = f"{difference(pair)} on {plural(pair.cases, 'case')}"
    if pair.verdict != "inconclusive":
        within = f", within {margin:g}" if pair.verdict == "equivalent" else ""
        return f"{pair.a} {_RELATION[pair.verdict]} {other}{within}: {figures}."
    if pair.missing and len(pair.possible) > 1:
        missing = plural(pair.missing, "case")
        return f"{pair.a} against {other}: no verdict, since the missing results of {missing} could turn it; {figures}."
    sight = "is too small to see any difference"
    if pair.detectable is not None:
        sight = f"could see a difference of about {pair.detectable:.2f}"
    more = f"; a verdict would need about {plural(pair.more_cases, 'more case')}" if pair.more_cases else ""
    if pair.more_cases and (pair.more_cases_at_most or 0) > 1.5 * pair.more_cases:
        more += f" if the difference stays as it is, and at most {pair.more_cases_at_most:,}"
    return f"{pair.a} against {other}: inconclusive, {figures}. This run {sight}{more}."


def drift(since: Drift | None, margin: float) -> list[str]:
    return [*drift_by_model(since, margin), *other_cases(since)] if since else []


def drift_by_model(since: Drift, margin: float) -> list[str]:
    lines = []
    for model in since.models:
        pair = model.comparison
        lines.append(_comparison(pair, "the baseline" + f" ({pair.b})" * (pair.a != pair.b), margin))
        lines += [
            f"On the check {name}: {_comparison(own, 'the baseline', margin)}" for name, own in model.checks.items()
        ]
        for label, changes in (("Got worse", model.worse), ("Got better", model.better)):
            if changes:
                lines.append(f"{label} ({len(changes):,}): {some(list(map(_change, changes)))}")
    return lines


def other_cases(since: Drift) -> list[str]:
    """Those that are not the same in both runs."""
    lists = {"Models not in the baseline": since.unmatched_models, "New cases": since.new}
    lists |= {"Removed cases": since.removed, "Edited cases, compared all the same": since.edited}
    lines = [f"{label} ({len(names):,}): {some(names)}" for label, names in lists.items() if names]
    if since.unselected:
        lines.append(f"Not selected, and so not compared: {plural(since.unselected, 'case')} of the baseline.")
    if not {change.case for model in since.models for change in model.worse}.isdisjoint(since.edited):
        lines.append("Some that got worse were edited. If only their checks are stricter, write a new baseline.")
    if since.rescored:
        lines.append(f"Today's checks give {plural(since.rescored, 'reply', 'replies')} of the baseline another score.")
    return lines


def _change(change: Change) -> str:
    return f"{change.case} {score(change.before)} → {score(change.after)}"


def flaky(summary: Summary) -> list[str]:
    return [Linked(f"Flaky on {m.model}: {some(m.flaky)}", "flaky", m.model) for m in summary.models if m.flaky]


def review(summary: Summary) -> list[str]:
    return [
        Linked(
            f"Needs review on {model}, since the checks pass a reply and the judge does not: {some(fit.needs_review)}",
            "review",
            model,
        )
        for model, fit in summary.fitness.items()
        if fit.needs_review
    ]


def footer(run: RunRecord) -> str:
    catalog = f", catalog {run.catalog_version}, seed {run.seed}" if run.options.get("llm_catalog") else ""
    return f"Run {run.id}{catalog}" + (f", spent {dollars(run.spent)}" if run.spent else "")
