"""How many requests an endpoint gets at once, and when.

Latency alone cannot tell a queue from a slow reply, so the pacer looks for proof of free slots instead.
The limit goes up to four times what is proven. A round of replies that proves far fewer slots brings
it down to what was proven, and 429s bring it down to what was accepted. After either, the limit is tried
upwards again, less often each time that fails.
"""

import math
import time
from collections import deque
from itertools import islice, takewhile

from pytest_llmbench.engine.dispatcher.flight import Flight

MOST_IN_FLIGHT = 256
_GROWTH = 4
_ABOUT_AS_QUICK = 1.25
_TOO_QUICK_TO_QUEUE_S = 0.01
# Requests sent closer together than this may reach the server in either order.
_SEND_JITTER_S = 0.02
_FIRST_HOLD = 6
_BOLD_START, _REQUESTS_FOR_EACH_AT_THE_START = 8, 100


class Pacer:
    def __init__(self, fixed: int | None, start: int, requests_per_minute: float | None) -> None:
        self.limit = fixed or start
        self.queues_requests = False
        """The server is known to queue, so a wait for another's reply is taken out of the latency."""
        self._is_auto = fixed is None
        self._most = fixed or MOST_IN_FLIGHT
        self._spacing = 60 / requests_per_minute if requests_per_minute else 0
        self._not_before = self._credited_at = 0.0
        self._flights: dict[Flight, None] = {}
        self._endings: deque[float] = deque(maxlen=MOST_IN_FLIGHT)
        self._quickest = math.inf
        self._quickest_of: dict[str, float] = {}
        self._slots = 1
        self._most_streams = 1
        self._round_size = self._round_best = 0
        self._settled_at: int | None = None
        self._is_capped = False
        self._hold = math.inf
        """Replies to wait for before trying a higher limit."""
        self._setbacks = self._refusals_in_a_row = 0
        self._step = 1
        self._requests = 0

    def expect_a_request(self) -> None:
        """A large run starts with more at once. If they queue, they are too few to move its percentiles."""
        self._requests += 1
        if self._is_auto and not self._endings and self._settled_at is None:
            self.limit = max(self.limit, min(self._requests // _REQUESTS_FOR_EACH_AT_THE_START, _BOLD_START))

    @property
    def in_flight(self) -> int:
        return len(self._flights)

    def delay(self) -> float:
        return self._not_before - time.monotonic()

    def begin(self, timeout: float | None, model_id: str = "") -> Flight:
        flight = Flight(timeout, len(self._flights) + 1, model_id)
        flight.on_first_token = lambda: self._weigh(flight)
        self._flights[flight] = None
        if self._spacing:
            self._not_before = time.monotonic() + self._spacing
        return flight

    def end(self, flight: Flight) -> None:
        del self._flights[flight]
        if flight.first_token and (len(self._flights) >= self._slots or self.queues_requests):
            self._credit_the_queue(flight)
        if flight.finished is None:
            return
        self._endings.append(flight.finished)
        self._refusals_in_a_row = 0
        self._hold -= 1
        if self._hold <= 0 and self.limit < self._most:
            self._set_limit(self.limit + self._step)
            self._step *= 2
            self._hold = max(2 * self.limit, 4)

    def throttled(self, is_firm: bool) -> None:
        """Call after `end`. A 429 is firm if it names a wait or meets a retry. A stray one lowers nothing."""
        self._refusals_in_a_row += 1
        accepted = max(len(self._flights), 1)
        is_a_wave = self._refusals_in_a_row > max(self.limit // 4, 2)
        if is_a_wave or (is_firm and self._refusals_in_a_row > max(self._slots // 4, 1)):
            self._slots = min(self._slots, accepted)
        if (is_firm or is_a_wave) and (level := max(accepted, self._slots)) < self.limit:
            self._is_capped = True
            self._settle(level, first_hold=level)

    def _credit_the_queue(self, ended: Flight) -> None:
        """A request that has had no token may only now be reaching a slot."""
        if not self.queues_requests and time.monotonic() - self._credited_at < _TOO_QUICK_TO_QUEUE_S:
            return
        self._credited_at = time.monotonic()
        for flight in self._flights:
            was_behind = flight.sent >= ended.sent
            if flight.first_token is None:
                is_past_the_slots = self._most_streams == 1 or flight.place > self._most_streams
                if was_queued := self.queues_requests and is_past_the_slots:
                    flight.started = time.monotonic()
                if was_queued or (was_behind and flight.company > self._slots):
                    flight.extend(flight.patience)
            flight.place -= was_behind

    def _proven_by(self, flight: Flight) -> int:
        """The slots that a request's first token proves: one for it, and one for each that was served beside it."""
        now = time.monotonic()
        wait = now - flight.sent
        self._quickest = min(self._quickest, wait)
        unfinished = [other for other in self._flights if other is not flight and other.finished is None]
        self._most_streams = max(self._most_streams, 1 + sum(1 for other in unfinished if other.first_token))
        closing = [other.finished for other in self._flights if other is not flight and other.finished]
        if wait < _TOO_QUICK_TO_QUEUE_S and not self._is_capped:
            return flight.company
        overtaken = flight.sent - _SEND_JITTER_S
        beside = sum(1 for other in unfinished if other.first_token or other.sent < overtaken)
        if wait <= _ABOUT_AS_QUICK * self._quickest:
            # It came about as quickly as any ever has, so those that ended meanwhile were beside it too.
            served_since = now - 0.9 * self._quickest
            beside += sum(1 for _ in takewhile(lambda ending: ending > served_since, reversed(self._endings)))
            beside += sum(ending > served_since for ending in closing)
        return beside + 1

    def _note_a_queue(self, flight: Flight, proven: int) -> None:
        """A first token that is late, and follows another reply's end as it would follow its own start."""
        wait, quickest = time.monotonic() - flight.sent, self._quickest_of.get(flight.model_id)
        if flight.company > max(proven, self._slots) and wait > _ABOUT_AS_QUICK * (quickest or 0):
            closing = (other.finished for other in self._flights if other is not flight and other.finished)
            ends = (end - flight.sent for end in (*islice(reversed(self._endings), self._slots + 1), *closing))
            flight.queue_s = max(
                (end for end in ends if 0 < end < wait - (quickest or self._quickest) / 2), default=None
            )
        if flight.queue_s is None:
            self._quickest_of[flight.model_id] = min(wait, quickest or wait)

    def _weigh(self, flight: Flight) -> None:
        proven = self._proven_by(flight)
        self._note_a_queue(flight, proven)
        if proven > self._slots:
            self._slots = proven
            if self._is_well_above_the_last_level(proven):
                self._is_capped = False
            if self._is_auto and not self._is_capped and proven * _GROWTH > self.limit:
                self._set_limit(proven * _GROWTH)
                self._settled_at, self._hold = None, math.inf
            elif proven > self.limit:
                self._set_limit(proven)
        if self._is_auto and max(0.75 * self.limit, 2) <= flight.company <= self.limit:
            self._count_towards_round(proven)

    def _count_towards_round(self, proven: int) -> None:
        self._round_size += 1
        self._round_best = max(self._round_best, proven)
        if self._round_size < self.limit:
            return
        best, self._round_size, self._round_best = self._round_best, 0, 0
        gained_nothing = not self._is_capped and self._settled_at and best <= self._settled_at < self.limit
        if best <= self.limit // 2 or gained_nothing:
            # A queue hides proof, so earlier proof is kept. If that was false, the next round halves it.
            self._slots, self._is_capped = max(best, min(self._slots, self.limit // 2)), False
            self._settle(self._slots, first_hold=max(_FIRST_HOLD, 2 * self._slots))

    def _settle(self, level: int, first_hold: int) -> None:
        if self._settled_at is None or self._is_well_above_the_last_level(level):
            self._setbacks = 0
        elif self.limit > self._settled_at:
            self._setbacks = min(self._setbacks + 1, 4)
        self._settled_at, self._step, self._hold = level, 1, first_hold * 3**self._setbacks
        self._set_limit(level)

    def _is_well_above_the_last_level(self, level: int) -> bool:
        return self._settled_at is not None and level > 1.25 * self._settled_at + 1

    def _set_limit(self, limit: int) -> None:
        self.limit = min(limit, self._most)
        self._round_size = self._round_best = 0
