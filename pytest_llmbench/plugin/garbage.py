"""Most of what a run makes lives to its end, and Python's garbage collector would only walk it again and again."""

import gc
from collections.abc import Generator

import pytest

_NEW_OBJECTS_BETWEEN_COLLECTIONS = 10_000


@pytest.hookimpl(wrapper=True)
def pytest_collection() -> Generator[None, object, object]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def pytest_configure(config: pytest.Config) -> None:
    usual = gc.get_threshold()
    config.add_cleanup(lambda: gc.set_threshold(*usual))
    gc.set_threshold(usual[0] and max(usual[0], _NEW_OBJECTS_BETWEEN_COLLECTIONS))


@pytest.hookimpl(tryfirst=True)
def pytest_unconfigure() -> None:
    """pytest is about to collect twice, and Python once more as it exits."""
    gc.collect()
    gc.freeze()
