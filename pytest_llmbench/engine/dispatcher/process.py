"""The dispatcher process. It sends the requests of a run, with the keys that it is given, until its input closes."""

import asyncio
import contextlib
import gc
import itertools
import os
import pickle
import queue
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO

from pytest_llmbench.children import own_pipes
from pytest_llmbench.config.leaks import without_key_shapes
from pytest_llmbench.display import clip, printable
from pytest_llmbench.engine.dispatcher.account import Size
from pytest_llmbench.engine.dispatcher.budget import Budget
from pytest_llmbench.engine.dispatcher.endpoint_queue import EndpointQueue, Pending, Sent
from pytest_llmbench.engine.dispatcher.messages import (
    Batch,
    Busy,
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
from pytest_llmbench.engine.dispatcher.served import ServedNames
from pytest_llmbench.engine.dispatcher.window import SLOW_S
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.codec import from_data, to_data
from pytest_llmbench.records.completion import Completion, NoReply, Reason, Response
from pytest_llmbench.records.request import Request
from pytest_llmbench.records.settings import Model, Provider
from pytest_llmbench.sources.embedded.source import Embedded
from pytest_llmbench.sources.http.endpoint import Endpoint
from pytest_llmbench.sources.source import Failure, Source

if TYPE_CHECKING:
    from pytest_llmbench.engine.episodes.scheduler import Episodes

_URGENT = -(10**12)
_GRACE_S = 2


def main() -> None:
    commands, events = own_pipes()
    with contextlib.suppress(EOFError, BrokenPipeError):
        loop = asyncio.new_event_loop()
        loop.run_until_complete(Dispatcher(pickle.load(commands), events).serve(commands))
    os._exit(0)  # tidying up would only delay the run's end


class Dispatcher:
    def __init__(self, start: Start, events: BinaryIO) -> None:
        self.settings = start.settings
        self._start, self._events = start, events
        asked = (*start.settings.models, *start.settings.judges, *start.settings.fixed_models)
        self._models = {model.name: model for model in asked}
        self._endpoints: dict[tuple[str, bool], EndpointQueue] = {}
        """By provider, and by whether it takes the calls that are not for generation, which have another pace."""
        self._episodes: Episodes | None = None
        self._calls: dict[str, Sent] = {}
        """Those of episodes that are on their way."""
        self._ranks, self._most_at_once = itertools.count(), 0
        self._inbox: queue.SimpleQueue[Batch | Prepare] = queue.SimpleQueue()
        self._outbox: list[Event] = []
        self._arrived: list[tuple[Pending, Completion]] = []
        self._is_waking = False
        self._notes: set[str] = set()
        self._tasks: set[asyncio.Future[None]] = set()
        self._halted = threading.Event()
        self._ended = asyncio.Event()

    async def serve(self, commands: BinaryIO) -> None:
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=[commands], daemon=True).start()
        with self._fatal_on_error():
            self._store = Store(self._start.store_folder)
            self.budget = Budget(self.settings.budget, self._models.values(), self._store, self._start.run_id)
            for model in self._models.values():
                if not model.provider.has_no_server:
                    self.queue_of(model)
        gc.freeze()
        gc.set_threshold(20_000)  # the requests in flight are thousands of objects, and no garbage yet
        gc.enable()
        await self._ended.wait()
        if self._is_waking:
            self._go_on()
        for task in self._tasks:
            task.cancel()
        if self._episodes:
            self._episodes.close()
        if self._endpoints and (amount := self.budget.may_have_spent()):
            self._send(MayHaveSpent(amount))
        self._flush()
        for endpoint in self._endpoints.values():
            await endpoint.source.close()

    def _listen(self, commands: BinaryIO) -> None:
        """On a thread, so that a halt is never late."""
        with contextlib.suppress(EOFError, pickle.UnpicklingError, OSError):
            while True:
                self._inbox.put(pickle.load(commands))
                self._loop.call_soon_threadsafe(self._take_batch)
        self._halt()
        threading.Event().wait(_GRACE_S)
        os._exit(0)

    def _halt(self) -> None:
        self._halted.set()
        self._loop.call_soon_threadsafe(self._ended.set)

    @contextlib.contextmanager
    def _fatal_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            known = isinstance(error, UserError)
            message = str(error) if known else f"the dispatcher failed: {type(error).__name__}: {error}"
            self._send(Fatal(self._start.keys.redact(message)))
            self._halt()
            for task in self._tasks:
                task.cancel()  # before any is sent whose reservation could not be stored

    def queue_of(self, model: Model, is_other: bool = False) -> EndpointQueue:
        if (name := (model.provider.name, is_other)) not in self._endpoints:
            provider = replace(model.provider, one_model_at_a_time=False) if is_other else model.provider
            models = [each for each in self._models.values() if each.provider.name == provider.name]
            served = ServedNames(models, self._store.served_names(self._start.run_id), self.note)
            self._endpoints[name] = EndpointQueue(provider, self._source(provider), served, self)
        return self._endpoints[name]

    def _source(self, provider: Provider) -> Source:
        if provider.is_embedded:
            return Embedded(self.note, self._models)
        key = self._start.keys.by_provider.get(provider.name, "")
        prices = [model.price for model in self._models.values() if model.provider.name == provider.name]
        is_budgeted = self.settings.budget is not None and any(price and price.output for price in prices)
        swept = {model.name for model in self.settings.models if self.settings.is_sweep}
        return Endpoint(provider, key, self.note, self._models, cap_is_needed=is_budgeted, swept=swept)

    def _take_batch(self) -> None:
        batch = self._inbox.get()
        if self._halted.is_set():
            return
        if isinstance(batch, Prepare):
            self.spawn(asyncio.ensure_future(self._prepare(batch)))
            return
        with self._fatal_on_error():
            reused = self._reused([request for request in batch.requests if not request.episode])
            for request in batch.requests:
                model = self._models[request.model]
                rank = next(self._ranks) + _URGENT * batch.urgent
                if request.key in reused:
                    self._send(Settled(request.key))
                elif self._episodes and request.episode:
                    self._episodes.take(request, model, rank)
                else:
                    self.queue_of(model).take(Pending(rank, request, model, Size.of(request)))
        self.wake()

    def _reused(self, requests: list[Request]) -> set[str]:
        return self._store.reuse(self._start.run_id, requests) if self.settings.reuses else set()

    async def _prepare(self, prepare: Prepare) -> None:
        from pytest_llmbench.engine.episodes.scheduler import Episodes

        named = {name for each in prepare.demands if each.spec.target for name in each.spec.target.keys}
        others = self._start.keys.others | {os.environ[name].strip() for name in named & os.environ.keys()}
        self._start = replace(self._start, keys=replace(self._start.keys, others=others))
        self._episodes = Episodes(self._start, self._store, self)
        try:
            await self._episodes.prepare(prepare.demands)
            self._send(Prepared())
        except UserError as error:
            self._send(Prepared(tuple(self._without_any_key(each) for each in error.args)))

    def call(self, request: Request, model: Model, rank: int) -> Sent:
        """A call of an episode. What the run holds, or has on its way, is not sent again."""
        if request.key in self._calls:
            return self._calls[request.key]
        sent = Sent(pending := Pending(rank, request, model, Size.of(request)), self._loop.create_future())
        with self._fatal_on_error():
            self._reused([request])
            if stored := self._store.find_completion(self._start.run_id, request.key):
                sent.response.set_result(stored)
                return sent
            self._calls[request.key] = sent
            self.budget.open_account(self._models.setdefault(model.name, model))
            self.queue_of(model, is_other=bool(request.passed and not request.passed.api)).take(pending)
            self.wake()
        return sent

    def conclude(self, request: Request, model: Model, outcome: Completion) -> None:
        assert outcome.episode is not None
        # What it prints may hold a key of its own, as from a .env file.
        key, log, error = outcome.episode.key, outcome.episode.log, outcome.episode.error
        told = replace(outcome.episode, log=self._without_any_key(log), error=error and self._without_any_key(error))
        outcome = replace(outcome, episode=told)
        self._store.save_outcome(self._start.run_id, replace(request, key=key), self._without_keys(outcome))
        self.budget.add_own_cost(model, outcome.cost or 0)
        self._spend(outcome.cost)
        self._send(Settled(request.key, stored_as=key))

    def _has_room(self) -> bool:
        return self.settings.concurrency is None or self._in_flight() < self.settings.concurrency

    def _in_flight(self) -> int:
        return sum(endpoint.pacer.in_flight for endpoint in self._endpoints.values())

    def wake(self) -> None:
        """At the loop's next turn, so that replies that come together are stored in one transaction."""
        if not self._is_waking:
            self._is_waking = True
            self._loop.call_soon(self._go_on)

    def _go_on(self) -> None:
        """Start all that can start. The least busy endpoint goes first, so that a shared limit is shared fairly."""
        self._is_waking = False
        with self._fatal_on_error():
            self._store_arrivals()
            while not self._halted.is_set() and self._has_room():
                if not any(
                    endpoint.start_one()
                    for endpoint in sorted(self._endpoints.values(), key=lambda endpoint: endpoint.pacer.in_flight)
                ):
                    break
            if self._episodes and not self._halted.is_set():
                self._episodes.start_all()
            self.budget.save()

    def spawn(self, work: asyncio.Future[None]) -> None:
        self._tasks.add(work)
        work.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Future[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            with self._fatal_on_error():
                task.result()

    def _without_any_key(self, text: str) -> str:
        """The known ones first: a shape may match only a key's start, and leave the rest too short to be known."""
        return without_key_shapes(self._start.keys.redact(text))

    def _without_keys(self, completion: Completion) -> Completion:
        if not self._start.keys.secrets:
            return completion
        data = to_data(completion)
        redacted = _redacted(data, self._start.keys.redact)
        return completion if redacted == data else from_data(Completion, redacted)

    def deliver(self, pending: Pending, completion: Completion) -> None:
        self._arrived.append((pending, self._without_keys(completion)))
        if (completion.latency_s or 0) > SLOW_S and (at_once := self._in_flight() + 1) > self._most_at_once:
            self._most_at_once = at_once
            self._send(Busy(at_once))

    def _store_arrivals(self) -> None:
        """Before anything more is sent, so that a crash loses no more than the requests in flight."""
        arrived, self._arrived = self._arrived, []
        if arrived:
            self._store.save_replies(self._start.run_id, [(pending.request, reply) for pending, reply in arrived])
        for pending, completion in arrived:
            self._spend(completion.cost)
            self._settle(pending, completion)

    def miss(self, pending: Pending, failure: Failure, reason: Reason) -> None:
        # Redact before clipping, or the cut could leave part of a key that no longer matches.
        redact = self._start.keys.redact
        message = clip(redact(str(failure)), 500) + printable(redact(failure.hint))
        answer = failure.answer and replace(failure.answer, body=redact(failure.answer.body))
        self._settle(pending, NoReply(message, reason, answer))

    def _settle(self, pending: Pending, response: Response) -> None:
        self._spend(pending.wasted)
        if waiting := self._calls.pop(pending.request.key, None):
            waiting.response.set_result(response)
        else:
            self._send(Settled(pending.request.key, response if isinstance(response, NoReply) else None))

    def _spend(self, amount: float | None) -> None:
        if amount is not None:
            self._send(Spent(amount))

    def announce(self, text: str) -> None:
        self._send(Note(text, passing=True))

    def note(self, text: str, is_of_this_command: bool = False) -> None:
        if text not in self._notes:
            self._notes.add(text)
            self._send(Note(clip(self._start.keys.redact(text), 500), is_of_this_command=is_of_this_command))

    def _send(self, event: Event) -> None:
        if not self._outbox:
            self._loop.call_soon(self._flush)
        self._outbox.append(event)

    def _flush(self) -> None:
        events, self._outbox = self._outbox, []
        with contextlib.suppress(OSError):  # pytest has gone, and `_listen` is halting
            pickle.dump(events, self._events)
            self._events.flush()


def _redacted(data: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {name: _redacted(value, redact) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return type(data)(_redacted(item, redact) for item in data)
    return redact(data) if isinstance(data, str) else data
