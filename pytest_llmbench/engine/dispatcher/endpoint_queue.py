"""The queue of one endpoint, and the one retry loop."""

from __future__ import annotations

import asyncio
import heapq
import math
import random
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from pytest_llmbench.engine.cost import cost_for
from pytest_llmbench.engine.dispatcher.account import Size
from pytest_llmbench.engine.dispatcher.budget import Budget, Permission
from pytest_llmbench.engine.dispatcher.flight import Flight
from pytest_llmbench.engine.dispatcher.model_limits import ModelLimits
from pytest_llmbench.engine.dispatcher.pacer import Pacer
from pytest_llmbench.engine.dispatcher.served import ServedNames
from pytest_llmbench.records.completion import Completion, Reason, Response
from pytest_llmbench.records.request import Request
from pytest_llmbench.records.services import is_azure, service_at
from pytest_llmbench.records.settings import Model, Provider, Settings
from pytest_llmbench.sources.source import Cause, Failure, Scope, Source

LONGEST_WAIT_S = 150
LONGEST_LOAD_S = 600
_START_NEARBY, _START_REMOTE = 2, 16
_FIRST_BACKOFF_S = 0.4
_LATELY_S = 2


@dataclass(order=True, slots=True)
class Pending:
    rank: int
    request: Request = field(compare=False)
    model: Model = field(compare=False)
    size: Size = field(compare=False)
    wasted: float | None = field(default=None, compare=False)
    """The known cost of attempts that left no reply."""
    failures: int = field(default=0, compare=False)
    was_throttled: bool = field(default=False, compare=False)
    needs_its_whole_cap: bool = field(default=False, compare=False)
    flight: Flight | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Sent:
    """An episode's call, for which somebody in this process waits."""

    pending: Pending
    response: asyncio.Future[Response]

    def has_begun(self) -> bool:
        return bool(self.pending.flight and self.pending.flight.streamed)


class Shared(Protocol):
    """What the queues of a run share."""

    settings: Settings
    budget: Budget

    def deliver(self, pending: Pending, completion: Completion) -> None: ...
    def miss(self, pending: Pending, failure: Failure, reason: Reason) -> None: ...
    def announce(self, text: str) -> None: ...
    def note(self, text: str) -> None: ...
    def spawn(self, work: asyncio.Future[None]) -> None: ...
    def wake(self) -> None: ...


class EndpointQueue:
    def __init__(self, provider: Provider, source: Source, served: ServedNames, shared: Shared) -> None:
        self._provider, self.source, self._served, self._shared = provider, source, served, shared
        fixed = provider.concurrency or source.default_concurrency
        self.pacer = Pacer(fixed, _START_NEARBY if provider.is_nearby else _START_REMOTE, provider.requests_per_minute)
        self._queues: dict[str, list[Pending]] = {}
        """By column."""
        self._stopped: dict[str | None, Failure] = {}
        """By model id; None stands for the whole endpoint."""
        self._out_of_budget: dict[str, Failure] = {}
        """By column, since each has its own price and cap."""
        self._is_open = self._is_preparing = False
        self._turn: str | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._limits: defaultdict[str, ModelLimits] = defaultdict(ModelLimits)
        self._backing_off = 0

    def take(self, pending: Pending) -> None:
        self._limits[pending.model.id].requests += 1
        self.pacer.expect_a_request()
        self._add(pending)

    def _add(self, pending: Pending) -> None:
        if failure := self._why_stopped(pending.model):
            self._shared.miss(pending, failure, Reason.STOPPED)
        else:
            heapq.heappush(self._queues.setdefault(pending.model.name, []), pending)

    def _why_stopped(self, model: Model) -> Failure | None:
        return self._stopped.get(None) or self._stopped.get(model.id) or self._out_of_budget.get(model.name)

    def start_one(self) -> bool:
        """Start the next request, if everything allows it."""
        if self._is_preparing or self.pacer.in_flight >= self.pacer.limit:
            return False
        budget, held_until = self._shared.budget, []
        for pending in self._next_pending():
            limits = self._limits[pending.model.id]
            if limits.not_before > time.monotonic() or limits.in_flight + 1 > limits.most_in_flight:
                held_until += [limits.not_before] * (limits.in_flight + 1 <= limits.most_in_flight)
                continue
            permission = budget.permission_for(pending.model, pending.size)
            if permission is Permission.GO:
                return self._start(pending)
            if permission is Permission.STOP:
                why = budget.why_stopped(pending.model, pending.size)
                self._out_of_budget[pending.model.name] = Failure(Cause.ERROR, why, Scope.MODEL)
                self._clear_stopped()
                return True
        if held_until:
            self._wake_in(min(held_until) - time.monotonic())
        return False

    def _wake_in(self, seconds: float) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = asyncio.get_running_loop().call_later(seconds, self._shared.wake)

    def _start(self, pending: Pending) -> bool:
        if not self._is_open or (self.takes_turns and self._turn != pending.model.id):
            if not self.pacer.in_flight:
                self._is_preparing = True
                self._shared.spawn(asyncio.ensure_future(self._prepare(pending.model)))
            return False
        if (delay := self.pacer.delay()) > 0:
            self._wake_in(delay)
            return False
        self._shared.budget.reserve(pending.model, pending.size)
        heapq.heappop(self._queues[pending.model.name])
        pending.flight = flight = self.pacer.begin(self._shared.settings.request_timeout, pending.model.id)
        self._limits[pending.model.id].in_flight += 1
        self._shared.spawn(asyncio.ensure_future(self._attempt(pending, flight)))
        return True

    @property
    def takes_turns(self) -> bool:
        stated = self._provider.one_model_at_a_time
        return self.source.queues_requests if stated is None else stated

    def _next_pending(self) -> list[Pending]:
        """The first of each column that may go now, in order."""
        firsts = sorted(queue[0] for queue in self._queues.values() if queue)
        if self._turn is None:
            return firsts
        current = [pending for pending in firsts if pending.model.id == self._turn]
        # A short wait for a retry costs less than swapping the weights twice.
        return current if current or self._backing_off else firsts

    async def _prepare(self, model: Model) -> None:
        try:
            if not self._is_open:
                await self.source.open()
                self._is_open, self.pacer.queues_requests = True, self.source.queues_requests
            if self.takes_turns:
                self._turn = None
                self._shared.announce(f"loading {model.name}")
                await self.source.load(model)
                self._turn = model.id
        except Failure as failure:
            self._stop([model.id if failure.scope is Scope.MODEL else None], failure)
        self._is_preparing = False
        self._shared.wake()

    async def _attempt(self, pending: Pending, flight: Flight) -> None:
        request, limits = pending.request, self._limits[pending.model.id]
        rate = None if pending.needs_its_whole_cap or request.passed else self.source.token_rate(pending.model.id)
        if cap := limits.fitting_cap(request.prompt.max_tokens, rate):
            request = replace(request, prompt=replace(request.prompt, max_tokens=cap))
        try:
            outcome: Completion | Failure = await self._ask(request, flight)
        except Failure as failure:
            outcome, flight.finished = failure, None
        self.pacer.end(flight)
        limits.in_flight -= 1
        is_cut = outcome.truncated if isinstance(outcome, Completion) else outcome.cause is Cause.REJECTED
        if cap and is_cut:  # a service may reject a tool call that the cap cut in two
            self._ask_again_whole(pending, outcome if isinstance(outcome, Completion) else outcome.usage, cap)
        elif isinstance(outcome, Completion):
            limits.served(outcome.completion_tokens, pending.needs_its_whole_cap)
            self._take_reply(pending, _measured(outcome, flight, pending.model, self.source.queues_requests))
        elif outcome.cause in (Cause.REFUSED, Cause.REJECTED):
            self._keep(pending, _forfeited(outcome, flight, pending.model))
        else:
            self._discard(pending, outcome.usage if outcome.billed else None)
            self._react(pending, outcome)
        self._shared.wake()

    def _ask_again_whole(self, pending: Pending, usage: Completion, cap: int) -> None:
        self._shared.note(
            f"the cap counts against the token rate of {pending.model.name}, so a lower one is tried first; replies "
            "that it cut short were asked for again, and both are paid for"
        )
        self._limits[pending.model.id].cut_at(cap)
        self._discard(pending, usage)
        pending.needs_its_whole_cap = True
        self._add(pending)

    def _take_reply(self, pending: Pending, completion: Completion) -> None:
        if clash := self._served.clash(pending.model, completion.served_model):
            self._discard(pending, completion)
            self._stop(list(clash[0]), Failure(Cause.ERROR, clash[1], Scope.MODEL))
            self._add(pending)
        else:
            self._keep(pending, completion)

    def _keep(self, pending: Pending, completion: Completion) -> None:
        self._shared.budget.release(pending.model, pending.size).add_reply(pending.size, completion)
        self._shared.deliver(pending, completion)

    def _discard(self, pending: Pending, usage: Completion | None) -> None:
        """With no `usage`, the attempt was not billed."""
        account = self._shared.budget.release(pending.model, pending.size)
        if usage and (cost := account.add_waste(pending.size, usage)):
            pending.wasted = (pending.wasted or 0) + cost

    async def _ask(self, request: Request, flight: Flight) -> Completion:
        try:
            async with asyncio.timeout(None) as flight.deadline:
                flight.restart()
                return await self.source.ask(request, flight)
        except TimeoutError:
            whole = self._shared.settings.request_timeout
            message = f"timed out after {whole:g} s" if whole else f"timed out: no token for {flight.patience:g} s"
            # A model that was answering, only too slowly, would be as slow again, and paid for again.
            is_final = whole and flight.streamed
            raise Failure(Cause.ERROR if is_final else Cause.TRANSIENT, message, billed=True) from None
        finally:
            flight.deadline = None

    def _react(self, pending: Pending, failure: Failure) -> None:
        match failure.cause:
            case Cause.THROTTLED | Cause.LOADING:
                if failure.cause is Cause.THROTTLED:
                    self._slow_down(pending, is_firm=bool(failure.wait) or pending.was_throttled)
                    pending.was_throttled = True
                self._wait(pending.model, failure)
                self._add(pending)
            case Cause.TRANSIENT if pending.failures < self._shared.settings.retries:
                backoff = _FIRST_BACKOFF_S * 2 ** min(pending.failures, 6) * random.uniform(1, 1.5)
                pending.failures += 1
                self._backing_off += 1
                delay = min(max(failure.wait or 0, backoff), LONGEST_WAIT_S)
                asyncio.get_running_loop().call_later(delay, self._requeue, pending)
            case Cause.UNSUPPORTED:
                self._shared.miss(pending, failure, Reason.UNSUPPORTED)
            case _ if failure.scope is not Scope.CASE:
                self._stop([pending.model.id if failure.scope is Scope.MODEL else None], failure)
                self._add(pending)
            case _:
                if pending.failures:
                    failure.hint += f" (tried {pending.failures + 1} times)"
                self._shared.miss(pending, failure, Reason.STOPPED if failure.is_shared else Reason.FAILED)

    def _requeue(self, pending: Pending) -> None:
        self._backing_off -= 1
        self._add(pending)
        self._shared.wake()

    def _slow_down(self, pending: Pending, is_firm: bool) -> None:
        """The limit is the endpoint's only if each model that has work meets it."""
        limits = self._limits[pending.model.id]
        limits.throttled_at = now = time.monotonic()
        waiting = {queue[0].model.id for queue in self._queues.values() if queue}
        busy = [own for model_id, own in self._limits.items() if own.in_flight or model_id in waiting]
        if self.takes_turns or all(now - own.throttled_at < _LATELY_S for own in busy):
            self.pacer.throttled(is_firm)
            for own in busy:  # each took the first 429s for its own
                own.most_in_flight = math.inf
        elif is_firm:
            limits.most_in_flight = max(limits.in_flight, 1)

    def _wait(self, model: Model, failure: Failure) -> None:
        is_loading = failure.cause is Cause.LOADING
        wait, in_all = self._limits[model.id].hold(failure.wait, longest_pause=2 if is_loading else 10)
        if in_all > (longest := LONGEST_LOAD_S if is_loading else LONGEST_WAIT_S):
            hint = f"; stopped, since the wait would be {in_all:,.0f} s and the limit is {longest} s"
            self._stop(
                [model.id], Failure(Cause.ERROR, f"{self._provider.endpoint}: {failure}", Scope.MODEL, hint=hint)
            )
        elif is_loading:
            self._shared.announce(f"waiting for {self._provider.endpoint} to finish loading its model")
        elif wait >= 2:
            self._shared.announce(f"{self._provider.endpoint} is rate limiting {model.name}; waiting {wait:.0f} s")

    def _stop(self, model_ids: list[str | None], failure: Failure) -> None:
        for model_id in model_ids:
            self._stopped.setdefault(model_id, failure)
        self._clear_stopped()

    def _clear_stopped(self) -> None:
        for name in [name for name, queue in self._queues.items() if queue and self._why_stopped(queue[0].model)]:
            for pending in self._queues.pop(name):
                self._add(pending)


def _forfeited(failure: Failure, flight: Flight, model: Model) -> Completion:
    """The reply that stands for a failure that scores 0. It has a first token if the model had begun."""
    began = round((flight.first_token or time.monotonic()) - flight.started, 6) if failure.billed else None
    name = "refusal" if failure.cause is Cause.REFUSED else "rejected"
    return _priced(failure.usage, model, ttft_s=began, **{name: str(failure)})


def _measured(completion: Completion, flight: Flight, model: Model, knows_its_queue: bool) -> Completion:
    assert flight.finished is not None
    return _priced(
        completion,
        model,
        latency_s=round(flight.finished - flight.started, 6),
        ttft_s=flight.first_token and round(flight.first_token - flight.started, 6),
        queue_s=round(flight.queue_s, 6) if flight.queue_s and not knows_its_queue and not _is_public(model) else None,
    )


def _is_public(model: Model) -> bool:
    """Such a service's queue is a part of its speed, since ours are not the requests that fill it."""
    endpoint = model.provider.endpoint
    return bool(service_at(endpoint) or is_azure(endpoint) or (model.price and model.price.table))


def _priced(completion: Completion, model: Model, **changes: Any) -> Completion:
    return replace(completion, cost=cost_for(model, completion), is_priced_by_us=completion.cost is None, **changes)
