"""`--llm-list`."""

import contextlib
import json
from collections.abc import Generator, Iterator, Sequence

import pytest

from pytest_llmbench.cases.case import Case
from pytest_llmbench.cases.prompt_variants import in_template
from pytest_llmbench.cases.selfcheck import solved
from pytest_llmbench.display import plural, printable
from pytest_llmbench.engine.cost import USUAL_REPLY_TOKENS, forecast, likely_tokens, price_notes
from pytest_llmbench.engine.plan import TrialCase
from pytest_llmbench.engine.results_file import holds_results
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.plugin.internals import is_marked_to_skip
from pytest_llmbench.plugin.setup import PLAN, setup_of, trials
from pytest_llmbench.records.episode import EpisodeSpec
from pytest_llmbench.records.prompt import Prompt, transcript
from pytest_llmbench.records.request import why_ruled_out
from pytest_llmbench.records.settings import Price, Settings
from pytest_llmbench.reports.figures import dollars
from pytest_llmbench.reports.files import check_writable, report_path, written_whole
from pytest_llmbench.reports.tables import Table
from pytest_llmbench.reports.terminal import table_lines


class Listing:
    """With `--llm-json` it also writes the cases, and what is wrong with them, for programs."""

    def __init__(self, config: pytest.Config) -> None:
        self._path = path = (
            report_path(config.option.llm_json, config.invocation_params.dir) if config.option.llm_json else None
        )
        self._problems: list[str] = []
        self._unread: dict[str, str] = {}
        if path:
            check_writable(path)
            if holds_results(path):
                raise UserError(f"{shown(path)} holds a run's results, so --llm-list does not write its list there")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._problems.append(report.longreprtext)
            self._unread[report.nodeid.partition("::")[0]] = report.longreprtext

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self) -> Generator[None]:
        try:
            yield
        except pytest.UsageError as error:
            self._problems.append(str(error))
            raise

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if self._path is None:
            return
        found = {trial.case.id: (item, trial.case) for item, trial in trials(session.items)}
        cases = [case.described() | {"file": item.nodeid.partition("::")[0]} for item, case in found.values()]
        listing = {"paths": session.config.args, "cases": cases, "problems": self._problems, "unread": self._unread}
        with written_whole(self._path) as out:
            json.dump(listing, out)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed:
            return None
        _print_cases(session.config, list(trials(session.items)))
        return True


def _print_cases(config: pytest.Config, selected: list[tuple[pytest.Item, TrialCase]]) -> None:
    cases = {trial.case.id: trial.case for _, trial in sorted(selected, key=lambda pair: pair[1].position)}
    rows = (
        {
            "case": case.id,
            "category": case.group,
            "tags": " ".join(filter(None, [case.task_type, case.difficulty, *case.tags])),
        }
        for case in cases.values()
    )
    running = [trial for item, trial in selected if not is_marked_to_skip(item) and trial.case.logged is None]
    requests = plural(len(running), "request")
    if any(trial.case.is_chat for trial in running):
        requests = f"at least {requests} (a chat case sends one a turn)"
    if episodes := [trial for trial in running if _calls_a_model_in_steps(trial)]:
        most = len(running) + sum((trial.case.episode or EpisodeSpec()).max_steps - 1 for trial in episodes)
        requests = f"{len(running):,} to {most:,} requests (an application or an agent sends one a step)"
    settings = setup_of(config).settings
    if settings.variants > 1:
        requests += f", with {settings.variants} variants of each family"
    if settings.judges:
        requests += f", and {sum(len(trial.case.briefs()) for trial in running):,} more to the judge"
    if settings.models:
        column = "column" if any(model.prompt for model in settings.models) else "model"
        counts = sorted({len(model.temperatures) for model in settings.models})
        repeats = f" x {' or '.join(map(str, counts))} temperatures" if settings.is_sweep else ""
        repeats += f" x {settings.repeats} repeats" if settings.repeats > 1 else ""
        total = f"{plural(len(cases), 'case')} x {plural(len(settings.models), column)}{repeats}: {requests}"
    else:
        total = f"{plural(len(cases), 'case')}: {requests} for each model"
    writer = config.get_terminal_writer()
    for line in [
        *table_lines(Table.of("", rows), width=10_000),
        "",
        total,
        *map(printable, _cost_lines(settings, [trial for trial in running if not _calls_a_model_in_steps(trial)])),
        *_episode_cost_lines(episodes),
        *(f"Note: {printable(note)}." for note in [*price_notes(settings), *config.stash[PLAN].notes]),
    ]:
        writer.line(line)


def _calls_a_model_in_steps(trial: TrialCase) -> bool:
    model = trial.param.model
    return bool(trial.case.target or (model and model.callable)) and not (model and model.provider.is_callable)


def _episode_cost_lines(episodes: Sequence[TrialCase]) -> Iterator[str]:
    cases = {(trial.case.id, trial.case.variant): trial.case for trial in episodes if trial.case.solver}
    if sizes := [size for case in cases.values() if (size := _solvers_tokens(case))]:
        yield (
            f"The solvers of {plural(len(sizes), 'episode')} read about {round(sum(sizes), -3):,} tokens, at one "
            "call a step. Each model is likely to read as many."
        )
    if priced := sum(bool(trial.param.model and trial.model.price != Price(0, 0)) for trial in episodes):
        many = plural(priced, "trial")
        yield f"The cost of {many} of applications or agents is known only by running some; --llm-budget caps it."


def _solvers_tokens(case: Case) -> int | None:
    with contextlib.suppress(Exception):  # the self-check says why
        return sum(likely_tokens(prompt) for prompt, _ in solved(case)[1])
    return None


def _cost_lines(settings: Settings, running: Sequence[TrialCase]) -> Iterator[str]:
    asked: dict[str, list[Prompt]] = {}
    for trial in (trial for trial in running if trial.param.model and not trial.scenario):
        case, model = trial.case, trial.model
        if not why_ruled_out(model, case.prompt):
            asked.setdefault(model.name, []).append(
                case.prompt if case.is_chat else in_template(case.prompt, case, model.prompt)
            )
            for brief in trial.case.briefs() if settings.judges else ():
                prompt = brief.prompt(transcript(case.prompt.messages), "word " * USUAL_REPLY_TOKENS, ())
                asked.setdefault(settings.judges[0].name, []).append(prompt)
    costs = {m.name: forecast(m, asked[m.name]) for m in (*settings.models, *settings.judges) if m.name in asked}
    if all(cost == (0, 0) for cost in costs.values()):
        return
    yield f"Estimated cost, if a reply takes {USUAL_REPLY_TOKENS} tokens with its reasoning:"
    if len(costs) > 1 and None not in costs.values():
        usual, most = map(sum, zip(*filter(None, costs.values()), strict=True))
        costs["in all"] = usual, most
    for name, cost in costs.items():
        known = cost and f"about {dollars(cost[0])} ({dollars(cost[1])} if every reply reaches its cap)"
        yield f"  {name}: {known or 'unknown; give it a price in llmbench.yaml'}"
