"""What the client and the dispatcher process say to each other, as pickles on a pair of pipes.

The client sends one `Start`, perhaps a `Prepare`, and then `Batch`es; closing the pipe halts the dispatcher.
The dispatcher sends lists of events. Those that come with every reply are tuples, which unpickle sooner.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pytest_llmbench.config.keys import Keys
from pytest_llmbench.records.completion import NoReply
from pytest_llmbench.records.episode import EpisodeSpec
from pytest_llmbench.records.prompt import Tools
from pytest_llmbench.records.request import Request
from pytest_llmbench.records.settings import Model, Settings


@dataclass(frozen=True)
class Start:
    settings: Settings
    keys: Keys
    store_folder: Path
    run_id: str
    project_folders: tuple[str, ...]


@dataclass(frozen=True)
class Demand:
    """What some cases ask of a target: that it takes what it `needs`, and has the `checked_tools`."""

    spec: EpisodeSpec
    model: Model
    where: str
    tools: Tools = ()
    needs: frozenset[str] = frozenset()
    checked_tools: frozenset[tuple[str, str]] = frozenset()


@dataclass(frozen=True)
class Prepare:
    """It is answered with `Prepared`."""

    demands: list[Demand]


@dataclass(frozen=True)
class Prepared:
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Batch:
    """An item is waiting for urgent requests, so they go to the front."""

    requests: list[Request]
    urgent: bool = False


class Settled(NamedTuple):
    """The reply is in the store, unless there is a `miss`. An episode's outcome is `stored_as` a key of its own."""

    key: str
    miss: NoReply | None = None
    stored_as: str | None = None


@dataclass(frozen=True, slots=True)
class Busy:
    """The most requests that have been in flight when a slow reply came."""

    at_once: int


class Spent(NamedTuple):
    amount: float


@dataclass(frozen=True)
class Note:
    """Kept for the report, or only `passing`: shown while it lasts. A resume drops one that `is_of_this_command`."""

    text: str
    passing: bool = False
    is_of_this_command: bool = False


@dataclass(frozen=True)
class MayHaveSpent:
    """The most that the whole run can have been charged, where some of that is not known."""

    amount: float


@dataclass(frozen=True)
class Fatal:
    message: str


Event = Settled | Busy | Spent | Prepared | Note | MayHaveSpent | Fatal
