"""What else a reader should know of a run: notes, and what happened to single trials."""

from collections import Counter

from pytest_llmbench.analysis.summary import Summary
from pytest_llmbench.display import clip, plural, some
from pytest_llmbench.records.result import by_model
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.reports.figures import dollars
from pytest_llmbench.reports.links import Linked

_MOST_CAUSES = 3


def remarks(run: RunRecord, summary: Summary) -> list[str]:
    """Each cause is named once, however many trials it hit."""
    flags = Counter(result.flag for result in summary.results)
    lines = [f"Note: {note}." for note in [*run.notes, *run.latest_notes]]
    if run.may_have_spent:
        lines.append(
            f"Note: the cost of some requests is not known, so up to ${run.may_have_spent:.4g} may have been charged "
            "so far. A budget counts all of that."
        )
    for model, own in by_model(summary.results).items():
        if len(hosts := Counter(result.host for result in own if result.host)) > 1:
            listed = some([f"{host} ({count:,})" for host, count in hosts.most_common()])
            lines.append(f"Note: {model} was served by several hosts, which may differ in quality: {listed}.")
    if flags["cut_off"]:
        cut_off = plural(flags["cut_off"], "reply", "replies")
        advice = "raise --llm-max-tokens, or a case's own max_tokens"
        lines.append(Linked(f"{cut_off} cut off, and scored 0; {advice}.", "cut_off"))
    lines += [
        Linked(f"{plural(flags[flag], 'reply', 'replies')} {flag}, and scored 0.", flag)
        for flag in ("empty", "refused", "rejected")
        if flags[flag]
    ]
    if flags["step_limit"]:
        count = plural(flags["step_limit"], "trial")
        lines.append(Linked(f"{count} met the limit of max_steps, and scored 0.", "step_limit"))
    if unasked := Counter(
        result.model for result in summary.results if result.was_unasked and result.score is not None
    ):
        counts = some([f"{count:,} on {model}" for model, count in unasked.items()])
        lines.append(f"Note: trials in which the application made no model call say nothing of the model: {counts}.")
    lines += _opinions(summary)
    skips = Counter(result.detail for result in summary.results if result.status == "skipped")
    lines += [Linked(f"{plural(n, 'trial')} skipped: {reason}", "skipped") for reason, n in skips.most_common(5)]
    unjudged = Counter(result.judge_error for result in summary.results if result.judge_error)
    lines += [
        Linked(f"JUDGE ERROR on {plural(count, 'trial')}: {reason}", "judge_error")
        for reason, count in unjudged.most_common(5)
    ]
    return lines


def stops(summary: Summary) -> list[str]:
    """The errors of a whole model or endpoint. pytest itself prints the others."""
    counts = Counter(result.detail for result in summary.results if result.flag == "stopped")
    return [f"ERROR on {plural(count, 'trial')}: {reason}" for reason, count in counts.items()]


def _opinions(summary: Summary) -> list[str]:
    lines: list[str] = []
    for model in (model for model in summary.models if model.unclear or model.read_back):
        cost = f" for {dollars(model.read_back_cost)}" * bool(model.read_back_cost)
        asked = plural(model.read_back, "reply", "replies")
        text = f"{model.model}: {asked} read back{cost}, and {model.unclear:,} unclear."
        lines.append(Linked(text, "unclear" if model.unclear else "read_back", model.model))
    if any(model.read_back for model in summary.models):
        lines.append("To read a reply back is to ask a model which answer it gave.")
    if lines:
        lines.append("An unclear reply is scored by a guess. Ask for a last line 'Answer: ...', or name a judge.")
    if costs := [model.criteria_cost for model in summary.models if model.criteria_cost]:
        lines.append(f"Judging the criteria cost up to {dollars(sum(costs))}.")
    if marked := [f"{model.marked:,} on {model.model}" for model in summary.models if model.marked]:
        lines.append(Linked(f"Scored by a person's mark: {some(marked)}.", "marked"))
    if found := summary.agreement:
        low, high = found.share.ci
        lines.append(
            f"The judge agreed with {found.share.mean:.0%} [{low:.0%}, {high:.0%}] of "
            f"{plural(found.share.cases, 'mark')}: {plural(found.false_passes, 'false pass', 'false passes')}, "
            f"{plural(found.false_fails, 'false fail')}."
        )
    return lines


def causes(summary: Summary) -> list[str]:
    """Of all the errors, by model."""
    return [
        Linked(f"{model}: {plural(count, 'trial')} ended in an error: {cause}", "error", model)
        for model, own in by_model(result for result in summary.results if result.status == "error").items()
        for cause, count in Counter(clip(each.detail.partition("\n")[0], 800) for each in own).most_common(_MOST_CAUSES)
    ]
