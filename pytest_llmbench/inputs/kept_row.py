"""A data row for as long as its case lives. As nodes it would take four times the memory."""

import functools
from operator import attrgetter

from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.records.record import record

_Columns = tuple[tuple[str, tuple[bool, ...]], ...]
_traits = attrgetter(*Node.__match_args__[3:])


@record
class KeptRow:
    """`columns` have their names, and the traits of this row's cells. A cell that is more than text stays a node."""

    file: str
    line: int
    columns: _Columns
    values: tuple[str | Node, ...]

    @classmethod
    def of(cls, row: Node) -> "KeptRow":
        cells = row.mapping()
        values = [
            cell.value if isinstance(cell.value, str) and (cell.file, cell.line) == (row.file, row.line) else cell
            for cell in cells.values()
        ]
        columns = tuple(zip(cells, map(_traits, cells.values()), strict=True))
        return cls(row.file, row.line, _shared(columns), tuple(values))

    def cells(self) -> dict[str, Node]:
        return {
            name: Node(value, self.file, self.line, *traits) if isinstance(value, str) else value
            for (name, traits), value in zip(self.columns, self.values, strict=True)
        }


@functools.lru_cache(maxsize=256)
def _shared(columns: _Columns) -> _Columns:
    return columns
