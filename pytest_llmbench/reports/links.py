"""Text that stands for some of a run's cases. A page links it to them, and other reports take it as plain text."""

from urllib.parse import urlencode


class Linked(str):
    """`kind` is one that `html.grid` gives to cells."""

    address: str

    def __new__(cls, text: str, kind: str = "", model: str = "") -> "Linked":
        linked = super().__new__(cls, text)
        linked.address = address_of(kind, model)
        return linked


def address_of(kind: str = "", model: str = "") -> str:
    given = {name: value for name, value in (("show", kind), ("model", model)) if value}
    return "#" + urlencode(given or {"at": "cases"}, errors="backslashreplace")


def group_kind(by: str, value: str) -> str:
    return f"{by}: {value.casefold()}"


def check_kind(name: str) -> str:
    return f"fails the check {name}"


def pick_kind(label_set: str, want: str, got: str) -> str:
    return f"{label_set}: wanted {want}, picked {got}"
