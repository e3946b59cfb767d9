"""What pytest's command line means for a run: its setup, and its record."""

import os
import shlex
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest

from pytest_llmbench.analysis.baseline import Baseline
from pytest_llmbench.analysis.selection import CATALOG, Selection
from pytest_llmbench.analysis.summary import Question
from pytest_llmbench.cases.catalog import catalog_version
from pytest_llmbench.config.keys import Keys, known_keys
from pytest_llmbench.config.load import load_settings
from pytest_llmbench.engine.earlier import last_baseline, read_earlier
from pytest_llmbench.engine.marks import Marks
from pytest_llmbench.engine.modes import CASE_FILTERS, Origin, choice_of_cases, kept_options, rescore_settings
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.plugin.options import DESTINATIONS, is_dry, judges_examples, wants_scores, will_send
from pytest_llmbench.plugin.setup import Activity, Setup
from pytest_llmbench.project import find_project
from pytest_llmbench.records.codec import to_data
from pytest_llmbench.records.run import RunRecord, new_run_id
from pytest_llmbench.records.settings import LOGGED

_EXCLUSIVE = {
    "resume": ["rescore"],
    "race": ["stop_early"],
    "rescore": ["sweep", "temperatures"],
    "selfcheck": ["resume", "rescore", "min_score", "baseline"],
}
_MAY_STOP = {"stop_early", "race"}
_SOURCE = pytest.Config.ArgsSource


def read_command(config: pytest.Config) -> tuple[Setup, Keys]:
    given, here = vars(config.option), config.invocation_params.dir
    for first, others in _EXCLUSIVE.items():
        for second in others:
            if given[f"llm_{first}"] is not None and given[f"llm_{second}"] is not None:
                raise UserError(f"--llm-{first} cannot be used with --llm-{second.replace('_', '-')}")
    project = find_project(here, config.rootpath)
    origin = Origin.open(given["llm_resume"], given["llm_rescore"], project.store)
    inherited = origin.inherited_options(given, project.root)
    given = given | inherited
    nodes = {
        name.removeprefix("llm_"): Node(str(value), "--" + name.replace("_", "-"), 0, quoted=True)
        for name in DESTINATIONS
        if (value := given[name]) is not None
    }
    is_implied = wants_scores(config) and nodes.keys().isdisjoint(["models", "skill", "selfcheck", "list"])
    nodes |= {"models": Node(LOGGED.name, "--llm-models", 0)} if is_implied else {}
    paths = origin.run.paths if origin.run else [] if "catalog" in nodes else None
    paths = [] if "skill" in nodes else None if config.args_source is _SOURCE.ARGS else paths
    setup = Setup(
        _activity(nodes, is_dry(config)),
        origin=origin,
        inherited=inherited,
        paths=paths,
        project=project,
        has_no_models=is_implied,
        marks=Marks.of(project.root),
    )
    setup, keys = _with_settings(config, replace(setup, rootdir=_from_project(config, setup, config.rootpath)), nodes)
    if "executive_summary" in nodes and (not setup.settings.judges or nodes.keys() & _MAY_STOP):
        raise UserError(
            "--llm-executive-summary needs --llm-judge, and cannot be used with --llm-stop-early or --llm-race"
        )
    setup = replace(setup, selection=_selection(config, setup, given))
    question = _question(config, setup, nodes)
    files = {result.file for result in question.baseline.results} if question.baseline else set()
    lost = sorted(file for file in files - {CATALOG} if file and not (project.root / file).exists())
    return replace(setup, question=question, selection=replace(setup.selection, lost_files=lost)), keys


def _activity(nodes: Mapping[str, Node], is_dry: bool) -> Activity:
    has_subject = "models" in nodes or "skill" in nodes
    if "selfcheck" in nodes:
        return Activity.SELFCHECK
    if "list" in nodes or (has_subject and is_dry):
        return Activity.DRY
    return Activity.SCORE if has_subject else Activity.IDLE


def _with_settings(config: pytest.Config, setup: Setup, nodes: Mapping[str, Node]) -> tuple[Setup, Keys]:
    if "skill" in nodes or ("selfcheck" in nodes and (config.rootpath / "evals").is_dir()):
        from pytest_llmbench.plugin.skills import with_bench

        setup = with_bench(config, setup, nodes)
    if "skill" in nodes:
        return setup, known_keys()
    if stray := nodes.keys() & {"harness", "scenario", "control"}:
        raise UserError(f"--llm-{stray.pop()} needs --llm-skill")
    path = setup.project.config
    if "config" in nodes:
        path = config.invocation_params.dir / Path(nodes["config"].name()).expanduser()
    if run := setup.origin.rescored:
        has_judge = config.option.llm_judge is not None
        asked = {
            name: node
            for name, node in nodes.items()
            if name not in ("models", "prompts") and (has_judge or name != "judge")
        }
        today, keys = load_settings(path, asked, will_send(config))
        return replace(
            setup, settings=rescore_settings(run, today, config.option.llm_models, config.option.llm_prompts, has_judge)
        ), keys
    # With no models there may be no case to run, and then the key of the config's judge is not missed.
    is_sure = not setup.has_no_models or not nodes.keys().isdisjoint(["judge", "budget"])
    settings, keys = load_settings(
        path, nodes, will_send=(setup.activity is Activity.SCORE and is_sure) or judges_examples(config)
    )
    return replace(setup, settings=settings), keys


def _selection(config: pytest.Config, setup: Setup, given: Mapping[str, Any]) -> Selection:
    """The part of it that is known before collection."""
    paths, is_default = ["."] if given["llm_skill"] else _paths(config, setup), config.args_source is _SOURCE.TESTPATHS
    ignored = [_from_project(config, setup, path) for path in [*(given["ignore"] or ()), *(given["ignore_glob"] or ())]]
    return Selection(
        paths=paths + [CATALOG] * bool(given["llm_catalog"]),
        ignored=ignored,
        has_own_paths=bool(ignored) or not (paths == ["."] or is_default),
        is_by_name=given["pyargs"] or given["llm_scenario"] is not None or any("::" in path for path in paths),
        given=choice_of_cases(given, ["."] if is_default and setup.paths is None else paths),
        has_filters=any(given[name] for name in CASE_FILTERS),
        difficulty=setup.settings.difficulty,
    )


def _question(config: pytest.Config, setup: Setup, nodes: Mapping[str, Node]) -> Question:
    settings = setup.settings
    plain = Question([model.name for model in settings.models], settings.margin, standards=settings.standards)
    if setup.activity in (Activity.SELFCHECK, Activity.IDLE) and not nodes.keys() & _MAY_STOP:
        return plain
    question = replace(
        plain,
        baseline=_baseline(config, setup, nodes["baseline"].name()) if "baseline" in nodes else None,
        min_score=nodes["min_score"].number(0, 1) if "min_score" in nodes else settings.limits.floors.get("score"),
        limits=settings.limits,
        watched=bool(nodes.keys() & _MAY_STOP),
        is_race="race" in nodes,
    )
    can_fail = replace(question, min_score=question.min_score or None).is_gated
    if question.is_race and (can_fail or len(question.models) < 2):
        raise UserError(
            "--llm-race chooses among two or more models, and a gate needs all their results; leave out "
            "--llm-baseline and a --llm-min-score above 0, and the config's gate with --llm-no-gate"
        )
    if question.watched and not question.is_gated and len(question.models) < 2:
        raise UserError("--llm-stop-early needs something to settle: two or more models, or a gate")
    return plain if _is_biased(config, setup) else question


def _baseline(config: pytest.Config, setup: Setup, reference: str) -> Baseline:
    itself = [setup.origin.resumed.id] if setup.origin.resumed else []
    if reference in itself:
        raise UserError(f"run {reference} cannot be its own baseline")
    if reference == "last":
        now = choice_of_cases({**vars(config.option), **setup.inherited}, _paths(config, setup))
        with closing(Store(setup.project.store, create=False)) as store:
            reference = last_baseline(store, lambda run: choice_of_cases(run.options, run.paths) == now, itself)
    return read_earlier(reference, setup.project.store, config.invocation_params.dir)


def _is_biased(config: pytest.Config, setup: Setup) -> bool:
    return bool(getattr(config.option, "lf", False) or (setup.origin.rescored and setup.origin.rescored.partial))


def _from_project(config: pytest.Config, setup: Setup, path: str | Path) -> str:
    return Path(os.path.relpath(config.invocation_params.dir / path, setup.project.root)).as_posix()


def _paths(config: pytest.Config, setup: Setup) -> list[str]:
    return [_from_project(config, setup, path) for path in config.args] if setup.paths is None else setup.paths


def new_record(config: pytest.Config, setup: Setup, keys: Keys) -> RunRecord:
    options = kept_options(vars(config.option)) | (
        {} if setup.bench else {"llm_models": ",".join(setup.question.models)}
    )
    if "llm_config" in options:
        options["llm_config"] = _from_project(config, setup, os.path.expanduser(options["llm_config"]))
    if baseline := setup.question.baseline:
        is_file = os.path.isfile(baseline.name)
        options["llm_baseline"] = _from_project(config, setup, baseline.name) if is_file else baseline.name
    return RunRecord(
        run_id := new_run_id(),
        datetime.now(UTC).isoformat(timespec="seconds"),
        keys.redact(shlex.join(["pytest", *map(str, config.invocation_params.args)])),
        replies_of=run_id,
        seed=setup.settings.seed,
        catalog_version=catalog_version(),
        settings=to_data(setup.settings),
        options=options,
        paths=_paths(config, setup),
        partial=_is_biased(config, setup),
    )


def resume_command(config: pytest.Config, run_id: str) -> str:
    """This command again, so that its reports, budget and workers carry over."""
    kept: list[str] = []
    arguments = map(str, config.invocation_params.args)
    for argument in arguments:
        if argument.partition("=")[0] not in ("--llm-resume", "--llm-rescore", "--llm-baseline"):
            kept.append(argument)
        elif "=" not in argument:
            next(arguments, None)
    return shlex.join(["pytest", *kept, f"--llm-resume={run_id}"])
