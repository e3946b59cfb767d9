"""Most YAML cases take a shorter way through pytest, which must show nowhere."""

import re
from xml.etree import ElementTree

import pytest
from endpoint import after, fails, says

from pytest_llmbench.plugin.items import CaseItem

REPLIES = {"q1": "no", "q2": "", "q3": says("o", finish="length")}
WATCHER = """
def pytest_runtest_teardown(item):
    with open("seen.txt", "a") as seen:
        print(item.name, file=seen)
"""


@pytest.mark.parametrize("options", [[], ["--llm-min-score=0.1"], ["-x"]], ids=str)
def test_the_reports_are_those_of_the_usual_way(project, endpoint, options):
    project.cases(7)
    endpoint.behaviour = lambda request: fails(400) if request.prompt == "q4" else REPLIES.get(request.prompt, "ok")

    def outcome():
        ran = project.run("-v", "-rA", *options)
        said = re.sub(r"\d+%", "", ran.out.partition("collect")[2].partition("= llmbench =")[0])
        return ran.code, ran.junit, said

    short = outcome()
    project.write("conftest.py", WATCHER)
    assert outcome() == short
    assert (project.folder / "seen.txt").read_text().split() == [name for name in short[1] if name != "gate"]


def test_junit_times_have_the_wait_for_the_reply(project, endpoint):
    project.cases(3)
    endpoint.behaviour = lambda request: after(1 if request.prompt == "q1" else 0)(request)
    project.run("--llm-concurrency=1", "--maxfail=1")
    times = {case.get("name"): case.get("time") for case in ElementTree.parse(project.folder / "out.xml").iter()}
    assert float(times["q1[m]"]) > 0.1


def test_a_plugin_that_listens_hears_of_every_phase(project):
    project.cases(3)
    project.write("conftest.py", "def pytest_runtest_logreport(report): print('heard', report.when, report.nodeid)")
    ran = project.pytest("-s", "--llm-models=m", f"--llm-endpoint={project.url}")
    assert re.findall(r"heard (\w+) \S+q1", ran.out) == ["setup", "call", "teardown"]


def test_the_counts_are_the_same_without_junit(project, endpoint):
    project.cases(7)
    endpoint.behaviour = lambda request: fails(400) if request.prompt == "q4" else REPLIES.get(request.prompt, "ok")
    ran = project.pytest("--llm-models=m", f"--llm-endpoint={project.url}")
    assert re.search(r"yaml \.FFFE\.\. +\[100%\]", ran.out) and "3 failed, 3 passed, 1 error" in ran.out


@pytest.mark.parametrize("phase", ["setup", "runtest", "teardown"])
def test_ctrl_c_in_any_phase_ends_the_run(project, endpoint, monkeypatch, phase):
    usual = getattr(CaseItem, phase)

    def interrupted(item):
        if item.name == "q2[m]":
            raise KeyboardInterrupt
        usual(item)

    monkeypatch.setattr(CaseItem, phase, interrupted)
    project.cases(5)
    endpoint.behaviour = lambda request: "no"
    ran = project.run()
    assert ran.code == pytest.ExitCode.INTERRUPTED and "q1" in ran.results and "q3" not in ran.results
