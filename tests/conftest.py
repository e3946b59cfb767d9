import gc
import os
import textwrap
from pathlib import Path

import pytest
from endpoint import Endpoint
from forked_dispatcher import start_the_server
from in_process import InProcess, import_everything

from pytest_llmbench.cases.yaml_cases import Extensions, read_cases
from pytest_llmbench.errors import Unavailable, UserError, describe
from pytest_llmbench.sandbox.runner import require

HOME = str(Path.home())
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SLOW_FOLDERS = [Path(__file__).with_name(name) for name in ("bundled", "real")]


def is_quick(config):
    """A bare `pytest` leaves out what `pytest -m slow` runs. A path runs all that is under it."""
    return config.args_source is pytest.Config.ArgsSource.TESTPATHS and not config.option.markexpr


def pytest_ignore_collect(collection_path, config):
    return (is_quick(config) and collection_path in SLOW_FOLDERS) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if any(map(item.path.is_relative_to, SLOW_FOLDERS)):
            item.add_marker("slow")
    if is_quick(config):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server


@pytest.fixture
def project(tmp_path, endpoint, pytester, monkeypatch, _warm):
    monkeypatch.setenv("HOME", HOME)  # pytester's own lacks the downloaded model, and all that Go has compiled
    return InProcess(tmp_path, endpoint.url, pytester)


@pytest.fixture(scope="session")
def _warm():
    start_the_server()
    import_everything()
    gc.set_threshold(20_000)  # or hundreds of runs each search the whole suite's objects


@pytest.fixture(params=[[], pytest.param(["-n", "2"], marks=pytest.mark.slow)], ids=["serial", "xdist"])
def workers(request):
    """Workers are two more interpreters to start. `with_and_without_workers` keeps them in the quick tests."""
    return request.param


@pytest.fixture(scope="session")
def missing():
    """Skips a test whose real component is not installed. CI installs them all, so there it fails instead."""

    def give_up(reason):
        (pytest.fail if os.environ.get("LLMBENCH_TEST_EVERYTHING") else pytest.skip)(reason)

    return give_up


@pytest.fixture(scope="session")
def needs(missing):
    def toolchains(*languages):
        for language in languages:
            try:
                require(language)
            except Unavailable as reason:
                missing(str(reason))

    return toolchains


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def cases_of(text, **files):
        for name, content in files.items():
            (tmp_path / name.replace("_", ".")).write_bytes(content if isinstance(content, bytes) else content.encode())
        (tmp_path / "a.llm.yaml").write_text(textwrap.dedent(text).lstrip("\n"))
        return read_cases(tmp_path / "a.llm.yaml", tmp_path, Extensions())

    return cases_of


@pytest.fixture
def problems(load):
    def message_for(text, **files):
        with pytest.raises(UserError) as raised:
            load(text, **files)
        return describe(raised.value)

    return message_for


@pytest.fixture(scope="session")
def snapshot(missing):
    """The small model's folder in the Hugging Face cache."""
    try:
        import huggingface_hub

        weights = huggingface_hub.try_to_load_from_cache(SMALL, "model.safetensors")
    except ImportError:
        missing("the 'local' extra is not installed")
    if not isinstance(weights, str):
        missing(f"{SMALL} has not been downloaded")
    return os.path.dirname(weights)
