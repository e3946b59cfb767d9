"""The prompts that items will build from a fixture that they share, worked out before they run."""

import contextlib
import io
import pickle
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pytest

from pytest_llmbench.engine.plan import TrialCase
from pytest_llmbench.plugin.functions import case_of, fixture_names
from pytest_llmbench.plugin.internals import fixtures_of
from pytest_llmbench.plugin.setup import TRIAL

_LARGEST_FIXTURES = 20 * 2**20


class _Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > _LARGEST_FIXTURES:
            raise OverflowError
        return super().write(data)


def foreseen_trials(
    items: Sequence[pytest.Item], witness: pytest.Item, request: pytest.FixtureRequest
) -> dict[pytest.Item, TrialCase]:
    """Each item still builds its own prompt when it runs, so these are built from a copy of the fixtures.

    What cannot be copied, such as a connection, is not used twice. Nor is anything foreseen unless the prompt of the
    `witness`, which has been set up, comes out as it really did.
    """
    waiting = [item for item in items if isinstance(item, pytest.Function) and item.stash[TRIAL].needs_fixtures]
    foreseen: dict[pytest.Item, TrialCase] = {}
    with contextlib.suppress(Exception, pytest.skip.Exception, pytest.fail.Exception):  # each item will say so itself
        values: dict[str, Any] = {}
        for item in sorted(waiting, key=lambda item: item is not witness):
            needed = fixture_names(item)
            if any(fixtures_of(item)[name].scope == "function" for name in needed):
                continue
            values |= {name: _copy(request.getfixturevalue(name)) for name in needed - values.keys()}
            case = case_of(item, values.__getitem__)[0]
            if item is witness and case.prompt != item.stash[TRIAL].case.prompt:
                break
            foreseen[item] = replace(item.stash[TRIAL], case=case, needs_fixtures=False)
    return foreseen


def _copy(value: object) -> Any:
    import cloudpickle

    cloudpickle.dump(value, file := _Bounded())
    return pickle.loads(file.getvalue())
