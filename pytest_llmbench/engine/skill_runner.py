"""A skill's trial. Its reply comes from a coding agent on this host, and its checks are the scenario's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from pytest_llmbench.cases.selfcheck import Body
from pytest_llmbench.engine.baseline_replies import Today, baseline_scores
from pytest_llmbench.engine.conversations import AgentRun
from pytest_llmbench.engine.trial_runner import TrialRunner
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.completion import Completion, NoReply, Response
from pytest_llmbench.records.request import build_request
from pytest_llmbench.records.result import Result, hits_text
from pytest_llmbench.sandbox.job import SandboxError
from pytest_llmbench.scoring import status
from pytest_llmbench.skills.agent import changes_of, run_agent
from pytest_llmbench.skills.bench import Bench, as_asked
from pytest_llmbench.skills.scenarios import Scenario
from pytest_llmbench.skills.scoring import tally


class SkillRunner(TrialRunner):
    def __init__(self, bench: Bench, scenario: Scenario, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._bench, self._scenario = bench, scenario

    def begin(self) -> None:
        """The agent runs in `finish`, so that its time is the test's own."""

    def finish(self, error: BaseException | None, body: Callable[[], Body | None]) -> Result:
        scenario = self._scenario
        try:
            if isinstance(response := self._transcript(), NoReply):
                return self.unscored(response)
            assert response.work is not None
            if response.work["error"]:
                return self.unscored(NoReply(response.work["error"]))
            counted = tally(scenario, response.content, changes_of(response.work))
        except (UserError, SandboxError, OSError) as failure:
            return self.unscored(NoReply(str(failure)))
        score = scenario.score_for(self._own.model, counted.hits, counted.extras, response.work["loaded"])
        why = counted.note or (f"missed {', '.join(map(repr, score['missed']))}" if score["missed"] else "")
        result = self._with_usage(status.scored(self.trial.but(skill=score), fmean(counted.hits)))
        result = result.but(detail=f"{hits_text([result])}; {why}".removesuffix("; "))
        if not self._pairing or scenario.kind != "report":  # the other kinds need more than the reply
            return result
        return result.but(baseline_scores=baseline_scores(self._pairing, Today(result), self._score_again))

    def _score_again(self, old: Result, turns: Sequence[Completion]) -> float | None:
        return None if old.status == "error" else fmean(tally(self._scenario, turns[-1].content, {}).hits)

    def _transcript(self) -> Response:
        """From the store if it has this very run, and otherwise from the agent. A re-score has no harness."""
        model, own = as_asked(self._own.model), self._own
        asked = replace(model, params={**model.params, "fixture": self._scenario.files_hash})
        request = build_request(asked, own.case.prompt, own.param.repeat)
        if isinstance(found := self._link.wait_for(AgentRun(request)), NoReply):
            return self._took(request, found)
        last, stored, failed = found
        is_final = stored.ends_the_run if isinstance(stored, NoReply) else last.key == request.key
        if is_final or not self._bench.harnesses:
            return self._took(last, stored)
        harness, skill = self._bench.harnesses[model.provider.name], self._bench.versions[model.params["version"]]
        timeout = self._settings.request_timeout
        completion = run_agent(self._scenario, harness, model.id, skill, timeout, self._bench.hidden)
        request = failed if completion.work and completion.work["error"] else request
        self._link.save(request, completion)
        return self._took(request, completion)
