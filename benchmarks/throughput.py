"""How close a run comes to what the endpoint allows. Times are of the whole pytest command."""

import os

from common import Endpoint, after, fails, line, measure, run_chosen, scratch_project


def timed_run(endpoint, cases, *arguments):
    with scratch_project(endpoint.url) as project:
        project.cases(cases, {"contains_all": ["ok"]})
        project.pytest("--llm-list")  # so that compiling the modules is not timed
        measured = measure(project, *project.live_options("a,b,c"), *arguments)
        assert measured.ran.code == 0, measured.ran.out[-3000:]
        return measured


def one_second_replies():
    for label, workers in (("no -n", []), ("-n 2", ["-n", "2"])):
        with Endpoint(after(1)) as endpoint:
            run = timed_run(endpoint, 300, "--llm-concurrency=64", *workers)
        figure = f"{run.seconds / 15:.2f}x ideal, {run.megabytes:.0f} MB, {len(endpoint.requests)} requests"
        line(f"900 one-second replies, 64 in flight, {label}", figure, "900 requests" if workers else "1.15x, 200 MB")


def throttling_server():
    for label, headers, options, target in (
        ("defaults", {}, [], "1.10x"),
        ("Retry-After: 1", {"retry_after": 1}, [], ""),
        ("--maxfail=50", {}, ["--maxfail=50"], "1.25x"),
    ):
        with Endpoint() as endpoint:
            endpoint.behaviour = lambda request, headers=headers: (
                fails(429, **headers) if endpoint.in_flight > 48 else after(1)(request)
            )
            run = timed_run(endpoint, 300, *options)
        figure = f"{run.seconds / 19:.2f}x the limit, {len(endpoint.requests) - 900} refusals"
        line(f"the same, 429 above 48, {label}", figure, target)


def instant_replies():
    with Endpoint() as endpoint:
        one, small, large = (timed_run(endpoint, cases, "--llm-concurrency=64") for cases in (1, 1000, 10_000))
        auto = timed_run(endpoint, 1000)
    line("3 instant replies", f"{one.seconds:.2f} s")
    line("3,000 instant replies", f"{small.seconds:.2f} s, {small.megabytes:.0f} MB")
    line("the same with concurrency: auto", f"{auto.seconds / small.seconds:.2f}x the time")
    line("30,000 instant replies", f"{large.seconds / small.seconds:.1f}x the time, {large.megabytes:.0f} MB")


def chats():
    source = """
        import pytest

        @pytest.mark.parametrize("n", range(64))
        def test_talk(chat, n):
            assert chat.ask(f"and after {chat.ask(f'question {n}')}?") == "ok"
    """
    with Endpoint(after(1)) as endpoint, scratch_project(endpoint.url) as project:
        project.write("test_chats.py", source)
        run = measure(project, *project.live_options(), "--llm-concurrency=16")
        assert run.ran.code == 0, run.ran.out
        figure = f"{run.seconds / 8:.2f} x the ideal, {len(endpoint.requests)} requests"
        line("64 two-turn chats, 1 s a turn, 16 in flight", figure)


def shared_fixture():
    source = """
        import pytest
        from pytest_llmbench import case

        @pytest.fixture(scope="session")
        def policy():
            return "Returns are free."

        @pytest.mark.parametrize("n", range(20))
        @case(prompt=lambda n: f"q{n}")
        def test_alone(reply, n): ...

        @pytest.mark.parametrize("n", range(20))
        @case(prompt=lambda policy, n: f"{policy} q{n}")
        def test_shared(reply, policy, n): ...
    """
    with Endpoint(after(1)) as endpoint, scratch_project(endpoint.url) as project:
        project.write("test_cases.py", source)
        project.pytest("--llm-list")
        alone, shared = (measure(project, *project.live_options(), "-k", name) for name in ("alone", "shared"))
        assert alone.ran.code == shared.ran.code == 0 and len(endpoint.requests) == 40
    line("20 one-second cases that share a fixture", f"{shared.seconds / alone.seconds:.2f}x the time without it", "1x")


def cost_of(project, *arguments):
    before = sum(os.times()[2:4])
    run = measure(project, "-q", *arguments)
    assert run.ran.code == 0, run.ran.out[-3000:]
    return f"{sum(os.times()[2:4]) - before:.0f} CPU seconds, {run.seconds:.0f} s, {run.megabytes:.0f} MB"


def many_rows():
    with Endpoint() as endpoint, scratch_project(endpoint.url) as project:
        project.write("rows.csv", "question,answer\n" + "".join(f"Question {n}?,ok\n" for n in range(100_000)))
        case = "{id: row, data: rows.csv, prompt: '{{ question }}', check: [contains_all: ['{{ answer }}']]}"
        project.write("rows.llm.yaml", f"cases: [{case}]")
        figure = cost_of(project, *project.live_options(), "--llm-concurrency=64")
    line("100,000 rows", figure, "100 CPU seconds, 600 MB")


def many_empty_tests():
    """What pytest takes by itself, for as many items."""
    with scratch_project() as project:
        project.write(
            "test_rows.py", "import pytest\n@pytest.mark.parametrize('n', range(100_000))\ndef test_row(n): ..."
        )
        line("100,000 empty tests, with JUnit", cost_of(project, "-p", "no:llmbench", "--junitxml=out.xml"))


if __name__ == "__main__":
    run_chosen(
        one_second_replies, throttling_server, instant_replies, chats, shared_fixture, many_rows, many_empty_tests
    )
