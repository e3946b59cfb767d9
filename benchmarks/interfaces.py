"""Other work than instant passes: failures, Python cases, long streams, code, stored runs, reports and pages."""

import asyncio
import contextlib
import json
import multiprocessing
import shutil
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path

from common import DONE, Endpoint, Stream, delta, line, measure, run_chosen, scratch_project, usage

PROSE = "The invoice lists three items, and their sum is what we owe. " * 8 + "ok"
PYTHON_CASES = """
import pytest
from pytest_llmbench import ContainsAll, case

@pytest.mark.parametrize("n", range(1000))
@case(prompt=lambda n: f"q{n}")
def test_q(reply, n):
    reply.check(ContainsAll("ok"))
"""


def live(project, *arguments):
    return measure(project, *project.live_options("a,b,c"), "--llm-concurrency=64", *arguments)


def llmbench(project, *arguments):
    measured = measure(project, command=[Path(project.python).with_name("llmbench"), *arguments])
    assert measured.ran.code == 0, measured.ran.out
    return measured


def kinds_of_run():
    with Endpoint(lambda _: PROSE) as endpoint, scratch_project(endpoint.url) as project:
        project.cases(1000, {"contains_all": ["ok"]}, "right")
        project.cases([f"w{n}" for n in range(1000)], {"contains_all": ["missing"]}, "wrong")
        project.write("test_python.py", PYTHON_CASES)
        usual = min(live(project, "right.llm.yaml").seconds for _ in range(2))
        line("3,000 YAML trials that pass", f"{usual:.2f} s")
        for what, arguments in [("that all fail", ["wrong.llm.yaml"]), ("in Python", ["test_python.py"])]:
            line(f"the same, {what}", f"{live(project, *arguments).seconds / usual:.2f}x")
        for option in ("resume", "rescore"):
            line(
                f"--llm-{option} of the Python ones", f"{measure(project, f'--llm-{option}=last').seconds / usual:.2f}x"
            )


def _serve_streams(urls, tokens, seconds):
    """In a process of its own. It sends ten events at a time, on a schedule, and so never drifts."""
    burst = f"data: {json.dumps(delta(content='word '))}\n\n".encode() * 10

    def events():
        start = time.monotonic()
        for sent in range(0, tokens, 10):
            yield from (max(start + seconds * (sent + 10) / tokens - time.monotonic(), 0), burst)
        yield from (delta("stop", content="ok"), usage(completion=tokens), DONE)

    with Endpoint(lambda _: Stream(events())) as endpoint:
        urls.put(endpoint.url)
        asyncio.run(asyncio.Event().wait())


def long_streams():
    for seconds in (20, 5):
        urls = multiprocessing.Queue()
        server = multiprocessing.Process(target=_serve_streams, args=(urls, 10_000, seconds), daemon=True)
        server.start()
        with scratch_project(urls.get()) as project:
            project.cases(64, {"contains_all": ["ok"]})
            measured = measure(project, *project.live_options("a"), "--llm-concurrency=64")
            latency = statistics.fmean(result["latency_s"] for result in measured.ran.report["results"])
        server.kill()
        line(
            f"64 streams of 10,000 tokens, each at {10_000 // seconds:,} a second",
            f"latency reported: {latency / seconds:.3f}x",
            "1.05x",
        )


def code_checks():
    with (
        Endpoint(lambda request: f"```c\nint f(void) {{ return {request.prompt[1:]} >= 0; }}\n```") as endpoint,
        scratch_project(endpoint.url) as project,
    ):
        project.cases(200, {"run": {"language": "c", "harness": 'printf("%d", f());', "stdout": "1"}})
        serial, spread = (measure(project, *project.live_options("a"), *workers) for workers in ([], ["-n", "2"]))
        assert serial.ran.code == spread.ran.code == 0
    line("200 C programs with -n 2", f"{spread.seconds / serial.seconds:.2f}x the serial {serial.seconds:.1f} s")


def large_run():
    from playwright.sync_api import sync_playwright

    with (
        Endpoint(lambda request: PROSE if hash(request.prompt) % 5 else "no") as endpoint,
        scratch_project(endpoint.url) as project,
    ):
        project.cases(10_000, {"contains_all": ["ok"]})
        live(project, "--tb=no")
        for kind in ("html", "json", "csv", "markdown"):
            written = llmbench(project, "report", f"--{kind}", f"out.{kind}")
            line(
                f"30,000 results: llmbench report --{kind}",
                f"{written.seconds:.2f} s, {written.megabytes:.0f} MB",
                "3 s" * (kind == "html"),
            )
        line("llmbench compare, of two such", f"{llmbench(project, 'compare', 'out.json', 'last').seconds:.2f} s")
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            start = time.perf_counter()
            page.goto((project.folder / "out.html").as_uri())
            page.get_by_role("checkbox", name="Failures").check()
            page.locator("#grid button").last.click()
            page.wait_for_selector("dialog[open]")
            line("opening the HTML, filtering it and opening a case", f"{time.perf_counter() - start:.2f} s", "2 s")


def long_replies():
    peaks = []
    for reply in ("ok", "A sentence that goes on. " * 2000 + "ok"):
        with Endpoint(lambda _, reply=reply: reply) as endpoint, scratch_project(endpoint.url) as project:
            project.cases(1000, {"contains_all": ["ok"]})
            peaks.append(live(project, "--llm-html=out.html").megabytes)
    line("3,000 replies of 50 kB (150 MB), with reports", f"{peaks[1] - peaks[0]:+.0f} MB over short ones")


def dashboard():
    from dataclasses import replace

    from pytest_llmbench.engine.store.store import Store

    with Endpoint() as endpoint, scratch_project(endpoint.url) as project:
        project.cases(300)
        live(project)
        with contextlib.closing(Store(project.folder / ".llmbench")) as store:
            run = store.find("last")
            results = store.results(run.id)
            for number in range(199):
                store.save_run(replace(run, id=f"copy-{number}"), results)
        command = [Path(project.python).with_name("llmbench"), "serve", "--port=0"]
        with subprocess.Popen(command, cwd=project.folder, stdout=subprocess.PIPE, text=True) as server:
            url = server.stdout.readline().split()[-1]
            urllib.request.urlopen(f"{url}api/test-cases").read()  # until it has started, and listed the cases
            for path in ["", "runs", "runs/copy-7", "compare?old=copy-1&new=copy-2", "cases", "new-run", "settings"]:
                start = time.perf_counter()
                urllib.request.urlopen(url + path).read()
                line(
                    f"200 runs of 900 results: /{path}",
                    f"{(time.perf_counter() - start) * 1000:.0f} ms, the first time",
                    "300 ms",
                )
            server.terminate()


if __name__ == "__main__":
    run_chosen(kinds_of_run, long_streams, code_checks, large_run, long_replies, dashboard)
