"""The conversations in which a model is asked about a reply: to judge it, or to read its answer back."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace

from pytest_llmbench.engine.conversations import Context, Steps
from pytest_llmbench.engine.cost import cost_for
from pytest_llmbench.engine.engine import Link
from pytest_llmbench.records.completion import Completion, NoReply, or_its_failure
from pytest_llmbench.records.prompt import Prompt, transcript, user_message
from pytest_llmbench.records.request import Request, build_request, logged_request, stored_key
from pytest_llmbench.records.result import Judgement, total
from pytest_llmbench.records.settings import Model
from pytest_llmbench.scoring.judge import Rubric, Unreadable
from pytest_llmbench.scoring.opinions import Criteria, Doubt
from pytest_llmbench.scoring.reply import Check, Reply, Scorecard

JUDGE_ATTEMPTS = 2
_SHAPE_A_REPLY = ("temperature", "response_format", "stop", "tool_choice", "n")
_MOST_EMBEDDED_TOKENS = 400  # a small model may loop for minutes


@dataclass(frozen=True, slots=True)
class Judging:
    """Of the reply to the `request`. Equal replies to one case make equal requests, and are paid for once."""

    request: Request
    brief: Rubric | Criteria

    def steps(self, context: Context) -> Steps[Judgement | NoReply]:
        response = yield self.request
        if isinstance(response, NoReply) or not (reply := Reply(response)).can_be_graded:
            return response if isinstance(response, NoReply) else NoReply("there is nothing to judge")
        prompt = self.brief.prompt(task_text(self.request), reply.with_calls, reply.documents)
        return (yield from _consulted(self.brief, reply, _attempts(prompt, context)))


@dataclass(frozen=True, slots=True)
class ReadBack:
    """Of the reply to the `request`, by the judge or else by its own `reader`. None where neither may be asked."""

    request: Request
    doubt: Doubt
    reader: Model | None

    def steps(self, context: Context) -> Steps[Judgement | NoReply | None]:
        if isinstance(response := (yield self.request), NoReply):
            return response
        reply = Reply(response)
        prompt = self.doubt.prompt(task_text(self.request), reply.text, ())
        capped = replace(prompt, max_tokens=_MOST_EMBEDDED_TOKENS)
        own = [self.reader] if self.reader and self.doubt.kind != "advice" else []
        asked = [
            (reader, build_request(reader, capped if reader.provider.is_embedded else prompt))
            for reader in [*context.judges, *own]
        ]
        stored = [pair for pair in asked if pair[1].key in context.stored]
        fresh = [pair for pair in asked[: len(context.judges) or 1] if pair not in stored and context.may_send(pair[1])]
        if not (chosen := stored + fresh):
            return None
        return (yield from _consulted(self.doubt, reply, chosen))


@dataclass(frozen=True, slots=True)
class ReadAhead:
    """Sends the read-backs that these `checks` will ask for, without waiting for their trial."""

    request: Request
    checks: Sequence[Check]
    reader: Model | None

    def steps(self, context: Context) -> Steps[None]:
        doubts: list[Doubt | Criteria] = []
        response = yield self.request
        if isinstance(response, Completion) and (context.judges or context.may_send(self.request)):
            card = Scorecard(consult=lambda _, doubt: doubts.append(doubt))
            if (reply := Reply(response, card, [(self.request.prompt, response)])).can_be_graded:
                for check in self.checks:
                    check(reply)
        for doubt in (each for each in doubts if isinstance(each, Doubt)):
            yield from ReadBack(self.request, doubt, self.reader).steps(context)


def judged_apart(link: Link, prompt: Prompt, reply: Reply, brief: Rubric | Criteria) -> Judgement | NoReply:
    """Of a reply that no trial of this run got: an example, or a baseline's."""
    link.save(request := logged_request(prompt, repr(reply.completion)), reply.completion)
    return link.wait_for(Judging(request, brief))


def reader_for(model: Model) -> Model | None:
    """The column's own model, without what makes it answer in the column's way."""
    if model.provider.has_no_server:
        return None
    params = {name: value for name, value in model.params.items() if name not in _SHAPE_A_REPLY or value is None}
    return replace(model, system=None, prompt=None, callable=None, params=params)


def _consulted(
    brief: Rubric | Criteria | Doubt, reply: Reply, attempts: Iterable[tuple[Model, Request]]
) -> Steps[Judgement | NoReply]:
    """Up to the first answer that can be read."""
    judgement = Judgement(validator_status="error", model="", error=None, attempts=0, cost=None, keys=[], verdict=None)
    costs, unreachable = [], set()
    for judge, request in attempts:
        if judge.name in unreachable:
            continue
        response = or_its_failure((yield request))
        judgement["model"], judgement["attempts"] = judge.name, judgement["attempts"] + 1
        if isinstance(response, NoReply):
            if response.ends_the_run:
                return response
            unreachable.add(judge.name)  # the dispatcher has retried it already
            judgement["error"] = response.message
            continue
        judgement["keys"].append(stored_key(request, response))
        costs.append(cost_for(judge, response))
        judgement["cost"] = total(costs)
        try:
            judgement["verdict"] = brief.read(response, reply.with_calls)
        except Unreadable as why:
            judgement["error"] = str(why)
        else:
            judgement["validator_status"], judgement["error"] = "ok", None
            break
    return judgement


def task_text(request: Request) -> str:
    turns = request.episode.turns if request.episode else ()
    return transcript([*request.prompt.messages, *map(user_message, turns)])


def _attempts(prompt: Prompt, context: Context) -> Generator[tuple[Model, Request]]:
    """What is stored comes first, and is free. So a resume asks again only where no verdict was readable."""
    tried = []
    for judge in context.judges:
        count = 0
        while context.stored and (request := build_request(judge, prompt, count)).key in context.stored:
            count += 1
            yield judge, request
        tried.append(count)
    for judge, count in zip(context.judges, tried, strict=True):
        for request in (build_request(judge, prompt, count + more) for more in range(JUDGE_ATTEMPTS)):
            if context.may_send(request) or not any(tried):
                yield judge, request
