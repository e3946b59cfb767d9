"""Collectors and items for YAML files and the catalog. They take no fixtures, which also makes them quick."""

import functools
import inspect
import os
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_llmbench.analysis.selection import CATALOG
from pytest_llmbench.cases.case import Case
from pytest_llmbench.cases.selfcheck import Body
from pytest_llmbench.display import printable
from pytest_llmbench.engine.plan import TrialCase, TrialParam
from pytest_llmbench.errors import UserError, describe
from pytest_llmbench.plugin.internals import new_keywords, skip_item
from pytest_llmbench.plugin.options import EXECUTION, LOGGED_SKIP_REASON, SKIP_REASON, is_used
from pytest_llmbench.plugin.setup import TRIAL, file_of, setup_of

if TYPE_CHECKING:
    from pytest_llmbench.cases.yaml_cases import Extensions


def no_body(_: object) -> None:
    """Only a Python case has one."""


@functools.lru_cache(maxsize=8)
def _relative_path(collector: Any) -> str:
    return str(os.path.relpath(collector.path, collector.config.rootpath))


class CaseItem(pytest.Item):
    def __init__(self, *, trial: TrialCase, body: Body = no_body, line: int = 1, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.stash[TRIAL] = trial
        self.body, self._line = body, line
        del self.keywords, self.extra_keyword_matches  # a quarter of an item's memory, and seldom used

    @functools.cached_property
    def keywords(self) -> MutableMapping[str, Any]:  # type: ignore[override]
        return new_keywords(self)

    @functools.cached_property
    def extra_keyword_matches(self) -> set[str]:  # type: ignore[override]
        return set()

    def setup(self) -> None:
        execution = self.config.pluginmanager.get_plugin(EXECUTION)
        if execution is None:
            skip_item(SKIP_REASON if self.stash[TRIAL].case.logged is None else LOGGED_SKIP_REASON)
        execution.begin(self, None)

    def runtest(self) -> None:
        execution: Any = self.config.pluginmanager.get_plugin(EXECUTION)
        execution.run(self, self.body)

    @functools.cached_property
    def location(self) -> tuple[str, int | None, str]:
        """Working out the same relative path for each row would take longer than its checks."""
        return _relative_path(self.parent), self._line - 1, self.name

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


def _item(parent: pytest.Collector, name: str, case: Case, param: TrialParam, line: int, body: Body) -> CaseItem:
    trial = TrialCase(case, param, CATALOG if isinstance(parent, CatalogFile) else file_of(parent))
    inside = "-".join(filter(None, [case.variation, param.label]))
    full_name = printable(f"{name}[{inside}]" if inside else name)
    nodeid = f"{parent.nodeid}::{full_name}"
    return CaseItem.from_parent(parent, name=full_name, nodeid=nodeid, trial=trial, body=body, line=line)


def _yaml_items(parent: pytest.Collector, path: Path, root: Path, extensions: "Extensions") -> Iterator[CaseItem]:
    from pytest_llmbench.cases.yaml_cases import read_cases

    try:
        cases = read_cases(path, root, extensions)
    except UserError as error:
        if not is_used(parent.config):  # the project's own tests go on
            pytest.skip(f"{SKIP_REASON}; it has mistakes: {printable(describe(error))}", allow_module_level=True)
        raise parent.CollectError(printable(describe(error))) from None
    setup = setup_of(parent.config)
    for found in cases:
        for param in setup.params if found.case.logged is None else setup.logged_params:
            yield _item(parent, found.case.name, found.case, param, found.line, no_body)


def extensions_from(hooks: Any) -> "Extensions":
    """The checks and task types that a folder's conftests and the plugins add."""
    from pytest_llmbench.cases.yaml_cases import Extensions

    checks = {name: check for own in reversed(hooks.pytest_llmbench_evaluators()) for name, check in own.items()}
    return Extensions(checks, {kind.name: kind for own in reversed(hooks.pytest_llmbench_task_types()) for kind in own})


class YamlFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        return _yaml_items(self, self.path, self.config.rootpath, extensions_from(self.ihook))


class CatalogFile(pytest.Collector):
    """Its ids are the same wherever the package is installed."""

    def __init__(self, *, source: Path, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._source = source

    @classmethod
    def of(cls, session: pytest.Session, source: Path) -> "CatalogFile":
        name = f"{source.parent.name}/{source.name}"
        shown_path = session.config.rootpath / "catalog" / name
        return cls.from_parent(session, name=name, nodeid=f"catalog/{name}", path=shown_path, source=source)

    def collect(self) -> Iterator[CaseItem]:
        from pytest_llmbench.cases.catalog import ROOT, catalog_entries
        from pytest_llmbench.cases.yaml_cases import Extensions

        if self._source.suffix == ".yaml":
            yield from _yaml_items(self, self._source, ROOT, Extensions())
            return
        setup = setup_of(self.config)
        for entry in catalog_entries(self._source):
            function, case_for = entry.function, functools.cache(entry.case)
            line = inspect.unwrap(function).__code__.co_firstlineno
            for param in setup.family_params if entry.spec.generate else setup.params:
                item = _item(self, function.__name__, case_for(setup.variant_key(param)), param, line, function)
                item.own_markers += [mark for mark in vars(function)["pytestmark"] if mark.name != "llm_case"]
                yield item
