"""The engine's side of the dispatcher: who has asked for what, and what has arrived."""

import contextlib
import pickle
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue

from pytest_llmbench.engine.dispatcher.messages import (
    Batch,
    Busy,
    Demand,
    Event,
    Fatal,
    MayHaveSpent,
    Note,
    Prepare,
    Prepared,
    Settled,
    Spent,
    Start,
)
from pytest_llmbench.engine.dispatcher.window import Window
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError, describe
from pytest_llmbench.records.completion import Completion, NoReply, Reason, Response
from pytest_llmbench.records.request import Request, former_key

# Enough to keep any endpoint busy. All of a large run would only be held twice.
_MOST_AT_THE_DISPATCHER, _REFILL = 5000, 500
_STOPPED = "llmbench stopped the run"
_NOT_STORED = "the run holds no reply to this very request: it failed or was never sent, or the prompt has changed"


class DispatcherClient:
    """Used from pytest's thread, xdist's receiver threads and its own listener.

    Only the models that the dispatcher was started with are asked; for others, stored replies are served. With a
    `window`, few requests are ahead of the items, so that a run that may stop early wastes few.
    """

    def __init__(
        self, store: Store, run_id: str, process: subprocess.Popen[bytes] | None, window: Window | None
    ) -> None:
        self._store, self._run_id, self._window = store, run_id, window
        self.stored_before = frozenset(store.reply_keys(run_id))
        self._stored = set(self.stored_before)
        self._earlier_outcomes = store.outcome_keys(run_id)
        self._outcomes: dict[str, str] = {}
        """Where those of this command's episodes are stored. An earlier one serves only where none may be run."""
        self._prepared: SimpleQueue[Prepared] = SimpleQueue()
        self._lock = threading.RLock()
        self._held: dict[str, Request] = {}
        self._sent: set[str] = set()
        self._unclaimed: dict[str, str] = {}
        """The models of those that are ahead."""
        self._dropped: dict[str, NoReply] = {}
        self._misses: dict[str, NoReply] = {}
        self._waiters: dict[str, list[Callable[[Response], None]]] = {}
        self._askable: set[str] = set()
        self._halt: NoReply | None = None
        self.fatal: str | None = None
        self.notes: list[str] = []
        self.latest_notes: list[str] = []
        self.activity: str | None = None
        self.arrived = 0
        self.spent: float | None = None
        self.may_have_spent: float | None = None
        self._process = process
        self._listener = threading.Thread(target=self._listen, name="llmbench-client", daemon=True)
        if process:
            self._listener.start()

    def start(self, start: Start) -> None:
        if self._process:
            self._askable = {model.name for model in (*start.settings.models, *start.settings.judges)}
        self._write(start)

    def prepare(self, demands: list[Demand]) -> None:
        """Loads the applications and the worlds. Raises UserError if any is unfit."""
        if self._process and demands:
            self._write(Prepare(demands))
            if problems := self._prepared.get().problems:
                raise UserError(*problems)

    def may_send(self, request: Request) -> bool:
        return request.model in self._askable

    @property
    def expected(self) -> int:
        return len(self._sent) + len(self._held)

    @property
    def sent(self) -> int:
        return len(self._sent)

    def look_ahead(self, requests: Iterable[Request]) -> None:
        with self._lock:
            self._held |= {r.key: r for r in requests if r.key not in self._sent and not self._is_known(r)}
            batch = self._release()
        self._write(batch)

    def _is_known(self, request: Request) -> bool:
        if request.model in self._dropped:
            return True
        if request.logged is not None and request.key not in self._stored and not self._halt:
            self.save(request, Completion(request.logged))
        return bool(
            self._halt or request.key in self._stored or request.key in self._misses or not self.may_send(request)
        )

    def watch(self, request: Request, deliver: Callable[[Response], None]) -> None:
        """Like `call_back`, but it does not cause the request to be sent."""
        with self._lock:
            if not (is_known := self._is_known(request)):
                self._waiters.setdefault(request.key, []).append(deliver)
        if is_known:
            deliver(self._dropped.get(request.model) or self._answer(self._place_of(request)))

    def call_back(self, request: Request, deliver: Callable[[Response], None]) -> None:
        key, urgent = request.key, None
        with self._lock:
            if self._unclaimed.pop(key, None) and self._window:
                self._window.used += 1
            is_known = self._is_known(request)
            if not is_known:
                self._waiters.setdefault(key, []).append(deliver)
                if key not in self._sent:
                    self._held.pop(key, None)
                    self._sent.add(key)
                    urgent = Batch([request], urgent=True)
            ahead = self._release()
        self._write(urgent)
        self._write(ahead)
        if is_known:
            deliver(self._dropped.get(request.model) or self._answer(self._place_of(request)))

    def _place_of(self, request: Request) -> str:
        if request.episode is None or self.may_send(request):
            return request.key
        return self._earlier_outcomes.get(request.key) or former_key(request) or request.key

    def reuse(self, request: Request) -> None:
        """For a reply that would not come through the dispatcher."""
        with self.fatal_on_error():
            self._stored |= self._store.reuse(self._run_id, [request])

    def save(self, request: Request, completion: Completion) -> None:
        """Store a reply that did not come through the dispatcher."""
        with self.fatal_on_error():
            self._store.save_replies(self._run_id, [(request, completion)])
            self._stored.add(request.key)
        if completion.cost is not None:
            self.spent = (self.spent or 0) + completion.cost

    def halt(self, message: str, reason: Reason = Reason.HALTED) -> None:
        """Stop the spending at once. Requests in flight are dropped."""
        with self._lock:
            self._halt = self._halt or NoReply(message, reason)
            waiters, self._waiters = self._waiters, {}
        self._prepared.put(Prepared((self.fatal or message,)))
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.close()
        for waiting in waiters.values():
            for deliver in waiting:
                deliver(self._halt)

    def drop(self, models: Iterable[str], why: NoReply) -> None:
        """They are sent nothing more, and their places in the window go to the others."""
        with self._lock:
            self._dropped |= dict.fromkeys(models, why)
            self._held = {key: request for key, request in self._held.items() if request.model not in self._dropped}
            self._unclaimed = {key: model for key, model in self._unclaimed.items() if model not in self._dropped}

    def close(self) -> None:
        self.halt("the run has ended")
        if self._process and self._process.stdout:
            if not self._sent:
                self._process.kill()  # still importing, perhaps, and with nothing to tidy
            self._process.wait()
            self._listener.join(timeout=2)
            if not self._listener.is_alive():
                self._process.stdout.close()

    def _release(self) -> Batch | None:
        if not self._held or self._halt:
            return None
        if self._window:
            room = self._window.size - len(self._unclaimed)
        elif (room := _MOST_AT_THE_DISPATCHER - len(self._sent) + self.arrived) < _REFILL:
            return None
        keys = [key for key, _ in zip(self._held, range(room), strict=False)]
        self._sent.update(keys)
        if self._window is not None:
            self._unclaimed |= {key: self._held[key].model for key in keys}
        return Batch([self._held.pop(key) for key in keys]) if keys else None

    def _write(self, message: Start | Prepare | Batch | None) -> None:
        """Never under the lock: a full pipe must not keep the listener from draining the other one."""
        if message and self._process and self._process.stdin:
            with contextlib.suppress(OSError, ValueError):  # halted, or dead, which the listener reports
                self._process.stdin.write(pickle.dumps(message))
                self._process.stdin.flush()

    def _answer(self, key: str) -> Response:
        if self._halt:
            return self._halt
        if key not in self._stored:
            return self._misses.get(key) or NoReply(_NOT_STORED)
        with self.fatal_on_error():
            return self._store.completion(self._run_id, self._outcomes.get(key, key))
        return NoReply(_STOPPED, Reason.HALTED)

    @contextlib.contextmanager
    def fatal_on_error(self) -> Iterator[None]:
        """A store that fails ends the run, since further replies would be paid for and lost.

        So does any fault on a thread that items are waiting for, which would otherwise hang them.
        """
        try:
            yield
        except UserError as error:
            self._fail(describe(error))
        except Exception as error:
            self._fail(f"llmbench failed: {type(error).__name__}: {error}")

    def _fail(self, message: str) -> None:
        if not self._halt:
            self.fatal = message
            self.halt(_STOPPED)

    def _listen(self) -> None:
        assert self._process and self._process.stdout
        with self.fatal_on_error(), contextlib.suppress(EOFError, pickle.UnpicklingError, OSError):
            while True:
                for event in pickle.load(self._process.stdout):
                    self._handle(event)
                with self._lock:
                    more = None if self._window else self._release()
                self._write(more)
        self._fail(f"the dispatcher process ended unexpectedly (exit code {self._process.wait()})")

    def _handle(self, event: Event) -> None:
        match event:
            case Settled(key, miss, stored_as):
                with self._lock:
                    self._outcomes |= {key: stored_as} if stored_as else {}
                    if miss:
                        self._misses[key] = miss
                    else:
                        self._stored.add(key)
                    waiting = self._waiters.pop(key, [])
                self.arrived += 1
                self.activity = None
                for deliver in waiting:
                    with self.fatal_on_error():
                        deliver(self._answer(key))
            case Busy(at_once) if self._window:
                self._window.most_at_once = at_once
            case Spent(amount):
                self.spent = (self.spent or 0) + amount
            case Prepared():
                self._prepared.put(event)
            case Note(text, passing=True):
                self.activity = text
            case Note(text, is_of_this_command=True):
                self.latest_notes.append(text)
            case Note(text):
                self.notes.append(text)
            case MayHaveSpent(amount):
                self.may_have_spent = amount
            case Fatal(message):
                self._fail(message)
