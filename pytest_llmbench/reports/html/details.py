"""All that is shown of a case when it is opened, in words that are ready to read."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_llmbench.display import plural, printable
from pytest_llmbench.engine.old_trials import OldTrial
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.episode import Step
from pytest_llmbench.records.prompt import Prompt, transcript
from pytest_llmbench.records.result import Result, by_model
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.reports import figures, skills
from pytest_llmbench.reports.report import judge_text
from pytest_llmbench.scoring.reply import Reply
from pytest_llmbench.scoring.trajectory import as_call, trajectory

LONGEST_TEXT = 100_000
_IMAGE_TO_TEXT = 100
_MODES = {
    "normal": "the checks and the judge together",
    "validator_fallback": "the checks alone, with no verdict of a judge",
    "validator_conflict_adjusted": "raised to the floor, since the checks pass what the judge does not",
}
_READINGS = {"asked": "read back by a model", "guessed": "guessed among several"}


@dataclass
class Details:
    """Each text is cut to `limit` characters. `old` has the baseline's trials, by case."""

    store: Store
    run: RunRecord
    old: dict[str, list[OldTrial]] = field(default_factory=dict)
    limit: int = LONGEST_TEXT

    def of(self, results: Sequence[Result]) -> dict[str, Any]:
        """Trials name their prompt by its place among the case's."""
        differs = {model["name"] for model in self.run.settings["models"] if model["system"] or model.get("prompt")}
        prompts: dict[object, tuple[int, dict[str, Any]]] = {}
        trials = []
        for model, own in by_model(results).items():
            for result in own:
                trials.append(trial := self._stored_trial(result) | {"model": model, "which": _which(result, own)})
                asked = result.keys[-1:] if len(result.keys) > 1 or model in differs else result.variant
                if result.keys and asked not in prompts:
                    prompts[asked] = len(prompts), self._prompt(self.store.prompt(self.run.replies_of, result.keys[-1]))
                trial["prompt"] = prompts[asked][0] if result.keys else None
        old = self.old.get(results[0].case, [])
        before = [
            self._trial(each.result, each.reply, ())
            | {"model": each.model, "which": _which(each.result, [o.result for o in old if o.model == each.model])}
            for each in old
        ]
        return {"prompts": [prompt for _, prompt in prompts.values()], "trials": trials, "before": before}

    def _prompt(self, prompt: Prompt) -> dict[str, Any]:
        # Only those that are in the request itself, so that opening a report fetches nothing.
        images = [
            url for url in prompt.images if url.startswith("data:image/") and len(url) < self.limit * _IMAGE_TO_TEXT
        ]
        tools = "\n".join(json.dumps(tool["function"], ensure_ascii=False) for tool in prompt.tools)
        left_out = len(prompt.images) - len(images)
        note = f"{plural(left_out, 'image')} left out: too large, or at another address." * bool(left_out)
        return _filled(text=self._cut(transcript(prompt.messages)), images=images, tools=self._cut(tools), note=note)

    def _stored_trial(self, result: Result) -> dict[str, Any]:
        replies_of = self.run.replies_of
        turns = [self.store.completion(replies_of, key) for key in result.keys]
        steps: Sequence[Step] = ()
        if len(turns) > 1 and any(turn.tool_calls or turn.episode for turn in turns):
            steps = trajectory([(self.store.prompt(replies_of, k), t) for k, t in zip(result.keys, turns, strict=True)])
        trial = self._trial(result, turns[-1] if turns else None, steps)
        if result.judge and result.judge["keys"]:
            asked = self.store.prompt(replies_of, result.judge["keys"][-1])
            trial["texts"]["The rubric, as the judge got it"] = self._cut(transcript(asked.messages))
            trial["texts"]["The judge's reply"] = self._cut(judge_text(result, self.run, self.store) or "")
        return trial | {"id": result.id[2:]}

    def _trial(self, result: Result, last: Completion | None, steps: Sequence[Step]) -> dict[str, Any]:
        reply, episode = Reply(last or ""), last and last.episode
        texts = {"Reply": reply.text if episode else reply.with_calls, "Reasoning": reply.reasoning}
        texts["What the checks found in it"] = "" if episode else result.extracted or ""
        if episode:
            state = "" if episode.state is None else json.dumps(episode.state, ensure_ascii=False, indent=1)
            texts |= {"Final state": state, "Printed": episode.log}
        if work := reply.completion.work:
            texts |= {"Diff": work["diff"], "Transcript": work["stdout"], "Errors": work["stderr"]}
        lists = {
            "Defects": [(kind, label) for kind in ("found", "missed", "extras") for label in _of_skill(result, kind)],
            "Checks": list(_checks(result)),
            "Judge": list(_judged(result)),
            "Documents": [(document.id, document.text) for document in reply.documents],
            "Metrics": [(_words(name), _value(metric["value"])) for name, metric in (result.metrics or {}).items()],
        }
        return {"status": "error" if result.judge_error else result.status, "verdict": _verdict(result)} | _filled(
            detail=self._cut(skills.outcome(result) if result.skill else result.detail),
            facts=list(_facts(result)),
            texts={title: self._cut(text) for title, text in texts.items() if text},
            lists={title: [list(map(self._cut, pair)) for pair in pairs] for title, pairs in lists.items() if pairs},
            steps=[
                self._step(step, place in result.steps_at_fault)
                for place, step in enumerate(steps or (episode.steps if episode else ()))
            ],
            can_be_marked=bool(result.keys and result.score is not None and not result.skill),
        )

    def _step(self, step: Step, is_at_fault: bool) -> dict[str, Any]:
        call = f"{step.name}({as_call(step).arguments})" if step.name else ""
        texts = {"user": step.user, "text": step.text, "call": call, "result": step.result}
        remarks = {"broke a check": is_at_fault, "turned down": not step.ran, "failed": step.is_error}
        return _filled(
            number=step.number,
            **{name: self._cut(text or "") for name, text in texts.items()},
            remarks=[remark for remark, holds in remarks.items() if holds],
            is_at_fault=is_at_fault,
        )

    def _cut(self, text: str) -> str:
        if len(text) > self.limit:
            text = f"{text[: self.limit // 2]}\n[cut here; llmbench show has all of it]\n{text[-self.limit // 2 :]}"
        return printable(re.sub("\r\n?", "\n", text) if "\r" in text else text)


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value or name == "texts"}


def _of_skill(result: Result, kind: str) -> list[str]:
    return dict[str, Any](result.skill or {}).get(kind) or []


def _which(result: Result, among: Sequence[Result]) -> str:
    """What sets it apart from the model's other trials of the case."""
    names = [name for name in ("temperature", "variant", "repeat") if len({getattr(r, name) for r in among}) > 1]
    numbered = {"repeat": f"run {result.repeat + 1}"} if result.skill else {}
    return " · ".join(numbered.get(name) or f"{name} {getattr(result, name):g}" for name in names)


def _verdict(result: Result) -> str:
    if result.score is None:
        return result.status
    if result.judge_error:
        return f"judge error; the checks alone score {figures.score(result.score)}"
    return f"{result.status}, score {figures.score(result.score)}"


def _facts(result: Result) -> Iterator[str]:
    if result.mark:
        yield printable(f"marked as a {result.marked}" + f": {result.mark['why']}" * bool(result.mark["why"]))
    if result.unclear or result.reading == "asked":
        yield "unclear: " * result.unclear + f"its answer was {_READINGS[result.reading or 'guessed']}"
    yield from ["reused from an earlier run"] * result.reused
    yield from [plural(result.tokens, "token")] if result.tokens else []
    yield from [figures.seconds(result.latency_s)] if result.latency_s else []
    yield from [figures.dollars(result.cost)] if result.cost else []


def _checks(result: Result) -> Iterator[tuple[str, str]]:
    yield from ((name, figures.score(score)) for name, score in (result.named_checks or {}).items())
    for check in result.checks:
        yield figures.score(check["score"]) + f", weight {check['weight']:g}" * (check["weight"] != 1), check["detail"]
    for text, ruling in ((result.criteria and result.criteria["verdict"]) or {}).items():
        yield "met" if ruling["passed"] else "not met", f"{text}: {ruling['reason']}"


def _judged(result: Result) -> Iterator[tuple[str, str]]:
    if (judge := result.judge) is None:
        return
    yield "judge", judge["model"]
    yield from [("error", judge["error"])] if judge["error"] else []
    yield from ((_words(name), _value(value)) for name, value in (judge["verdict"] or {}).items())
    yield "the checks' own score", figures.score(result.deterministic_score)
    mode = result.final_score_mode or ""
    yield "final score", f"{figures.score(result.final_score)}: {_MODES.get(mode, _words(mode))}"
    yield from [("cost", figures.dollars(judge["cost"]))] if judge["cost"] else []


def _words(name: str) -> str:
    return name.replace("_", " ")


def _value(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "unknown", True: "yes", False: "no"}[value]
    return f"{round(value, 3):g}" if isinstance(value, float) else str(value)


def searchable(details: dict[str, Any]) -> str:
    """Its prompts and replies, or else what went wrong, as report.js joins them."""
    replies = (trial["texts"].get("Reply") or trial.get("detail", "") for trial in details["trials"])
    return "\n".join([*(each.get("text", "") for each in details["prompts"]), *replies]).lower()
