"""The pacer against simulated servers, on a simulated clock."""

import heapq
import itertools
import random
import statistics

import pytest

from pytest_llmbench.engine.dispatcher.pacer import Pacer


@pytest.fixture
def simulate(monkeypatch):
    def run(durations, slots=10_000, cap=10_000, prefill=1.0, start=2, stray=lambda: False):
        """Returns the time taken, and each latency over its true duration. `prefill` is the share before a token."""
        now, events, order = 0.0, [], itertools.count()
        monkeypatch.setattr("time.monotonic", lambda: now)
        pacer, waiting, queued, serving, inflation = Pacer(None, start, None), list(durations), [], 0, []
        refused = set()
        while waiting or queued or events:
            while waiting and pacer.in_flight < pacer.limit:
                flight, duration = pacer.begin(None), waiting.pop()
                if serving + len(queued) >= cap or stray():
                    heapq.heappush(events, (now + 0.005, next(order), "refused", flight, duration))
                else:
                    queued.append((flight, duration))
            while queued and serving < slots:
                flight, duration = queued.pop(0)
                serving += 1
                for share, kind in ((prefill, "token"), (1, "end")):
                    heapq.heappush(events, (now + share * duration, next(order), kind, flight, duration))
            now, _, kind, flight, duration = heapq.heappop(events)
            if kind == "token":
                flight.token()
                continue
            if kind == "end":
                serving -= 1
                flight.finish(0)
                inflation.append((now - flight.started) / duration)
            pacer.end(flight)
            if kind == "refused":
                pacer.throttled(is_firm=duration in refused)
                refused.add(duration)
                waiting.append(duration)
        return now, inflation

    return run


def durations(kind, count, seed):
    rng = random.Random(seed)
    return [1 + rng.random() / 100 if kind == "steady" else rng.lognormvariate(-0.32, 0.8) for _ in range(count)]


SHAPES = pytest.mark.parametrize(("kind", "prefill"), list(itertools.product(["steady", "varied"], [0.1, 1])))


@SHAPES
@pytest.mark.parametrize("start", [2, pytest.param(16, marks=pytest.mark.slow)])
def test_it_climbs_on_a_server_without_limits(simulate, kind, prefill, start):
    times = [simulate(durations(kind, 900, seed), prefill=prefill, start=start)[0] for seed in range(10)]
    assert statistics.median(times) < 25 and max(times) < 60


@SHAPES
@pytest.mark.parametrize("slots", [1, 4])
def test_it_fills_the_slots_without_living_in_the_queue(simulate, kind, prefill, slots):
    works = [durations(kind, 300, seed) for seed in range(11)]
    runs = [(sum(work) / slots, *simulate(work, slots=slots, prefill=prefill)) for work in works]
    assert statistics.median(seconds / ideal for ideal, seconds, _ in runs) < 1.2
    assert statistics.median(statistics.median(inflation) for _, _, inflation in runs) < (1.05 if slots == 1 else 1.7)


@SHAPES
def test_it_finds_a_cap(simulate, kind, prefill):
    times = [simulate(durations(kind, 3000, seed), cap=48, prefill=prefill)[0] for seed in range(5)]
    assert statistics.median(times) < 1.25 * 3000 / 48


@SHAPES
def test_stray_refusals_do_not_wear_the_limit_down(simulate, kind, prefill):
    rng = random.Random(0)
    runs = [
        simulate(durations(kind, 2000, seed), prefill=prefill, stray=lambda: rng.random() < 0.05) for seed in range(5)
    ]
    assert statistics.median(seconds for seconds, _ in runs) < 60


@pytest.mark.parametrize(("requests", "fixed", "first"), [(40, None, 2), (450, None, 4), (5000, None, 8), (900, 1, 1)])
def test_the_first_wave_is_too_small_a_part_of_the_run_to_move_a_percentile(requests, fixed, first):
    pacer = Pacer(fixed, 2, None)
    for _ in range(requests):
        pacer.expect_a_request()
    assert pacer.limit == first


def test_more_requests_do_not_undo_what_was_learnt():
    pacer = Pacer(None, 2, None)
    (flight := pacer.begin(None)).finish(0)
    pacer.end(flight)
    for _ in range(5000):
        pacer.expect_a_request()
    assert pacer.limit == 2
