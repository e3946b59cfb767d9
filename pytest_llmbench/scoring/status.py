"""The one place that gives a trial its status."""

from typing import Any

from pytest_llmbench.display import clip, plural
from pytest_llmbench.records.completion import NoReply, Reason
from pytest_llmbench.records.prompt import Prompt
from pytest_llmbench.records.result import Judgement, Mark, Result, Status
from pytest_llmbench.records.score import ROUNDING, Metric
from pytest_llmbench.records.settings import Standards
from pytest_llmbench.records.trial import Trial
from pytest_llmbench.scoring.judged_score import caps, final_score, judged_score
from pytest_llmbench.scoring.reply import Reply

_FLAGS = {Reason.STOPPED: "stopped", Reason.RULED_OUT: "ruled_out"}


def _status(score: float, threshold: float, may_pass: bool) -> Status:
    return "passed" if may_pass and score and score >= threshold - ROUNDING else "partial" if score else "failed"


def scored(trial: Trial, score: float, threshold: float = 1, may_pass: bool = True, **more: Any) -> Result:
    """By the checks alone."""
    return Result.of(trial, status=_status(score, threshold, may_pass), score=score, deterministic_score=score, **more)


def rescored(result: Result, score: float) -> Result:
    return result.but(status=_status(score, 1, True), score=score)


def marked(result: Result, mark: Mark | None) -> Result:
    """With a person's verdict in the place of the checks', or of an earlier one. It settles the named checks too."""
    if result.mark:
        result = result.but(mark=None, **result.mark["before"])
    if mark is None or result.score is None or result.status == "error":
        return result
    passed, named = mark["passed"], result.named_checks
    changes: dict[str, Any] = {"status": "passed" if passed else "failed", "score": float(passed), "unclear": False}
    if named and (passed or min(named.values()) == 1):  # otherwise one of them has found the fault already
        changes["named_checks"] = dict.fromkeys(named, float(passed))
    if result.has_rubric:
        changes |= {"final_passed": passed, "final_score": float(passed), "needs_review": False}
    return result.but(**changes, mark=mark | {"before": {name: getattr(result, name) for name in changes}})


def unscored(trial: Trial, why: NoReply) -> Result:
    """An error, or a skip. An agent's failure counts as no hits."""
    status: Status = "error" if why.reason in (Reason.FAILED, Reason.STOPPED) else "skipped"
    score, passed = 0.0 if trial.skill else None, False if trial.has_rubric else None
    return Result.of(
        trial, status=status, score=score, detail=why.message, flag=_FLAGS.get(why.reason), final_passed=passed
    )


def forfeited(trial: Trial, reply: Reply, prompt: Prompt) -> Result:
    """For a reply that cannot be graded, which is the model's doing."""
    completion = reply.completion
    if completion.episode and (limit := completion.episode.step_limit):
        flag, detail = "step_limit", f"it had not finished after {plural(limit, 'step')}; max_steps sets that limit"
    elif completion.truncated:
        after = f" after {completion.completion_tokens} tokens" if completion.completion_tokens else ""
        cap = (
            f"the case's max_tokens ({prompt.max_tokens})"
            if prompt.max_tokens
            else "--llm-max-tokens (max_tokens_default)"
        )
        flag, detail = "cut_off", f"the reply was cut off{after}; raise {cap}"
    elif completion.refusal:
        flag, detail = "refused", f"the prompt was refused: {clip(completion.refusal, 300)}"
    elif completion.rejected:
        flag, detail = "rejected", f"the service rejected what the model wrote: {clip(completion.rejected, 300)}"
    else:
        hint = ": the model gave only reasoning, which is never graded" if reply.reasoning else ""
        flag, detail = "empty", f"the reply is empty{hint}"
    return scored(trial, 0.0, detail=detail, flag=flag)


def judged(
    result: Result, judgement: Judgement | None, task_class: str, threshold: float, may_pass: bool, standards: Standards
) -> Result:
    """`result`, `threshold` and `may_pass` are the checks'. With a verdict, the score that takes it in decides."""
    assert result.score is not None
    verdict, metrics = judgement["verdict"] if judgement else None, dict(result.metrics or {})
    score, judged_well = result.score, None
    final, mode = final_score(result, verdict, task_class, standards)
    if not result.task_type:  # the checks are the user's own, and a judge cannot overrule them
        threshold, may_pass = min(threshold, standards.pass_threshold), result.status == "passed"
    if verdict:
        score = judged_score(result.score, verdict, task_class if result.task_type else None, metrics)
        judged_well = verdict.get("passed", verdict["score"] >= threshold - ROUNDING)
        may_pass = may_pass and (judged_well or bool(result.task_type))
        rated = {name: value for name, value in verdict.items() if not isinstance(value, str)}
        metrics |= {f"judge_{name}": Metric(value=value, evaluation_mode="llm") for name, value in rated.items()}
    status = _status(score, threshold, may_pass and min([1, *caps(metrics, verdict)]) >= threshold)
    return result.but(
        status=status if verdict else result.status,
        score=score,
        metrics=metrics or None,
        final_score=final,
        final_score_mode=mode,
        needs_review=(result.status == "passed" and judged_well is False) or mode == "validator_conflict_adjusted",
        deterministic_passed=result.status == "passed",
        validator_passed=False if caps(metrics) else judged_well,
        final_passed=status == "passed",
        judge=judgement,
    )
