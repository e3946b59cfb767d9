"""A record of the kind that a run makes by the hundred thousand."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Kind = TypeVar("Kind")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: type[Kind]) -> type[Kind]:
    """It is frozen for the type checker alone, since a frozen dataclass takes four times as long to make."""
    return dataclass(slots=True, unsafe_hash=True)(kind)
