"""Leading a run: its conversations go out through the dispatcher, and its results come in."""

import contextlib
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from subprocess import Popen
from typing import Any, Protocol

from pytest_llmbench.analysis.race import Race
from pytest_llmbench.analysis.selection import Extent
from pytest_llmbench.analysis.stopping import Watcher
from pytest_llmbench.analysis.summary import Question, Summary, summarise
from pytest_llmbench.config.keys import Keys
from pytest_llmbench.display import plural
from pytest_llmbench.engine.conversations import AgentRun, Context, Conversation, Outcome, SinglePrompt, carry_on
from pytest_llmbench.engine.cost import price_notes
from pytest_llmbench.engine.dispatcher.client import DispatcherClient
from pytest_llmbench.engine.dispatcher.messages import Start
from pytest_llmbench.engine.dispatcher.window import Window
from pytest_llmbench.engine.modes import Origin
from pytest_llmbench.engine.old_trials import keep_old_trials, old_trials
from pytest_llmbench.engine.plan import Plan, column_demand
from pytest_llmbench.engine.rehearsal import Rehearsal
from pytest_llmbench.engine.run_results import RunResults
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.project import Project
from pytest_llmbench.records.codec import from_data, to_data
from pytest_llmbench.records.completion import Completion, NoReply, Reason, Response
from pytest_llmbench.records.request import Request
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.run import RunRecord, git_commit
from pytest_llmbench.records.settings import Settings


class Link(Protocol):
    """What the process that has the cases needs: the engine itself, or a worker's channel to it."""

    def plan(self, plan: Plan) -> None: ...
    def send_ahead(self, conversations: Sequence[Conversation[Any]]) -> None: ...
    def rehearse(self, rehearsal: Rehearsal) -> None: ...
    def wait_for(self, conversation: Conversation[Outcome]) -> Outcome | NoReply: ...
    def save(self, request: Request, completion: Completion) -> None: ...


class Engine:
    """A run that `may_stop` before its end has few requests ahead. Without a `dispatcher` nobody is asked."""

    def __init__(
        self,
        project: Project,
        origin: Origin,
        record: RunRecord,
        question: Question,
        keys: Keys,
        dispatcher: Popen[bytes] | None,
        may_stop: bool = False,
        import_paths: Sequence[str] = (),
    ) -> None:
        self._project, self._origin, self._question, self._keys = project, origin, question, keys
        self.settings = settings = from_data(Settings, record.settings)
        self.store = Store(project.store)
        record = origin.record(record)
        self.results = RunResults(self.store, replace(record, spent=self.store.spent(record.id)), origin.resumed)
        if origin.resumed or (origin.rescored and dispatcher):
            self.store.claim(record.replies_of)
        self._window = Window(settings.concurrency) if may_stop or question.watched else None
        self.client = DispatcherClient(self.store, record.replies_of, dispatcher, self._window)
        asked = replace(settings, models=()) if origin.rescored else settings
        self.client.start(Start(asked, keys, project.store, record.replies_of, (str(project.root), *import_paths)))
        self._context = Context(settings.judges, self.client.stored_before, self.client.may_send)
        self._planning = threading.Lock()
        self._watcher: Watcher | Race | None = None
        self._rehearsed: set[tuple[bytes, str, float | None, int]] = set()
        self._is_settled = False

    def plan(self, plan: Plan) -> None:
        """Every worker sends the same plan, before any request. Only the first counts."""
        with self._planning, self.client.fatal_on_error():
            if self.results.planned or self.client.fatal:
                return
            demands = [column_demand(judge) for judge in self.settings.judges if judge.application]
            if not self._origin.rescored:
                demands += plan.demands
            elif plan.demands:
                self.client.latest_notes.append(
                    "a re-score runs no application or world, and scores what they did then"
                )
            self.client.prepare(demands)
            trials, run = list(plan.trials.values()), self.results.run
            rubrics = {trial.case for trial in trials if trial.has_rubric and not trial.task_type}
            if rubrics and not self.settings.judges:
                self.client.notes.append(
                    f"no judge is set, so the rubric of {plural(len(rubrics), 'case')} is not scored"
                )
            self.client.notes += price_notes(self.settings)
            self.results.open(plan, git_commit(self._project.root))
            if self._question.watched and not self._origin.rescored and not self.results.has_other_trials:
                self._watcher = (
                    Race(trials) if self._question.is_race else Watcher(trials, self._question, plan.selection)
                )
            if self._origin.run is None:
                self.store.claim(run.id)

    def send_ahead(self, conversations: Sequence[Conversation[Any]]) -> None:
        self.client.look_ahead(each.request for each in conversations)
        for each in conversations:
            if not isinstance(each, SinglePrompt):
                steps = each.steps(self._context)
                self.client.watch(
                    next(steps), partial(carry_on, steps, ask=self.client.call_back, deliver=lambda _: None)
                )

    def rehearse(self, rehearsal: Rehearsal) -> None:
        def ask(requests: Sequence[Request]) -> list[Response]:
            self.client.look_ahead(requests)
            return [_waited(partial(self.client.watch, request)) for request in requests]

        def run() -> None:
            with contextlib.suppress(Exception):  # each trial then asks for itself
                replace(rehearsal, scripts=list(fresh.values())).run(ask)

        with self._planning:  # every worker offers the same scripts
            fresh = {(s.body, s.model.name, s.model.temperature, s.repeat): s for s in rehearsal.scripts}
            fresh = {key: script for key, script in fresh.items() if key not in self._rehearsed}
            self._rehearsed.update(fresh)
        if fresh and self._window is None and not self._origin.rescored:
            threading.Thread(target=run, name="llmbench-rehearsal", daemon=True).start()

    def start(self, conversation: Conversation[Outcome], deliver: Callable[[Outcome | NoReply], None]) -> None:
        if isinstance(conversation, AgentRun) and self.settings.reuses and not self._origin.rescored:
            self.client.reuse(conversation.request)
        carry_on(conversation.steps(self._context), None, self.client.call_back, deliver)

    def wait_for(self, conversation: Conversation[Outcome]) -> Outcome | NoReply:
        outcome: Outcome | NoReply = _waited(partial(self.start, conversation))
        return outcome

    def save(self, request: Request, completion: Completion) -> None:
        self.client.save(request, completion)

    def add(self, result: Result) -> None:
        if self._is_settled or result.model in self.results.run.dropped:
            return
        # A user's own check may raise with a key in its message.
        if self._keys.secrets and (detail := self._keys.redact(result.detail)) != result.detail:
            result = result.but(detail=detail)
        with self.client.fatal_on_error():
            self.results.add(result)
        if self._watcher is None:
            return
        self._is_settled = self._watcher.add(result)
        if isinstance(self._watcher, Race) and len(self._watcher.last_places) > len(self.results.run.dropped):
            self._drop(self._watcher.last_places)
        if self._is_settled:
            self.client.halt("not needed: the run stopped early", Reason.NOT_NEEDED)
            counted = self._watcher.counted
            self.results.keep_only(lambda case, *_: case in counted)
            self.results.run = replace(self.results.run, stopped_early=self._savings())

    def _drop(self, last_places: Mapping[str, int]) -> None:
        self.client.drop(last_places, NoReply("not needed: the model was dropped from the race", Reason.NOT_NEEDED))
        late = {
            each.id for each in self.results.planned.values() if each.position > last_places.get(each.model, math.inf)
        }
        self.results.keep_only(lambda *trial: trial not in late)
        self.results.run = replace(self.results.run, dropped=list(last_places))
        self.results.run = replace(self.results.run, stopped_early=self._savings())

    def _savings(self) -> str:
        assert self._watcher is not None
        planned = self.results.planned.values()
        unsent = max(len(planned) - max(self.client.sent, self.results.run.planned), 0)
        saved = f"saved {plural(unsent, 'request')} of {len(planned):,} ({unsent / len(planned):.0%})"
        if self._question.is_race:
            return f"The race dropped {plural(len(self.results.run.dropped), 'model')}, which {saved}."
        cases = len({trial.case for trial in planned})
        return f"Stopped early: settled after {len(self._watcher.counted):,} of {cases:,} cases, which {saved}."

    def summary(self) -> Summary:
        run = self.results.run
        extent = Extent(self.results.unrun(), bool(run.stopped_early), self.results.selection, run.dropped)
        return summarise(self.results.results(), self._question, extent)

    def concluded(self) -> tuple[RunRecord, Summary]:
        """The record to store, once the client is closed."""
        summary, run, client = self.summary(), self.results.run, self.client
        is_idle = not any(r.has_rubric or r.criteria or r.read_back or r.is_missing for r in summary.results)
        if self.settings.judges and "llm_judge" in run.options and is_idle:
            client.notes.append("the judge rated no case, since none has a type, a rubric or a criterion")
        return replace(
            run,
            complete=summary.is_complete and not run.partial,
            spent=run.spent if client.spent is None else (run.spent or 0) + client.spent,
            may_have_spent=client.may_have_spent or run.may_have_spent,
            notes=list(dict.fromkeys([*run.notes, *client.notes])),
            latest_notes=[*run.latest_notes, *client.latest_notes],
            gate=to_data(summary.gate),
            drift=to_data(summary.drift),
            figures=summary.headline_figures,
            stopped_early=self._savings() if run.dropped and self._watcher else run.stopped_early,
            reuse=self.store.reuse_in(run.replies_of) if self.settings.reuses else None,
        ), summary

    def keep_the_baselines_side(self, summary: Summary) -> None:
        if summary.drift:
            run = self.results.run
            trials = old_trials(summary.drift, run.options["llm_baseline"], self.store, self._project.root)
            keep_old_trials(self.store, run.id, trials)

    def close(self) -> None:
        self.client.close()
        self.store.close()


def _waited(start: Callable[[Callable[[Any], None]], None]) -> Any:
    outcomes: SimpleQueue[Any] = SimpleQueue()
    start(outcomes.put)
    return outcomes.get()
