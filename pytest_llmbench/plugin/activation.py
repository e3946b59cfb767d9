"""Registering the plugin objects that carry a run out, in the process that leads it or in a worker."""

import io
import os
import pickle
import sys
from dataclasses import replace
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory

import pytest

from pytest_llmbench.config.keys import Keys
from pytest_llmbench.engine.engine import Engine, Link
from pytest_llmbench.engine.plan import Plan
from pytest_llmbench.errors import UserError
from pytest_llmbench.plugin import garbage
from pytest_llmbench.plugin.collection import Collection
from pytest_llmbench.plugin.execution import Execution
from pytest_llmbench.plugin.internals import has_workers, print_to_standard_error
from pytest_llmbench.plugin.junit import pack_junit
from pytest_llmbench.plugin.options import EXECUTION, REPORTS, judges_examples
from pytest_llmbench.plugin.relay import WORKER_INPUT, Relay, WorkerLink
from pytest_llmbench.plugin.selfcheck import SelfCheck
from pytest_llmbench.plugin.setup import SETUP, Activity, Setup, as_usage_error
from pytest_llmbench.plugin.shortcut import Shortcut


def activate(config: pytest.Config, dispatcher: Popen[bytes] | None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # pytest would escape a whole message, line ends too, for one character that the encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    link: Link | None
    if sent := getattr(config, "workerinput", {}).get(WORKER_INPUT):
        setup, link = _adopt(config, pickle.loads(sent["setup"])), WorkerLink(sent["channel"])
    else:
        with as_usage_error():
            setup, link = _lead(config, dispatcher)
    config.pluginmanager.register(Collection(setup), "llmbench-collection")
    config.pluginmanager.register(garbage, "llmbench-garbage")
    if setup.activity is Activity.SELFCHECK:
        config.pluginmanager.register(SelfCheck(link if judges_examples(config) else None), EXECUTION)
    elif setup.activity is Activity.SCORE and link:
        config.pluginmanager.register(execution := Execution(setup, link), EXECUTION)
        config.pluginmanager.register(Shortcut(execution), "llmbench-shortcut")


def _lead(config: pytest.Config, dispatcher: Popen[bytes] | None) -> tuple[Setup, Link | None]:
    """A worker has no use for these imports."""
    from pytest_llmbench.plugin.command import read_command
    from pytest_llmbench.plugin.controller import Controller
    from pytest_llmbench.plugin.listing import Listing

    register, engine = config.pluginmanager.register, None
    if piped := [kind for kind in REPORTS if getattr(config.option, f"llm_{kind}") == "-"]:
        if len(piped) > 1:
            raise UserError(f"standard output can take one report, not both --llm-{piped[0]} and --llm-{piped[1]}")
        print_to_standard_error(config)
    setup, keys = read_command(config)
    _adopt(config, setup)
    if setup.activity is Activity.SCORE:
        register(controller := Controller(config, setup, keys, dispatcher), "llmbench-controller")
        register(controller.ending, "llmbench-ending")
        pack_junit(config)
        engine = controller.engine
    elif judges_examples(config):
        engine = _for_the_judge_alone(config, setup, keys, dispatcher)
    if config.option.llm_list:
        register(Listing(config), "llmbench-listing")
    if has_workers(config):
        register(Relay(setup, engine), "llmbench-relay")
        if config.option.llm_skill is None:  # an agent logs in with them
            _keep_from_workers(config, keys)
    return setup, engine


def _for_the_judge_alone(config: pytest.Config, setup: Setup, keys: Keys, dispatcher: Popen[bytes] | None) -> Engine:
    """A self-check is no run, so its store is thrown away."""
    from pytest_llmbench.plugin.command import new_record

    config.add_cleanup((folder := TemporaryDirectory(prefix="llmbench-")).cleanup)
    project = replace(setup.project, store=Path(folder.name))
    engine = Engine(project, setup.origin, new_record(config, setup, keys), setup.question, keys, dispatcher)
    config.add_cleanup(engine.close)
    engine.plan(Plan({}, setup.selection))
    return engine


def _keep_from_workers(config: pytest.Config, keys: Keys) -> None:
    """They inherit this process's environment. The dispatcher has its own copy by now."""
    hidden = {name: os.environ.pop(name) for name in keys.variables if name in os.environ}
    config.add_cleanup(lambda: os.environ.update(hidden))


def _adopt(config: pytest.Config, setup: Setup) -> Setup:
    config.stash[SETUP] = setup
    vars(config.option).update(setup.inherited)
    if setup.paths is not None:
        # On this host, which for a worker may be another.
        folder = config.rootpath / os.path.relpath(setup.project.root, setup.project.root / setup.rootdir)
        config.args = [os.path.normpath(folder / path) for path in setup.paths]
    return setup
