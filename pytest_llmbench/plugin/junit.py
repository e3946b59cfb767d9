"""pytest holds the JUnit element of every test to the end, at 2 kB each. Those of a large run are held compressed."""

import itertools
import zlib
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from pytest_llmbench.plugin.internals import JUnitEntry, JUnitLog

_BATCH = 1000
_PLACE = "llmbench-batch"


@dataclass(frozen=True)
class _Batch:
    """Stands in for finished entries. pytest writes a comment in its place, which no test's text can imitate."""

    packed: bytes

    def to_xml(self) -> ElementTree.Element:
        return ElementTree.Comment(_PLACE)  # type: ignore[return-value]


class PackedJUnit:
    def __init__(self, log: JUnitLog) -> None:
        self._log = log
        self._looked_at = 0
        log.after_writing(self._unpack)

    def pytest_runtest_logfinish(self) -> None:
        entries = self._log.entries
        if len(entries) - self._looked_at < _BATCH:
            return
        kept: list[JUnitEntry] = []
        for is_open, group in itertools.groupby(entries[self._looked_at :], self._log.open_entries().__contains__):
            run = list(group)
            kept += run if is_open else [_packed([entry.to_xml() for entry in run])]
        entries[self._looked_at :] = kept
        self._looked_at = len(entries)

    def _unpack(self) -> None:
        if not (batches := [entry for entry in self._log.entries if isinstance(entry, _Batch)]):
            return
        first, *rest = self._log.path.read_bytes().split(f"<!--{_PLACE}-->".encode())
        with self._log.path.open("wb") as file:
            file.write(first)
            for batch, following in zip(batches, rest, strict=True):
                file.write(zlib.decompress(batch.packed) + following)


def _packed(elements: list[ElementTree.Element]) -> _Batch:
    nameless = ElementTree.Element(None)  # type: ignore[type-var]  # only its children are written
    nameless.extend(elements)
    return _Batch(zlib.compress(ElementTree.tostring(nameless, encoding="unicode").encode(), 1))


def pack_junit(config: pytest.Config) -> None:
    """A pipe or a device cannot be read back."""
    if (log := JUnitLog.of(config)) and (log.path.is_file() or not log.path.exists()):
        config.pluginmanager.register(PackedJUnit(log), "llmbench-junit")
