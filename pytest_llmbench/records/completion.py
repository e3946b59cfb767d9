"""The record of one request's outcome, as it is stored."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypedDict

from pytest_llmbench.records.episode import Episode
from pytest_llmbench.records.record import record


@dataclass(frozen=True)
class Call:
    """A native tool call. `arguments` is the JSON text as the model wrote it."""

    name: str
    arguments: str = "{}"
    id: str = ""


class AgentWork(TypedDict):
    """What a coding agent did besides replying. `changes` has each file's mode and text, or None if it was deleted."""

    stdout: str
    stderr: str
    changes: dict[str, list[str] | None]
    diff: str
    loaded: bool | None
    error: str | None


@dataclass(frozen=True)
class Answer:
    """A response as the service sent it, for the application that asked. `body` has a character for each byte."""

    status: int
    content_type: str
    body: str


@record
class Completion:
    """What is unknown is None, never 0. `rejected` is why the service would not pass on what the model wrote.

    A `cost` that `is_priced_by_us` is at the price of the column that asked first, and was not reported. `state` is
    what the service wants back on the next turn, under the name of the protocol. `host` is who answered for a router.
    `queue_s` is the part of the latency that may have been spent in the server's queue.

    The outcome of an `episode` has the sums of its calls, and as its `cost` only what the application reported.
    One that is `reused` was paid for by another run.
    """

    content: str = ""
    reasoning: str = ""
    tool_calls: tuple[Call, ...] = ()
    truncated: bool = False
    refusal: str | None = None
    served_model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    latency_s: float | None = None
    ttft_s: float | None = None
    cost: float | None = None
    work: AgentWork | None = None
    rejected: str | None = None
    is_priced_by_us: bool = False
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    state: dict[str, Any] | None = None
    host: str | None = None
    queue_s: float | None = None
    answer: Answer | None = None
    episode: Episode | None = None
    reused: bool = False


class Reason(Enum):
    FAILED = auto()  # this request alone
    STOPPED = auto()  # one cause stopped a model, an endpoint or the spending, and is reported once
    UNSUPPORTED = auto()  # the model lacks a capability, so the case is skipped
    RULED_OUT = auto()  # the same, but the config says so, and the result is not missed
    HALTED = auto()  # the run is ending
    NOT_NEEDED = auto()  # the run's question is settled already


@dataclass(frozen=True)
class NoReply:
    """Why a request has no reply, or a trial no score. An application may handle one that has an `answer`."""

    message: str
    reason: Reason = Reason.FAILED
    answer: Answer | None = None

    @property
    def ends_the_run(self) -> bool:
        return self.reason in (Reason.HALTED, Reason.NOT_NEEDED)


Response = Completion | NoReply


def or_its_failure(response: Response) -> Response:
    """An episode that failed is stored too, so that its steps can be read and no older outcome stands in for it."""
    episode = response.episode if isinstance(response, Completion) else None
    return NoReply(episode.error, Reason[episode.reason]) if episode and episode.error else response
