"""The editor's parts, called directly."""

import re
import subprocess
from pathlib import Path
from shutil import which

import pytest

from pytest_llmbench.cases.images import MAX_IMAGE_MB
from pytest_llmbench.cases.sample import try_reply
from pytest_llmbench.dashboard.case_editor import Editor
from pytest_llmbench.dashboard.case_pages import type_examples
from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.catalog import described_catalog, details_of
from pytest_llmbench.dashboard.responses import TEMPLATES
from pytest_llmbench.dashboard.uploads import take_upload
from pytest_llmbench.dashboard.yaml_text import in_lines
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import parse_yaml
from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.settings import Standards
from pytest_llmbench.reports.html.page import environment
from pytest_llmbench.scoring.tasks.types import BUILT_IN

NEW = {"prompt": "p", "check": "equals: a"}


@pytest.fixture
def cases(project, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", project.env["PYTEST_ADDOPTS"])
    monkeypatch.chdir(project.folder)
    return Cases(project.folder)


@pytest.fixture
def editor(project, cases):
    yield (editor := Editor(project.folder, cases))
    editor.workbench.close()


def tried(found, reply):
    return try_reply(found[0].case, (Completion(reply),), Standards())


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name == "refactoring")) for name in BUILT_IN]
)
def test_each_types_example_has_a_reply_with_full_marks(load, needs, name):
    if name == "refactoring":
        needs("python")
    example = type_examples()[name]
    case = {"id": "a", "type": name, "input": example["input"], "context": example.get("context", "")}
    case["expected"] = parse_yaml(example["expected"], "").data()
    found = load(in_lines(Node.of({"cases": [case]}, "")))
    assert (tried(found, example["reply"])["score"], tried(found, "{}")["score"]) == (1, 0)


def test_a_sample_gets_each_checks_verdict_and_no_score_without_its_judge(load):
    checks = "{weight: 3, contains_all: [refund]}, {max_words: 1, name: short}"
    plain = tried(load(f"cases: [{{id: a, prompt: p, check: [{checks}]}}]"), "A refund")
    judged = tried(load(f"cases: [{{id: a, prompt: p, check: [judge: Is kind, {checks}]}}]"), "A refund")
    assert (plain["status"], plain["score"], judged["status"], judged["score"]) == (
        "partial",
        0.75,
        "needs a judge",
        None,
    )
    assert [(each["name"], each["score"]) for each in judged["checks"]] == [
        ("Is kind", None),
        ("contains_all", 1),
        ("short", 0),
    ]
    only_a_rubric = tried(load("cases: [{id: a, prompt: p, rubric: Is kind}]"), "Go away")
    assert (only_a_rubric["status"], only_a_rubric["score"]) == ("needs a judge", None)


@pytest.mark.slow
def test_a_sample_runs_the_projects_own_checks_and_its_code_in_the_sandbox(project, editor, needs):
    needs("python")
    hook = "def pytest_llmbench_evaluators(): return {'shouts': lambda reply: reply.%s()}"
    project.write("conftest.py", hook % "isupper")
    project.write("pytest.ini", "[pytest]\naddopts = -n 2")

    def score(check, reply):
        return editor.tried(None, {"prompt": "p", "check": check}, Node.of(reply, ""))["verdict"]["score"]

    assert (score("- shouts", "HI"), score("- shouts", "hi")) == (1, 0)
    run, left = "- run: {language: python, stdout: '1'}", project.folder / "left.txt"
    assert (score(run, "print(1)"), score(run, f"open({str(left)!r}, 'w')\nprint(1)"), left.exists()) == (1, 0, False)
    project.write("conftest.py", "import nowhere")
    with pytest.raises(UserError, match="No module named 'nowhere'"):
        score("- shouts", "hi")
    project.write("conftest.py", hook % "islower")
    assert score("- shouts", "hi") == 1


@pytest.mark.slow
def test_a_new_case_goes_where_pytest_collects_it(project, editor):
    project.cases(["deep"], name="tests/sub/support")
    project.cases(["first"], name="tests/main")
    project.write("pytest.ini", "[pytest]\naddopts = -q tests")
    assert editor.create(NEW | {"id": "a", "library": "support"})["file"] == "tests/sub/support.llm.yaml"
    assert editor.path_of(None, "fresh") == project.folder / "tests/fresh.llm.yaml"
    project.write("pytest.ini", "[pytest]\ntestpaths = tests/main.llm.yaml")
    saved = editor.create(NEW | {"id": "b", "library": "fresh"})
    assert (saved["file"], saved["subcategory"]) == ("tests/main.llm.yaml", "fresh")
    assert editor.path_of(None, "") == editor.path_of(None, "fresh") == project.folder / "tests/main.llm.yaml"


@pytest.mark.slow
def test_the_cases_of_a_file_with_a_mistake_keep_their_ids_and_can_be_mended(project, cases, editor):
    project.write("pytest.ini", "[pytest]\naddopts = -x")
    project.write("renamed.csv", "q\nHi")
    text = """\
        app: bot:answer
        cases:
        - {id: rows, data: old.csv, prompt: '{{ q }}', check: [equals: a]}
        - id: other
          prompt: '{{ q }}'
          rows: [{q: 010}]  # inline
          schema: {type: object}
          world:
        """
    path = project.write("a.llm.yaml", text)
    project.write("bot.py", "def answer(question): return question")
    project.write("b.llm.yaml", "cases: [{id: hidden")
    project.cases(["sound"], name="c")
    listed = {name: case["problem"] for name, case in cases.listing().cases.items() if case["file"]}
    assert listed.keys() == {"rows", "other", "sound"} and "'old.csv' does not exist" in listed["other"]
    for name, why in [("other", "is repeated"), ("hidden", "may be taken in b.llm.yaml")]:
        with pytest.raises(UserError, match=why):
            editor.create(NEW | {"id": name})
    before = path.read_text()
    assert editor.edit("rows", {"data": "renamed.csv"}, is_whole=False)["problem"] is None
    assert editor.edit("other", {"check": {"not_contains": "a, b"}}, is_whole=False)["problem"] is None
    assert path.read_text() == before.replace("old.csv", "renamed.csv") + '  check:\n    not_contains: "a, b"\n'


@pytest.mark.slow
def test_every_catalog_case_shows_how_it_is_scored():
    details = [details_of(name) for name in described_catalog()]
    assert all(each["key"] or each["checks"] or each["source"] for each in details)
    assert [each["checks"] for each in details if " at 0x" in each["checks"]] == []


def upload(folder, name, content):
    return take_upload(name, content, folder, folder)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["xlsx", "csv:Text - txt - csv (StarCalc):59,34,76"], ids=["xlsx", "csv"])
def test_rows_that_libreoffice_saved_are_previewed_as_a_case_reads_them(tmp_path, load, missing, kind):
    (source := tmp_path / "tickets.csv").write_text('Tickets\n\nTicket Text,Total\n"Zoë; two\nlines",3.5\nשלום,12\n')
    command = [which("soffice") or missing("LibreOffice is not installed"), "--headless", "--infilter=CSV:44,34,76"]
    command += [f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--convert-to", kind]
    subprocess.run([*command, "--outdir", tmp_path / "saved", source], check=True, capture_output=True)
    (saved,) = (tmp_path / "saved").iterdir()
    taken = upload(tmp_path, saved.name, saved.read_bytes())
    assert (taken["columns"], taken["count"]) == (["ticket_text", "total"], 2)
    assert taken["first"] == [["Zoë; two lines", "3.5"], ["שלום", "12"]]
    found = load(f"cases: [{{id: a, data: {taken['value']}, prompt: '{{{{ ticket_text }}}}', check: [equals: x]}}]")
    assert [each.case.prompt.messages[0]["content"] for each in found] == ["Zoë; two\nlines", "שלום"]


@pytest.mark.parametrize(
    ("name", "content", "columns", "count"),
    [
        ("one.csv", b"Question\nFirst; second\nThird\n", ["question"], 2),
        ("tabs.tsv", b"q\ta\n1,5\t2\n", ["q", "a"], 1),
        ("lines.jsonl", b'{"q": 1}\n{"q": 2, "hint": [3]}\n', ["q", "hint"], 2),
        ("list.json", b'[\n{"q": 1}]', ["q"], 1),
    ],
)
def test_rows_are_previewed(tmp_path, name, content, columns, count):
    taken = upload(tmp_path, name, content)
    assert (taken["field"], taken["columns"], taken["count"]) == ("data", columns, count)


def test_what_could_not_be_saved_is_refused_at_upload_and_not_kept(tmp_path):
    with pytest.raises(UserError, match=f"over {MAX_IMAGE_MB} MB"):
        upload(tmp_path, "big.png", b"\x89PNG".ljust(MAX_IMAGE_MB * 2**20 + 1))
    with pytest.raises(UserError, match=r"^empty.csv:1: the file has no rows"):
        upload(tmp_path, "empty.csv", b"q,a\n")
    assert list(filter(Path.is_file, tmp_path.rglob("*"))) == []


@pytest.mark.parametrize(("chosen", "ticked"), [(None, ["own"]), ({"bundled"}, ["bundled"]), ([], [])])
def test_the_list_starts_with_the_chosen_cases_ticked(chosen, ticked):
    usual = dict.fromkeys(["title", "description", "type", "difficulty", "core", "problem", "prompt"])
    groups = {(name == "bundled", name): [usual | {"id": name, "tags": [], "rows": 1}] for name in ("own", "bundled")}
    html = environment(TEMPLATES).get_template("libraries.html").module.libraries(groups, choosing=True, chosen=chosen)
    assert re.findall(r'name="cases" value="(\w+)" checked', html) == ticked
