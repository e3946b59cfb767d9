"""A trial as it is planned: one case, for one model, once."""

from typing import Any, Self, TypedDict

import msgspec

TrialId = tuple[str, str, int, int, float | None]


class SkillScore(TypedDict):
    """Of one run of an agent. `model` is the harness's own."""

    harness: str
    model: str
    version: str
    hits: int
    expected: int
    found: list[str]
    missed: list[str]
    extras: list[str]
    skill_loaded: bool | None


class Trial(msgspec.Struct, frozen=True, gc=False):
    """`position` is its place in the plan. `fingerprint`, `file` and `content`, a hash of each of a row's inputs,
    serve to pair runs. An agent's trial has a `skill`, with no hits until it has run. `check_names` are those that
    are known before it runs. `slices` has its values for what the means are given by.
    """

    case: str
    category: str
    subcategory: str
    model: str
    repeat: int = 0
    temperature: int | float | None = 0
    variant: int = 0
    position: int = 0
    must_pass: bool = False
    has_rubric: bool = False
    task_type: str | None = None
    title: str | None = None
    risk: str | None = None
    fingerprint: str | None = None
    file: str | None = None
    content: dict[str, str] | None = None
    skill: SkillScore | None = None
    description: str | None = None
    check_names: tuple[str, ...] = ()
    slices: dict[str, tuple[str, ...]] | None = None
    tags: tuple[str, ...] = ()

    def but(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    @property
    def id(self) -> TrialId:
        return self.case, self.model, self.repeat, self.variant, self.temperature

    @property
    def name(self) -> str:
        """What the rows or parameters of a case have in common."""
        return self.case.partition("[")[0]

    @property
    def group(self) -> str:
        return f"{self.category}/{self.subcategory}"

    @property
    def library(self) -> str | None:
        return self.subcategory if self.task_type else None

    @property
    def question(self) -> tuple[str, int, float | None]:
        """What repeats have in common."""
        return self.case, self.variant, self.temperature

    @property
    def faces_the_gate(self) -> bool:
        """Of a skill, only the new version does."""
        return not self.skill or self.skill["version"] == "new"
