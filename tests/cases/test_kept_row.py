"""A case keeps its row in less memory, and gives back every node as it was read."""

import random

from pytest_llmbench.inputs.kept_row import KeptRow
from pytest_llmbench.inputs.nodes import Node


def any_cell(rng):
    value = rng.choice(["", "1,5", "\ud800", [Node("a", "f", 3)], {"b": Node("c", "f", 4)}])
    return Node(value, rng.choice("ffg"), rng.choice([2, 2, 3]), *(rng.random() < 0.5 for _ in range(4)))


def test_the_cells_come_back_whole_and_in_order():
    rng = random.Random(0)
    rows = [{name: any_cell(rng) for name in rng.sample("abcd", rng.randint(0, 4))} for _ in range(600)]
    kept = [KeptRow.of(Node(cells, "f", 2)) for cells in rows]
    assert [list(each.cells().items()) for each in kept] == [list(cells.items()) for cells in rows]
