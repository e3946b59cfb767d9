"""A new run is a stored draft, until it is started."""

import shlex
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from pytest_llmbench.dashboard.cases import Described
from pytest_llmbench.engine.modes import CHOOSE_CASES
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.run import RunRecord, new_run_id

_AS_OPTIONS = ("sweep", "judge", "repeat", "prompts", "reuse", "race", "baseline", "executive_summary")


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(default="", max_length=200)
    models: list[str]
    cases: list[str] | None = Field(default=None, description="Ids. By default, all of the project's own cases.")
    sweep: bool = False
    judge: str | None = None
    repeat: int | None = Field(default=None, ge=1, le=1000)
    budget: float | None = Field(default=None, gt=0, description="USD")
    prompts: str | None = Field(default=None, description="Of the config, with commas")
    reuse: bool = False
    race: bool = False
    baseline: str | None = Field(default=None, description="The id of a run")
    executive_summary: bool = False
    like: str | None = Field(default=None, description="A run whose other options are taken over. A draft is replaced.")


def create(store: Store, given: NewRun, known: Mapping[str, Described]) -> str:
    names = [name for name, case in known.items() if case["file"]] if given.cases is None else given.cases
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"there is no case {unknown[0]!r}")
    if broken := [known[name]["problem"] for name in names if known[name].get("problem")]:
        raise UserError(broken[0])
    if not given.models or not all(model.strip() and "," not in model for model in given.models):
        raise UserError("choose at least one model; a name holds no comma")
    if not (cases := [known[name] for name in dict.fromkeys(names)]):
        raise UserError("choose at least one case")
    like = store.find(given.like) if given.like else None
    chosen = (other_options(like) if like else {}) | {
        "llm_models": ",".join(dict.fromkeys(model.strip() for model in given.models)),
        "llm_catalog": any(case["file"] is None for case in cases),
        **{f"llm_{name}": getattr(given, name) for name in _AS_OPTIONS if getattr(given, name)},
        "llm_case": ",".join(case["id"] for case in cases),
    }
    options = {name: value if value is True else str(value) for name, value in chosen.items() if value}
    paths = sorted({case["file"] for case in cases if case["file"]})
    store.save_run(
        RunRecord(
            run_id := new_run_id(),
            datetime.now(UTC).isoformat(timespec="seconds"),
            shlex.join(["pytest", *paths, *as_flags(options | {"llm_budget": given.budget})]),
            run_id,
            settings={"models": [], "budget": given.budget},
            options=options,
            paths=paths,
            name=given.name.strip(),
            is_draft=True,
        )
    )
    if like and like.is_draft and not store.is_running(like.id):
        store.delete([like.id])
    return run_id


def other_options(run: RunRecord) -> dict[str, Any]:
    """Those that the form has no field for."""
    in_the_form = {*CHOOSE_CASES, "llm_models", *(f"llm_{name}" for name in _AS_OPTIONS)}
    return {name: value for name, value in run.options.items() if name not in in_the_form}


def as_flags(options: Mapping[str, Any]) -> list[str]:
    return [
        f"--{name.replace('_', '-')}" + f"={value}" * (value is not True) for name, value in options.items() if value
    ]


def form_like(store: Store, run: RunRecord) -> NewRun:
    """A draft as it is. A run is repeated on its stored replies, as far as they go."""
    if run.is_draft:
        models, cases = (run.options[name].split(",") for name in ("llm_models", "llm_case"))
    else:
        results = store.results(run.id)
        ids = [*(result.case for result in results), *(trial[0] for trial in store.unrun(run, results))]
        models, cases = run.model_names, [*{*ids, *(each.partition("[")[0] for each in ids)}]
    options = {name: run.options[f"llm_{name}"] for name in _AS_OPTIONS if f"llm_{name}" in run.options}
    options |= {} if run.is_draft else {"prompts": None, "reuse": True}  # its columns name their prompts
    return NewRun.model_construct(
        name=run.name, models=models, cases=cases, budget=run.settings.get("budget"), like=run.id, **options
    )
