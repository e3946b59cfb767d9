"""The skill bench as pytest items: one for each run of an agent."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_llmbench.cases.case import Case
from pytest_llmbench.display import printable
from pytest_llmbench.engine.plan import TrialCase
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.plugin.items import CaseItem
from pytest_llmbench.plugin.setup import Setup, setup_of
from pytest_llmbench.project import STORE
from pytest_llmbench.records.codec import from_data
from pytest_llmbench.records.prompt import build_prompt
from pytest_llmbench.records.settings import Settings
from pytest_llmbench.skills.bench import Bench, chosen_scenarios, every_scenario, load_bench, project_root
from pytest_llmbench.skills.scenarios import Scenario

_FOR_MODELS_ONLY = "catalog budget judge sweep temperatures stop_early race variants concurrency prompts by".split()
_IDENTICAL = (
    "WARNING: the skill is identical to that on the main branch, so old against new can only show noise. "
    "To pay for one of them, stop with Ctrl-C and add -k new."
)


def with_bench(config: pytest.Config, setup: Setup, options: Mapping[str, Node]) -> Setup:
    if "skill" not in options:
        is_whole_project = config.args_source is not pytest.Config.ArgsSource.ARGS and "catalog" not in options
        return replace(setup, bench=Bench(every_scenario(config.rootpath) if is_whole_project else []))
    if unfit := [name for name in _FOR_MODELS_ONLY if name in options]:
        hint = "; agents run side by side with -n" * (unfit[0] == "concurrency")
        raise UserError(f"--llm-skill cannot be used with --llm-{unfit[0].replace('_', '-')}{hint}")
    root, rescored = project_root(config.invocation_params.dir), setup.origin.rescored
    if "selfcheck" in options or rescored:
        settings = from_data(Settings, rescored.settings) if rescored else Settings()
        return replace(setup, bench=Bench(chosen_scenarios(root, options)), settings=settings)
    resumed = setup.origin.resumed
    columns = from_data(Settings, resumed.settings).models if resumed and "llm_skill" in resumed.options else ()
    bench, settings = load_bench(root, options, columns)
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and bench.versions.get("old") == bench.versions["new"]:
        reporter.write_line(_IDENTICAL, yellow=True)
    hidden = [*bench.hidden, str(root / STORE), str(setup.project.store)]
    return replace(setup, bench=replace(bench, hidden=hidden), settings=replace(settings, reuses="reuse" in options))


class Scenarios(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        setup = setup_of(self.config)
        assert setup.bench is not None
        # Old and new take turns, so that a service's bad hour hits both.
        for param in sorted(setup.params, key=lambda param: param.repeat):
            for scenario in setup.bench.scenarios:
                label = f"{param.model.name.replace(' ', '-')}-r{param.repeat}" if param.model else param.label
                name, path = printable(f"{scenario.name}[{label}]"), Path(scenario.where.rpartition(":")[0]).absolute()
                case = _case(scenario, is_one_skill=self.config.option.llm_skill is not None)
                trial = TrialCase(case, param, setup.rootdir, scenario=scenario)
                yield CaseItem.from_parent(
                    self, name=name, nodeid=f"evals/{scenario.skill}::{name}", path=path, trial=trial
                )


def _case(scenario: Scenario, is_one_skill: bool) -> Case:
    return Case(
        scenario.name if is_one_skill else f"{scenario.skill}/{scenario.name}",
        "skills",
        scenario.skill,
        build_prompt(scenario.task),
        scenario.where,
        lambda: json.dumps([scenario.files_hash, scenario.defects, scenario.elements, scenario.verify], default=vars),
        tags=(scenario.kind,),
        title=scenario.tier,
        description=scenario.task,
    )
