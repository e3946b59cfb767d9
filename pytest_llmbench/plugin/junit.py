"""JUnit entries in less time and memory. pytest would hold each to the end as an element of 2 kB."""

import functools
import itertools
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import pytest

from pytest_llmbench.plugin.internals import JUnitEntry, JUnitLog

PACKED_JUNIT = "llmbench-junit"
_BATCH = 1000
_PLACE = "llmbench-batch"
_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#09;"}
)


@dataclass(eq=False, slots=True)
class _Written:
    """Stands in for finished entries. pytest writes a comment in its place, which no test's text can imitate."""

    content: bytes
    is_packed: bool = False

    def to_xml(self) -> ElementTree.Element:
        return ElementTree.Comment(_PLACE)  # type: ignore[return-value]


class PackedJUnit:
    def __init__(self, log: JUnitLog) -> None:
        self._log = log
        self._looked_at = 0
        log.after_writing(self._unpack)

    def logger_of_passes(self, hook: Any) -> Callable[[pytest.TestReport, float], None] | None:
        """To stand in for that `pytest_runtest_logreport`, with no report of a setup or a teardown."""
        if not self._log.has_default_form:
            return None
        to_the_others = self._log.to_all_others(hook)

        def log(report: pytest.TestReport, setup_seconds: float) -> None:
            to_the_others(report=report)
            self._add_passed(report, setup_seconds + report.duration)

        return log

    def _add_passed(self, report: pytest.TestReport, seconds: float) -> None:
        parents, name = (each.translate(_ENTITIES) for each in self._log.names_of(report.nodeid))
        properties = "".join([_property(str(name), str(value)) for name, value in report.user_properties])
        start = f'<testcase classname="{parents}" name="{name}" time="{seconds:.3f}">'
        self._log.entries.append(_Written(_encoded(f"{start}<properties>{properties}</properties></testcase>")))
        self._log.count_a_pass()

    def pytest_runtest_logfinish(self) -> None:
        entries = self._log.entries
        if len(entries) - self._looked_at < _BATCH:
            return
        kept: list[JUnitEntry] = []
        for is_open, group in itertools.groupby(entries[self._looked_at :], self._log.open_entries().__contains__):
            run = list(group)
            kept += run if is_open else [_Written(zlib.compress(b"".join(map(_xml_of, run)), 1), is_packed=True)]
        entries[self._looked_at :] = kept
        self._looked_at = len(entries)

    def _unpack(self) -> None:
        if not (written := [entry for entry in self._log.entries if isinstance(entry, _Written)]):
            return
        first, *rest = self._log.path.read_bytes().split(f"<!--{_PLACE}-->".encode())
        with self._log.path.open("wb") as file:
            file.write(first)
            for entry, following in zip(written, rest, strict=True):
                file.write(_xml_of(entry) + following)


def _xml_of(entry: JUnitEntry) -> bytes:
    if isinstance(entry, _Written):
        return zlib.decompress(entry.content) if entry.is_packed else entry.content
    return _encoded(ElementTree.tostring(entry.to_xml(), encoding="unicode"))


def _encoded(xml: str) -> bytes:
    return xml.encode(errors="backslashreplace")  # a file's name need not be text


@functools.lru_cache(maxsize=256)
def _property(name: str, value: str) -> str:
    return f'<property name="{name.translate(_ENTITIES)}" value="{JUnitLog.legal(value).translate(_ENTITIES)}" />'


def pack_junit(config: pytest.Config) -> None:
    """A pipe or a device cannot be read back."""
    if (log := JUnitLog.of(config)) and (log.path.is_file() or not log.path.exists()):
        config.pluginmanager.register(PackedJUnit(log), PACKED_JUNIT)
