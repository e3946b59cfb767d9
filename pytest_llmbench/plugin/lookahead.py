"""What may be sent before its item runs: only for items that are sure to run."""

import sys
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import pytest

from pytest_llmbench.engine.conversations import Conversation, SinglePrompt
from pytest_llmbench.engine.engine import Link
from pytest_llmbench.engine.opinions import Judging, ReadAhead, reader_for
from pytest_llmbench.engine.plan import TrialCase
from pytest_llmbench.engine.rehearsal import Rehearsal, Script
from pytest_llmbench.errors import Unavailable, UserError
from pytest_llmbench.plugin.foresight import foreseen_trials
from pytest_llmbench.plugin.functions import pickled_body
from pytest_llmbench.plugin.internals import arguments_of, fixtures_of, is_foreign, is_marked_to_skip
from pytest_llmbench.plugin.setup import TRIAL
from pytest_llmbench.records.prompt import Prompt
from pytest_llmbench.records.settings import Settings
from pytest_llmbench.sandbox.job import SandboxError
from pytest_llmbench.scoring.evaluators.composite import leaves

_BATCH = 256


class LookAhead:
    """A fixture or a conftest's setup hook may skip an item, so such items wait in groups.

    A group is released once one of them is set up. They share their wider fixtures. What runs for each item unasked
    usually goes by its module or its marks, so they share those too. An item that asks for a fixture of its own waits.
    """

    def __init__(self, items: Iterable[pytest.Item], link: Link, settings: Settings) -> None:
        self._link, self._settings = link, settings
        self._waiting: dict[Hashable, list[pytest.Item]] = {}
        self._group_of: dict[pytest.Item, Hashable] = {}
        self._chats: dict[pytest.Item, Script] = {}
        has_hook: dict[object, bool] = {}
        for item in items:
            if item.parent not in has_hook:
                has_hook[item.parent] = _has_setup_hook(item)
            fixtures = _foreign_fixtures(item)
            if not any(fixtures[name].scope == "function" for name in _asked_for(item) & fixtures.keys()):
                if (group := _group(item, fixtures, has_hook[item.parent])) is not None:
                    self._group_of[item] = group
                self._waiting.setdefault(group, []).append(item)

    def release(self, item: pytest.Item | None, request: pytest.FixtureRequest | None = None) -> None:
        """The group of an item that has been set up, or the items that are sure.

        In batches, so that the dispatcher can start on the first while the rest are built.
        """
        released = self._waiting.pop(self._group_of.pop(item, None) if item else None, [])
        foreseen = foreseen_trials(released, item, request) if item and request else {}
        for start in range(0, len(released), _BATCH):
            batch = released[start : start + _BATCH]
            known = (self._conversations(each, foreseen.get(each) or each.stash[TRIAL]) for each in batch)
            self._link.send_ahead([conversation for own in known for conversation in own])

    def _conversations(self, item: pytest.Item, trial: TrialCase) -> list[Conversation[Any]]:
        if trial.needs_fixtures or trial.scenario or is_marked_to_skip(item):
            return []
        try:
            trial.prove()
            if not trial.case.is_chat:
                return self._opinions(trial) or [SinglePrompt(trial.first_request())]
        except (Unavailable, SandboxError, UserError, ValueError, TypeError):
            return []  # the item's own setup will say why
        has_template = trial.model.prompt and trial.model.prompt.template
        if isinstance(item, pytest.Function) and not has_template and (body := pickled_body(item)):
            self._chats[item] = Script(body, trial.case.prompt, trial.model, trial.param.repeat, trial.episode)
        return []

    def _opinions(self, trial: TrialCase) -> list[Conversation[Any]]:
        """Each starts with the trial's own request."""
        case, request, asked = trial.case, trial.first_request(), list[Conversation[Any]]()
        asked += [Judging(request, brief) for brief in case.briefs()] if self._settings.judges else []
        # Only our own checks, since a user's may not be fit to run in another process.
        plain = (leaf for check, _ in case.checks for leaf in leaves(check))
        readers = [leaf for leaf in plain if vars(type(leaf)).get("may_read_back")]
        return asked + (
            [ReadAhead(request, readers, reader_for(trial.model))] if readers and self._settings.read_back else []
        )

    def first_turn(self, item: pytest.Item, prompt: Prompt) -> None:
        """Once one chat has really begun, it can bear witness for the others."""
        if (witness := self._chats.pop(item, None)) and self._chats:
            scripts, self._chats = list(self._chats.values()), {}
            self._link.rehearse(Rehearsal((witness, prompt), scripts, list(sys.path)))


def _foreign_fixtures(item: pytest.Item) -> dict[str, pytest.FixtureDef[Any]]:
    fixtures = fixtures_of(item) if isinstance(item, pytest.Function) else {}
    return {name: found for name, found in fixtures.items() if is_foreign(found.func, name)}


def _asked_for(item: pytest.Item) -> set[str]:
    if not isinstance(item, pytest.Function):
        return set()
    return {*arguments_of(item), *(name for mark in item.iter_markers("usefixtures") for name in mark.args)}


def _group(item: pytest.Item, fixtures: Mapping[str, pytest.FixtureDef[Any]], has_hook: bool) -> Hashable:
    """None for an item that nothing can skip."""
    if not fixtures and not has_hook:
        return None
    given = getattr(getattr(item, "callspec", None), "params", {})
    shared = frozenset((found, id(given.get(name))) for name, found in fixtures.items())
    scopes = {found.scope for found in fixtures.values()}
    marks = [mark for mark in item.iter_markers() if mark.name not in ("llm_case", "parametrize")]
    is_by_item = has_hook or "function" in scopes
    return shared, item.parent if is_by_item or scopes != {"session"} else None, repr(marks) if is_by_item else None


def _has_setup_hook(item: pytest.Item) -> bool:
    installed = {plugin for plugin, _ in item.config.pluginmanager.list_plugin_distinfo()}
    hooks = item.ihook.pytest_runtest_setup.get_hookimpls()
    return any(is_foreign(hook.function) and hook.plugin not in installed for hook in hooks)
