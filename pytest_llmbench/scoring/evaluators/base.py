"""What the built-in evaluators share."""

import functools
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from pytest_llmbench.display import clip
from pytest_llmbench.records.score import Label, Score
from pytest_llmbench.scoring.extract.text import fold
from pytest_llmbench.scoring.reply import GRADING, Reply

_LONGEST_LABEL = 60


class Evaluator(ABC):
    """A mistake in the arguments raises ValueError at once, so that it is never taken for a wrong answer."""

    reads_the_text = True
    may_read_back = False
    criteria: tuple[str, ...] = ()
    """What it asks of the judge."""

    def evaluate(self, reply: str) -> Score:
        reply = reply if isinstance(reply, Reply) else Reply(reply, GRADING.get())
        return Score(0, "the reply is empty") if reply.is_empty and self.reads_the_text else self.score(reply)

    def __call__(self, reply: str) -> Score:
        return self.evaluate(reply)

    def __bool__(self) -> bool:
        """`assert Numeric(3)` would hold for every reply."""
        raise TypeError(f"{type(self).__name__} has not seen the reply; write reply.check({type(self).__name__}(...))")

    def __eq__(self, other: object) -> bool:
        """`assert reply == Numeric(3)` would fail every reply, so it raises as `bool` does."""
        return bool(self) if isinstance(other, Reply) else NotImplemented

    __hash__ = object.__hash__

    @abstractmethod
    def score(self, reply: Reply) -> Score:
        """Score a reply that is not empty."""

    def as_label(self, got: str | None) -> Label | None:
        """Of a check that wants one label."""
        return None

    def with_label(self, score: Score, got: str | None) -> Score:
        return replace(score, labels=[label]) if (label := self.as_label(got)) else score

    @property
    def languages(self) -> frozenset[str]:
        """The toolchains that scoring needs."""
        return frozenset()


def phrases(given: Iterable[str | Iterable[str]]) -> tuple[str, ...]:
    """Phrases given one by one or as a list."""
    flat = tuple(phrase for item in given for phrase in ([item] if isinstance(item, str) else item))
    if not flat:
        raise ValueError("give at least one phrase")
    if not all(isinstance(phrase, str) and fold(phrase) for phrase in flat):
        raise ValueError("a phrase must be text and not empty, since an empty one is found in every reply")
    return flat


def label_among(want: str, got: str | None, options: Iterable[str]) -> Label:
    return Label(want=want, got=got, among=_name_of(tuple(options)))


@functools.lru_cache(maxsize=64)
def _name_of(options: tuple[str, ...]) -> str:
    return f"#{zlib.crc32(ascii(sorted(map(fold, options))).encode()):08x}"


def open_label(want: object, got: str | None, place: str) -> Label | None:
    """A short text may be a label. Whether it is one shows in how many cases want the same."""
    if not isinstance(want, str) or len(want) > _LONGEST_LABEL:
        return None
    return Label(want=str(want), got=got and got[: _LONGEST_LABEL + 1], among=place)


def quoted(texts: Iterable[str]) -> str:
    return ", ".join(f"'{clip(text, 60)}'" for text in texts)


def verdict(is_right: bool, wanted: str, found: str, remark: str = "") -> Score:
    detail = f"found {clip(found)}" if is_right else f"wanted {clip(wanted)}, found {clip(found)}"
    return Score(is_right, detail + remark, found[:2000])
