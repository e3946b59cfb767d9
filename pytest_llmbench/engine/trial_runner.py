"""Running one trial, in the process that has its checks."""

import contextlib
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from pytest_llmbench.analysis.baseline import Pairing
from pytest_llmbench.cases.chat import subject_of
from pytest_llmbench.cases.selfcheck import Body
from pytest_llmbench.display import clip, printable
from pytest_llmbench.engine.baseline_replies import Today, baseline_scores, case_scorer
from pytest_llmbench.engine.conversations import SinglePrompt
from pytest_llmbench.engine.cost import cost_for
from pytest_llmbench.engine.engine import Link
from pytest_llmbench.engine.marks import Marks
from pytest_llmbench.engine.opinions import Judging, ReadBack, judged_apart, reader_for
from pytest_llmbench.engine.plan import TrialCase
from pytest_llmbench.errors import Unavailable, UserError
from pytest_llmbench.records.completion import Completion, NoReply, Reason, Response
from pytest_llmbench.records.prompt import Prompt, transcript
from pytest_llmbench.records.request import Request, stored_key
from pytest_llmbench.records.result import SUMMED, Judgement, Mark, Result, total
from pytest_llmbench.records.settings import Settings
from pytest_llmbench.records.trial import Trial
from pytest_llmbench.scoring import status
from pytest_llmbench.scoring.grading import CaseOver, Grader
from pytest_llmbench.scoring.opinions import Criteria, Doubt
from pytest_llmbench.scoring.reply import Reply

_LONGEST_SHOWN = 4000
_summed = attrgetter(*SUMMED)


class TrialRunner:
    """`begin` gets the `subject` for the case's body, and `finish` the result. `halt` says if the run ended first."""

    def __init__(
        self, trial: Trial, own: TrialCase, link: Link, settings: Settings, pairing: Pairing | None, marks: Marks
    ) -> None:
        if own.needs_fixtures:
            trial = trial.but(fingerprint=own.case.fingerprint())
        self.trial, self._own, self._link, self._settings, self._pairing = trial, own, link, settings, pairing
        self._marks, case = marks, own.case
        self.grader = Grader(
            trial, case.checks, case.threshold, self._ask, settings.standards, self._consult, case.criteria()
        )
        self._answered: list[tuple[Request, Completion]] = []
        self.subject: object = None
        self.halt: NoReply | None = None
        self.on_first_turn: Callable[[Prompt], None] | None = None

    def begin(self) -> Result | None:
        """A result means that there is no reply, so the body must not run."""
        with contextlib.suppress(CaseOver):
            self.subject = subject_of(self._own.case, self.grader)
        if self.grader.early_result and not self.grader.replies:
            return self._with_usage(self.grader.early_result)
        if self.subject is None:  # it cannot be graded, and only fixtures will see it
            self.subject = self.grader.replies[0]
        return None

    def _ask(self, prompt: Prompt) -> Response:
        own = self._own
        try:
            request = own.request_for(prompt) if own.case.is_chat else own.first_request()
        except Unavailable as missing:
            return NoReply(str(missing), Reason.RULED_OUT)
        except UserError as mistake:
            return NoReply(str(mistake))
        except (ValueError, TypeError) as mistake:
            return NoReply(f"{own.case.where}: the request cannot be built: {mistake}")
        if self.on_first_turn and not self._answered:
            self.on_first_turn(prompt)
        own.request = None  # a large run would hold them all
        return self._took(request, self._link.wait_for(SinglePrompt(request)))

    def _consult(self, turn: int, reply: Reply, question: Doubt | Criteria) -> Judgement | NoReply | None:
        request, outcome = self._answered[turn][0], None
        if isinstance(question, Doubt) and self._settings.read_back:
            outcome = self._link.wait_for(ReadBack(request, question, reader_for(self._own.model)))
        elif isinstance(question, Criteria) and self._settings.judges:
            outcome = self._link.wait_for(Judging(request, question))
        if isinstance(outcome, NoReply):
            self._took(request, outcome)
        return outcome

    def _took(self, request: Request, response: Response) -> Response:
        if isinstance(response, Completion):
            self._answered.append((request, response))
        elif response.ends_the_run:
            self.halt = response
        return response

    @property
    def printed(self) -> str:
        """The end of what an application wrote to its own output."""
        return "\n".join(reply.episode.log for _, reply in self._answered if reply.episode and reply.episode.log)

    def unscored(self, why: NoReply) -> Result:
        return self._with_usage(status.unscored(self.trial, why))

    def finish(self, error: BaseException | None, body: Callable[[], Body | None]) -> Result:
        """`error` is what the case's body raised. The `body` itself scores a baseline's replies again, if it can."""
        result, case = self._with_usage(self.grader.result(error)), self._own.case
        if case.rubric and result.score is not None:
            judgement = None
            if self._settings.judges and not self.grader.early_result:
                judgement = self._link.wait_for(Judging(self._answered[-1][0], case.rubric))
            if isinstance(judgement, NoReply):
                self._took(self._answered[-1][0], judgement)
                return self.unscored(judgement)
            if judgement and judgement["error"] and case.has_only_a_rubric:  # no score of the checks can stand in
                return self.unscored(NoReply(f"the judge failed: {judgement['error']}"))
            rules = self.grader.threshold, self.grader.may_pass, self._settings.standards
            result = status.judged(result, judgement, case.rubric.task_class, *rules)
        if self._answered and case.id in self._marks.by_case:
            result = status.marked(result, self._mark_of([reply for _, reply in self._answered]))
        if self._pairing and (again := body()):
            today = Today(result, self.grader.replies, self._mark_of, self._judge_for_the_baseline)
            scorer = case_scorer(case, again, self._settings.standards, self._pairing.baseline.has_only_text, today)
            result = result.but(baseline_scores=baseline_scores(self._pairing, today, scorer))
        return result

    def _judge_for_the_baseline(self, turn: int, reply: Reply, criteria: Criteria) -> Judgement | NoReply | None:
        if not self._settings.judges or turn >= len(self._answered):
            return None
        return judged_apart(self._link, self._answered[turn][0].prompt, reply, criteria)

    def _mark_of(self, turns: Sequence[Completion]) -> Mark | None:
        return self._marks.find(self.trial.case, self._answered[0][0].prompt, turns) if self._answered else None

    def failure_text(self, result: Result, verbosity: int) -> str:
        last = self.grader.replies[-1] if self.grader.replies else Reply("")
        reply = last.text if last.completion.episode else last.with_calls
        calls = (
            ", ".join(f"{call.name}({call.arguments})" for call in last.tool_calls) if last.completion.episode else ""
        )
        lines = [f"score {result.score:.2f}: {clip(result.detail, 600)}"]
        if result.judge and (verdict := result.judge["verdict"]):
            reasons = clip(str(verdict.get("reasons", "it gave no reasons")), 400)
            lines = [f"the checks gave {result.deterministic_score:.2f}: {clip(result.detail, 600)}"]
            # A summary shows the first line, which must be the one that explains the failure.
            lines.insert(0 if result.deterministic_passed else 1, f"the judge gave {verdict['score']:.2f}: {reasons}")
            lines[0] = f"score {result.score:.2f}; {lines[0]}"
        if result.mark:
            lines.insert(0, f"marked as a fail: {clip(result.mark['why'], 400) or 'no reason given'}")
        lines += [f"calls: {clip(calls, 400 if verbosity < 1 else _LONGEST_SHOWN)}"] * bool(calls)
        if verbosity < 1:
            return "\n".join([*lines, *([f"reply: {clip(reply, 200)}"] if reply else [])])
        for title, text in (("prompt", transcript(self.grader.prompts[-1].messages)), ("reply", reply)):
            is_cut = verbosity < 2 and len(text) > _LONGEST_SHOWN
            shown = f"{text[:_LONGEST_SHOWN]}\n... (-vv shows all)" if is_cut else text
            lines += [f"{title}:", *(f"  | {line}".rstrip() for line in printable(shown).split("\n"))]
        return "\n".join(lines)

    def _with_usage(self, result: Result) -> Result:
        if not (completions := [completion for _, completion in self._answered]):
            return result
        sums: dict[str, Any] = dict(zip(SUMMED, map(total, zip(*map(_summed, completions), strict=True)), strict=True))
        return result.but(
            **sums,
            queue_s=total(each.queue_s for each in completions if each.queue_s),
            host=completions[-1].host,
            cost=total(cost_for(self._own.model, each) for each in completions),
            ttft_s=completions[0].ttft_s,
            served_model=completions[-1].served_model,
            was_unasked=all(each.episode and each.episode.was_unasked for each in completions),
            other_host=completions[-1].episode.other_host if completions[-1].episode else None,
            reused=all(each.reused for each in completions),
            steps=total(each.episode.model_calls if each.episode else None for each in completions),
            keys=tuple(stored_key(request, reply) for request, reply in self._answered),
        )
