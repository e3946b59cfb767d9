"""Testing a case's checks against its own example replies, offline."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pytest_llmbench.cases.case import Case, Example
from pytest_llmbench.cases.chat import subject_of
from pytest_llmbench.display import clip
from pytest_llmbench.errors import Unavailable
from pytest_llmbench.records.completion import Completion, NoReply, Response
from pytest_llmbench.records.prompt import Prompt, text_of
from pytest_llmbench.records.result import Judgement, Result
from pytest_llmbench.records.settings import Standards
from pytest_llmbench.records.trial import Trial
from pytest_llmbench.scoring import status
from pytest_llmbench.scoring.grading import CaseOver, Consult, Grader
from pytest_llmbench.scoring.judge import Rubric
from pytest_llmbench.scoring.opinions import Criteria, Doubt
from pytest_llmbench.scoring.reply import Reply

Body = Callable[[Any], object]
"""A function of the reply, or of the chat."""
Script = Callable[[Prompt], Response]
Judge = Callable[[Reply, Rubric | Criteria], Judgement | NoReply]

_USUAL = Standards()
# Drafts of every kind, so that a check that reads the reasoning shows itself.
_REASONING = '<think>\nPerhaps 7351, or B. {"draft": true}\n```\ndraft()\n```\n</think>\n\n'


def broken_rules(case: Case, body: Body, standards: Standards = _USUAL, judge: Judge | None = None) -> list[str]:
    """Raises Unavailable if the checks cannot run here. With no `judge`, criteria go as each example should."""
    if case.has_only_a_rubric and not judge:
        raise Unavailable("only a judge can score it; add --llm-judge=MODEL")

    def graded(script: Script, is_good: bool = False) -> Result:
        def consult(turn: int, reply: Reply, question: Doubt | Criteria) -> Judgement | NoReply | None:
            if isinstance(question, Doubt):
                return None
            return judge(reply, question) if judge else _assumed(question, is_good)

        is_in_a_world = case.target and case.target.kind == "world"
        script = functools.partial(played, case, script) if is_in_a_world else script
        return grade(case, body, script, standards, consult, judge if case.has_only_a_rubric else None)

    return list(dict.fromkeys([*_broken_rules(case, graded), *_broken_by_solvers(case, graded)]))


def _assumed(criteria: Criteria, passed: bool) -> Judgement:
    verdict = {text: {"passed": passed, "reason": "no judge was asked"} for text in criteria.texts}
    return Judgement(validator_status="ok", model="", error=None, attempts=0, cost=None, keys=[], verdict=verdict)


def played(case: Case, script: Script, start: Prompt) -> Response:
    """An example's turns, played in a fresh world by the loop that a model gets."""
    import asyncio

    from pytest_llmbench.apps.offline import play

    return asyncio.run(play(case.episode_spec(), start, script))


def _broken_rules(case: Case, graded: Callable[..., Result]) -> Iterator[str]:
    """An unclear example breaks none, since a run would have it read back."""
    for number, good in enumerate(case.good, start=1):
        for dress, dressed in _dressings(good):
            result = graded(scripted(dressed), is_good=True)
            if result.status != "passed" and not result.unclear:
                yield f"good reply {number}{dress} does not pass: {_shown(good)}\n    {_outcome(result)}"
                break
    for number, bad in enumerate(case.bad, start=1):
        result = graded(scripted(bad))
        if result.status in ("passed", "error") and not result.unclear:
            yield f"bad reply {number} does not fail: {_shown(bad)}\n    {_outcome(result)}"
    if (result := graded(lambda _: Completion())).score != 0:
        yield f"an empty reply does not score 0\n    {_outcome(result)}"
    result = graded(lambda prompt: Completion(text_of(prompt.messages[-1]) if prompt.messages else ""))
    if result.status in ("passed", "error"):
        yield f"the prompt echoed back does not fail\n    {_outcome(result)}"
    for hollow in (text for check, _ in case.checks for text in getattr(check, "hollow_replies", ())):
        if (result := graded(scripted((Completion(hollow),)))).status in ("passed", "error"):
            yield f"a reply that says nothing does not fail: {hollow}\n    {_outcome(result)}"


def solved(case: Case, body: Body = lambda reply: None) -> tuple[Result, list[tuple[Prompt, Response]]]:
    """Its solver's result, and the requests that a model would get on the same way, each with its reply."""
    from pytest_llmbench.apps.solver import replies_of

    assert case.solver is not None
    next_reply, exchanges = scripted(replies_of(case.solver, case.episode_spec(), case.prompt)), []

    def script(prompt: Prompt) -> Response:
        exchanges.append((prompt, next_reply(prompt)))
        return exchanges[-1][1]

    return grade(case, body, functools.partial(played, case, script)), exchanges


def _broken_by_solvers(case: Case, graded: Callable[..., Result]) -> Iterator[str]:
    if not (case.solver or case.mistakes):
        return
    from pytest_llmbench.apps.faults import described
    from pytest_llmbench.apps.solver import IDLE_WAYS, replies_of

    for way in filter(None, (case.solver, *case.mistakes, *IDLE_WAYS)):
        name, is_good = getattr(getattr(way, "func", way), "__name__", "a script"), way is case.solver
        name += f" {way.keywords}" if isinstance(way, functools.partial) else ""
        try:
            result = graded(scripted(replies_of(way, case.episode_spec(), case.prompt)), is_good)
        except Exception as error:
            yield f"{name} cannot be played: {described(error)}"
            continue
        if result.status == "error" or (result.status == "passed") != is_good:
            yield f"{name} does not {'pass' if is_good else 'fail'}\n    {_outcome(result)}"


def grade(
    case: Case,
    body: Body,
    script: Script,
    standards: Standards = _USUAL,
    consult: Consult = lambda turn, reply, question: None,
    judge: Judge | None = None,
) -> Result:
    """The result of scripted replies, reached as it is for a model's. The `judge` rates them by the case's rubric."""
    trial = Trial(case.id, case.category, case.subcategory, "", task_type=case.task_type)
    grader, error = Grader(trial, case.checks, case.threshold, script, standards, consult, case.criteria()), None
    try:
        body(subject_of(case, grader))
    except (Exception, CaseOver) as raised:
        error = raised
    if (result := grader.result(error)).status == "skipped":
        raise Unavailable(result.detail)
    if not (judge and case.rubric) or grader.early_result or result.score is None:
        return result
    if isinstance(rated := judge(grader.replies[-1], case.rubric), NoReply) or not rated["verdict"]:
        return status.unscored(trial, rated if isinstance(rated, NoReply) else NoReply(str(rated["error"])))
    result = status.judged(result, rated, case.rubric.task_class, grader.threshold, grader.may_pass, standards)
    return result.but(detail=str(rated["verdict"].get("reasons", "")))


def scripted(example: Example) -> Script:
    turns = iter(example)
    return lambda _: next(turns, example[-1])


def _dressings(good: Example) -> Iterator[tuple[str, Example]]:
    yield "", good
    yield (", after a reasoning block,", tuple(replace(turn, content=_REASONING + turn.content) for turn in good))
    crlf = tuple(
        replace(turn, content="\r\n".join([*turn.content.replace("\r\n", "\n").split("\n"), ""])) for turn in good
    )
    yield ", with CRLF line ends,", crlf


def _shown(example: Example) -> str:
    return clip(" / ".join(turn.content or " ".join(call.name for call in turn.tool_calls) for turn in example), 100)


def _outcome(result: Result) -> str:
    return f"{'error' if result.score is None else f'score {result.score:.2f}'}: {clip(result.detail, 400)}"
