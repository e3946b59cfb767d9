"""What a command does with the store: start a run, resume one, or score one's replies again."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError, suggest
from pytest_llmbench.records.codec import from_data
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.records.settings import Model, Settings

CASE_FILTERS = ("keyword", "markexpr", "deselect", "llm_case", "llm_category", "llm_subcategory", "llm_scenario")
CHOOSE_CASES = (*CASE_FILTERS, "ignore", "ignore_glob", "llm_catalog", "llm_skill")
_CHOOSE_TRIALS = ("models", "prompts", "repeat", "variants", "temperatures", "sweep", "harness", "control")
# What to write is decided afresh each time. A resume has the budget from the run's settings.
_NOT_KEPT = ("resume", "rescore", "list", "selfcheck", "budget", "markdown", "json", "csv", "html", "executive_summary")


class Mode(Enum):
    NEW = auto()
    RESUME = auto()  # under the same id, asking only for what is missing
    RESCORE = auto()  # a run of its own, on the earlier one's replies


@dataclass(frozen=True)
class Origin:
    """`run` is the one that is resumed or scored again. A re-score of a whole run keeps to its `cases`."""

    mode: Mode = Mode.NEW
    run: RunRecord | None = None
    cases: Mapping[str, Result] | None = None

    @classmethod
    def open(cls, resume: str | None, rescore: str | None, store_folder: Path) -> Origin:
        if (name := rescore if resume is None else resume) is None:
            return cls()
        with closing(Store(store_folder, create=False)) as store:
            run = store.find(name)
            if resume is not None:
                return cls(Mode.RESUME, run)
            if run.dropped:
                raise UserError(
                    f"run {run.id} is a race, and other scores might have dropped other models; --llm-resume={run.id} "
                    "races again with today's checks, and asks only for the replies that it then lacks"
                )
            results = store.results(run.id)
        cases = {each.case: each for each in results} if len(results) >= run.planned > 0 else None
        return cls(Mode.RESCORE, run, cases)

    @property
    def resumed(self) -> RunRecord | None:
        return self.run if self.mode is Mode.RESUME else None

    @property
    def rescored(self) -> RunRecord | None:
        return self.run if self.mode is Mode.RESCORE else None

    def inherited_options(self, given: Mapping[str, Any], root: Path) -> dict[str, Any]:
        """The earlier run's options, where this command gives none. Its paths are kept from the project's folder."""
        options = dict(self.run.options) if self.run else {}
        if self.resumed and self.resumed.settings.get("budget") is not None:
            options["llm_budget"] = str(self.resumed.settings["budget"])
        for name in options.keys() & {"llm_config", "llm_baseline"}:
            if (root / options[name]).exists():
                options[name] = str(root / options[name])
        return {name: value for name, value in options.items() if not given.get(name)}

    def record(self, fresh: RunRecord) -> RunRecord:
        """This command's record, with what it takes over."""
        if (run := self.run) is None:
            return fresh
        record = replace(fresh, replies_of=run.replies_of, notes=run.notes, may_have_spent=run.may_have_spent)
        if self.resumed:
            started_at = fresh.started_at if run.is_draft else run.started_at
            return replace(record, id=run.id, name=run.name, started_at=started_at, command=run.command)
        return replace(record, stopped_early=run.stopped_early)


def rescore_settings(
    run: RunRecord, today: Settings, models: str | None, prompts: str | None, has_judge: bool
) -> Settings:
    """Replies are found by the requests that were sent then, so today's config only sets standards and a new judge."""
    stored = from_data(Settings, run.settings)
    chosen = stored.models
    for kind, given, names_of in (("model", models, _model_names), ("prompt", prompts, _prompt_names)):
        known = list(dict.fromkeys(name for model in stored.models for name in names_of(model)))
        names = [name.strip() for name in (given or "all").split(",")]
        if unknown := [name for name in names if name not in ("all", *known)]:
            raise UserError(f"run {run.id} has no {kind} {unknown[0]!r}{suggest(unknown[0], known)}")
        chosen = tuple(model for model in chosen if "all" in names or not set(names).isdisjoint(names_of(model)))
    of_today = {name: getattr(today, name) for name in ("standards", "limits", "slices", "read_back")}
    return replace(
        today if has_judge else replace(stored, **of_today, budget=None),
        models=chosen,
        **{name: getattr(stored, name) for name in ("repeats", "seed", "variants", "difficulty", "is_sweep")},
    )


def _model_names(model: Model) -> list[str]:
    return [model.name, model.own_name]


def _prompt_names(model: Model) -> list[str]:
    return [model.prompt.name] if model.prompt else []


def kept_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that a resume or a re-score takes over."""
    return {
        name: value
        for name, value in given.items()
        if value and (name in CHOOSE_CASES or (name.startswith("llm_") and name[4:] not in _NOT_KEPT))
    }


def choice_of_cases(options: Mapping[str, Any], paths: Sequence[str]) -> str:
    """Equal for two commands that ask for the same cases."""
    return json.dumps([sorted(paths), {name: options[name] for name in CHOOSE_CASES if options.get(name)}])


def selects_the_same(run: RunRecord, earlier: RunRecord) -> bool:
    same_trials = all(run.options.get(f"llm_{name}") == earlier.options.get(f"llm_{name}") for name in _CHOOSE_TRIALS)
    same_cases = choice_of_cases(run.options, run.paths) == choice_of_cases(earlier.options, earlier.paths)
    return same_trials and same_cases and not run.partial


def joined(run: RunRecord, earlier: RunRecord, planned: int) -> RunRecord:
    """The record of a run that holds more than this resume selects: its own selection, and the models of both."""
    models = {model["name"]: model for each in (earlier, run) for model in each.settings["models"]}
    return replace(
        earlier,
        settings=earlier.settings | {"models": list(models.values()), "budget": run.settings["budget"]},
        options={name: value for name, value in earlier.options.items() if name != "llm_prompts"}
        | ({} if "llm_skill" in earlier.options else {"llm_models": ",".join(models)}),
        planned=planned,
        spent=run.spent,
        latest_notes=run.latest_notes,
        complete=False,
        stopped_early=None,
        selection=earlier.selection and earlier.selection | ({"given": ""} if planned > earlier.planned else {}),
        was_widened=earlier.was_widened or planned > earlier.planned,
    )
