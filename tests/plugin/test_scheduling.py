import asyncio
import signal
from collections import Counter

import psutil
import pytest
from endpoint import after
from in_process import with_and_without_workers
from project import wait_until


def held_until_in_flight(endpoint, count):
    """No reply is given until that many requests have been in flight at once."""

    async def behaviour(request):
        while endpoint.peak < count:
            await asyncio.sleep(0.01)
        return "ok"

    return behaviour


@with_and_without_workers
def test_the_limit_is_reached_and_never_passed(project, endpoint, workers):
    endpoint.behaviour = held_until_in_flight(endpoint, 64)
    for file in range(10):
        project.cases([f"q{file}-{n}" for n in range(10)], name=f"part{file}")
    ran = project.run("--llm-concurrency=64", "--llm-timeout=30", *workers, models="a,b")
    assert ran.code == 0 and endpoint.peak == 64 and len(endpoint.requests) == 200


@pytest.mark.parametrize(
    "mode",
    [
        "load",
        "worksteal",
        "each",
        *(pytest.param(mode, marks=pytest.mark.slow) for mode in ("loadfile", "loadscope", "loadgroup")),
    ],
)
def test_no_request_is_sent_twice(project, endpoint, mode):
    endpoint.behaviour = lambda request: "ok" if request.prompt.endswith(("0", "3")) else "no"
    project.cases(10)
    ran = project.run("-n", "2", f"--dist={mode}", models="a,b")
    assert set(Counter((request.model, request.prompt) for request in endpoint.requests).values()) == {1}
    assert ran.scores == {(f"q{n}", model, 0): n in (0, 3) for n in range(10) for model in "ab"}


def test_a_slow_reply_holds_up_no_other(project, endpoint):
    async def behaviour(request):
        while request.prompt == "q0" and len(endpoint.requests) < 50:
            await asyncio.sleep(0.01)
        return "ok"

    endpoint.behaviour = behaviour
    project.cases(50)
    assert project.run("--llm-concurrency=2", "--llm-timeout=30").code == 0 and len(endpoint.requests) == 50


def test_items_that_will_not_run_send_nothing(project, endpoint, workers):
    header = "import pytest\nfrom pytest_llmbench import case\n"
    many = "@pytest.mark.parametrize('n', range(3))\n@case(prompt=lambda n: f'{0}{{n}}')\ndef test_{0}(reply, n{1}): pass\n"
    project.write(
        "test_marks.py",
        header
        + "@pytest.fixture\ndef database(): pytest.skip('no database')\n"
        + many.format("runs", "")
        + many.format("deselected", "")
        + many.format("fixture", ", database")
        + "@pytest.mark.skipif('1 > 0', reason='no')\n" + many.format("skipif", "")
        + "@pytest.mark.xfail(run=False)\n" + many.format("notrun", ""),
    )  # fmt: skip
    project.write("test_setup.py", header + "def setup_module(): pytest.skip('no')\n" + many.format("module", ""))
    project.write(
        "hooked/conftest.py",
        "import pytest\ndef pytest_runtest_setup(item):\n  if item.get_closest_marker('filterwarnings'): pytest.skip()",
    )
    project.write(
        "hooked/test_hook.py",
        header + many.format("plain", "") + "@pytest.mark.filterwarnings('error')\n" + many.format("marked", ""),
    )
    ran = project.run("-k", "not deselected", *workers)
    assert sorted(endpoint.prompts) == ["plain0", "plain1", "plain2", "runs0", "runs1", "runs2"]
    assert ran.code == 0 and ran.report["run"]["complete"]


def test_an_autouse_fixture_does_not_prevent_look_ahead(project, endpoint):
    endpoint.behaviour = held_until_in_flight(endpoint, 8)
    project.write("conftest.py", "import pytest\n@pytest.fixture(autouse=True)\ndef tidy(): pass")
    project.write(
        "test_many.py",
        """
        import pytest
        from pytest_llmbench import case

        @pytest.mark.parametrize("n", range(8))
        @case(prompt=lambda n: f"q{n}")
        def test_it(reply, n):
            assert reply == "ok"
        """,
    )
    assert project.run("--llm-concurrency=8", "--llm-timeout=20").code == 0 and len(endpoint.requests) == 8


SHARED = """
import itertools, pytest, threading
from pytest_llmbench import case

@pytest.fixture(scope="{scope}")
def shared():
    return {value}

@pytest.mark.parametrize("n", range(8))
@case(prompt=lambda {prompt})
def test_it(reply, n, shared):
    assert reply == "ok"
"""


@pytest.mark.parametrize(("scope", "prompt"), [("session", "n: f'q{n}'"), ("module", "n, shared: f'{shared} {n}'")])
def test_nor_does_a_fixture_that_the_cases_share(project, endpoint, scope, prompt):
    endpoint.behaviour = held_until_in_flight(endpoint, 8)
    project.write("test_many.py", SHARED.format(scope=scope, value="'Policy'", prompt=prompt))
    assert project.run("--llm-concurrency=8", "--llm-timeout=20").code == 0 and len(endpoint.requests) == 8


@pytest.mark.parametrize(
    ("value", "prompt", "sent"),
    [
        ("pytest.skip('no database')", "n: f'q{n}'", []),
        ("iter(range(8))", "n, shared: f'q{next(shared)}'", list(range(8))),
        ("[threading.Lock(), iter(range(8))]", "n, shared: f'q{next(shared[1])}'", list(range(8))),
    ],
)
def test_a_shared_fixture_that_skips_or_changes_costs_nothing_more(project, endpoint, value, prompt, sent):
    project.write("test_many.py", SHARED.format(scope="session", value=value, prompt=prompt))
    project.run()
    assert sorted(endpoint.prompts) == [f"q{n}" for n in sent]


def test_a_run_that_may_stop_still_fills_a_slow_endpoint(project, endpoint):
    endpoint.behaviour = after(0.15)
    project.cases(300)
    assert project.run("--maxfail=50").code == 0 and 32 < endpoint.peak < 200


def test_exitfirst_stops_the_spending(project, endpoint, workers):
    endpoint.behaviour = lambda request: "no" if int(request.prompt[1:]) % 50 == 5 else "ok"
    project.cases(900)
    ran = project.run("-x", "--llm-concurrency=8", *workers)
    assert ran.code in (1, 2) and len(endpoint.requests) < 100
    assert "INCOMPLETE" in ran.out and not ran.report["run"]["complete"]


@with_and_without_workers
def test_ctrl_c_stops_everything_and_prints_partial_tables(project, endpoint, workers):
    endpoint.behaviour = lambda request: "ok" if len(endpoint.requests) <= 12 else after(100)(request)
    project.cases(100)
    process = project.start(*project.live_options(), "--llm-concurrency=4", *workers)
    wait_until(lambda: len(endpoint.requests) == 16)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    ran = project.finish(process)
    assert ran.code == 2 and len(endpoint.requests) == 16
    assert "INCOMPLETE: these are partial results" in ran.out and f"--llm-resume={ran.report['run']['id']}" in ran.out
    assert not psutil.wait_procs(children, timeout=10)[1]


@pytest.mark.parametrize("option", ["--collect-only", "--llm-list", "--setup-plan"])
def test_dry_options_send_and_store_nothing(project, endpoint, workers, option):
    project.cases(3)
    ran = project.run(option, *workers, models="a,b")
    assert ran.code == 0 and not endpoint.requests and not (project.folder / ".llmbench").exists()
    assert option != "--llm-list" or "3 cases x 2 models: 6 requests" in ran.out


def test_last_failed_is_partial_and_never_gated(project, endpoint):
    endpoint.behaviour = lambda request: "no" if request.prompt == "q1" else "ok"
    project.cases(8)
    project.run("--llm-catalog", "-k", "cases.llm or py-cosine", ".")
    endpoint.requests.clear()
    ran = project.run("--llm-catalog", ".", "--lf", "--llm-min-score=0")
    assert sorted(ran.results) == ["py-cosine", "q1"] and len(endpoint.requests) == 2
    assert ran.code == 1 and ran.report["run"]["partial"] and ran.report["gate"] is None
    for baseline in (ran.report["run"]["id"], "out.json"):
        refused = project.pytest(*project.live_options(), f"--llm-baseline={baseline}")
        assert refused.code == 4 and "biased sample" in refused.out


def test_progress_shows_replies_and_an_estimate(project, endpoint):
    endpoint.behaviour = after(0.2)
    project.cases(100)
    process = project.start(*project.live_options(), "--llm-concurrency=2")
    assert any("/100 replies, about " in line for line in process.stdout)
    endpoint.behaviour = lambda request: "ok"
    assert project.finish(process).code == 0


def test_a_crashed_worker_costs_one_case(project, endpoint):
    project.cases(10)
    project.write(
        "test_crash.py",
        "import os\nfrom pytest_llmbench import case\n@case(prompt='x')\ndef test_crash(reply): os._exit(1)",
    )
    ran = project.run("-n", "2")
    assert Counter(result["status"] for result in ran.results.values()) == {"passed": 10, "error": 1}
    assert "worker crashed" in ran.results["crash"]["detail"] and len(endpoint.requests) == 11


def test_a_crashed_dispatcher_ends_the_run(project, endpoint, workers):
    endpoint.behaviour = after(100)
    project.cases(20)
    process = project.start(*project.live_options(), *workers)
    wait_until(lambda: endpoint.requests)
    [dispatcher] = [
        child for child in psutil.Process(process.pid).children() if "dispatch" in " ".join(child.cmdline())
    ]
    dispatcher.kill()
    ran = project.finish(process, timeout=30)
    assert ran.code != 0 and "the dispatcher process ended unexpectedly" in ran.out and "--llm-resume=" in ran.out
