"""Which trials run, and in what order."""

from collections.abc import Mapping

import pytest

from pytest_llmbench.analysis.stopping import random_order
from pytest_llmbench.engine.plan import TrialCase
from pytest_llmbench.errors import UserError, suggest
from pytest_llmbench.plugin.setup import TRIAL, Setup, trials
from pytest_llmbench.records.result import Result


def select(config: pytest.Config, items: list[pytest.Item]) -> None:
    chosen = list(trials(items))
    is_exact = False
    for field in ("category", "subcategory"):
        if (given := getattr(config.option, f"llm_{field}")) is not None:
            names = {name.strip() for name in given.split(",")}
            forms = [{getattr(t.case, field), t.case.group} for _, t in chosen]
            if chosen and (unknown := sorted(names.difference(*forms))):
                known = sorted({getattr(trial.case, field) for _, trial in chosen})
                raise UserError(f"--llm-{field}: no case has the {field} {unknown[0]!r}{suggest(unknown[0], known)}")
            chosen, is_exact = ([pair for pair, own in zip(chosen, forms, strict=True) if own & names], True)
    if (given := config.option.llm_case) is not None:
        known = sorted({name for _, trial in chosen for name in (trial.case.id, trial.case.name)})
        with_commas = [name for name in known if "," in name and f",{name}," in f",{given},"]
        parts = {part for name in with_commas for part in name.split(",")}
        names = {name.strip() for name in given.split(",") if name not in parts}.union(with_commas)
        if unknown := sorted(names.difference(known)):
            raise UserError(f"--llm-case: there is no case {unknown[0]!r}{suggest(unknown[0], known)}")
        chosen, is_exact = [pair for pair in chosen if names & {pair[1].case.id, pair[1].case.name}], True
    _keep(config, items, chosen, is_exact)


def leave_out_added_cases(config: pytest.Config, items: list[pytest.Item], stored: Mapping[str, Result]) -> None:
    """For a re-score. Where stored cases have gone, the new ones beside them may be those under other ids."""
    ids = {trial.case.id for _, trial in trials(items)}
    changed = {result.group for case, result in stored.items() if case not in ids}
    _keep(config, items, [(i, t) for i, t in trials(items) if t.case.id in stored or t.case.group in changed], False)


def _keep(
    config: pytest.Config, items: list[pytest.Item], chosen: list[tuple[pytest.Item, TrialCase]], is_exact: bool
) -> None:
    """An exact selection leaves the ordinary tests out too."""
    kept = {item for item, _ in chosen}
    if dropped := {item: None for item in items if item not in kept and (is_exact or TRIAL in item.stash)}:
        config.hook.pytest_deselected(items=list(dropped))
        items[:] = [item for item in items if item not in dropped]


def put_in_order(items: list[pytest.Item], setup: Setup) -> None:
    """Only trials move, among the places that trials had."""
    places = [index for index, item in enumerate(items) if TRIAL in item.stash]
    ordered = list(trials(items))
    settings = setup.settings
    if setup.question.watched:
        cases = (trial.case.id for _, trial in ordered)
        rank = {case: n for n, case in enumerate(random_order(cases, settings.seed))}
        rank |= {case: result.position for case, result in (setup.origin.cases or {}).items()}
        # A must_pass case may not be left out, so those come first.
        ordered.sort(key=lambda pair: (not pair[1].case.must_pass, rank[pair[1].case.id]))
    for position, (_, trial) in enumerate(ordered):
        trial.position = position
    if not setup.question.watched:
        # A server that holds one model at a time then loads each once.
        queues: dict[str, list[str]] = {}
        for model in settings.models:
            queues.setdefault(model.provider.name, []).append(model.id)
        turn = {m.name: queues[m.provider.name].index(m.id) * m.provider.may_swap_models for m in settings.models}
        ordered.sort(key=lambda pair: turn.get(pair[1].param.model.name, 0) if pair[1].param.model else 0)
    for index, (item, _) in zip(places, ordered, strict=True):
        items[index] = item
