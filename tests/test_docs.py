"""Every example in the manual is written to the file that its first line names, and every command is run."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import skill_project
from good_replies import GoodReplies

from pytest_llmbench.cases.python_cases import VariantKey
from pytest_llmbench.plugin.options import OPTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md")), skill_project.EXAMPLE / "README.md"]
ORDER_DESK = ROOT / "examples" / "order-desk"
# These are followed from top to bottom, since each step builds on the last.
GUIDES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
# Their commands need their own folders and models, and have tests of their own.
OF_EXAMPLES = [ROOT / "examples" / name / "README.md" for name in ("order-desk", "rag-bot", "support-agent")]
# These install, or start the tests themselves; CI is made of them.
SET_UP = ("python3 -m venv", "export CLONE", "pip install", "bash .ci/run")
CLAUDE = f"#!/bin/sh\necho '{json.dumps({'type': 'result', 'result': 'Done.'})}'\n"
OWN_CASES = [
    {"id": f"q{n}", "prompt": f"q{n}", "rubric": "Be brief.", "check": [{"equals": "ok"}], "good": ["ok"]}
    for n in range(8)
]


def blocks(page, *languages):
    return [text for language, _, text in fenced(page) if language in languages]


def fenced(page):
    """Data has no comments, so its file's name follows the fence."""
    return re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    return [
        line for language in ("sh", "yaml") for text in blocks(page, language) for line in commands_in(language, text)
    ]


def commands_in(language, text):
    lines = text.splitlines() if language == "sh" else re.findall(r"- (?:run: )?(pytest .*)", text)
    return [line for line in lines if not line.startswith(SET_UP)]


def is_slow(page):
    return any("--llm-catalog" in command or " -n " in command for command in commands(page))


def typed(project, command):
    """The shell splits it into words. What the plugin itself runs needs no process of its own."""
    program = command.split()[0]
    if program not in ("pytest", "llmbench"):
        return project.finish(project.start(command=["bash", "-c", command]))
    words = subprocess.check_output(["bash", "-c", rf"printf '%s\0' {command}"], cwd=project.folder, env=project.env)
    return getattr(project, program)(*words.decode().split("\0")[1:-1])


def prepare_for_skills(project, tmp_path_factory):
    """A script takes the place of Claude Code, in an empty home folder."""
    programs = tmp_path_factory.mktemp("programs")
    project.write(programs / "claude", CLAUDE).chmod(0o755)
    project.env["PATH"] = os.pathsep.join([str(programs), project.env["PATH"]])
    project.env["HOME"] = str(tmp_path_factory.mktemp("home"))
    project.env |= {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def like_smollm(request):
    """Goes right and wrong in the ways that the guides show of the two real models."""
    prompt, is_larger = request.prompt, "360M" in request.model
    for row in csv.DictReader((ORDER_DESK / "orders.csv").read_text().splitlines()):
        if row["message"] in prompt:
            return row["city"] if is_larger and "one word" in prompt else f"It goes to {row['city']}."
    if "Answer from that text" in prompt:
        return prompt.splitlines()[0] if is_larger or "postage cost" not in prompt else "Ten pounds."
    return "Yes"


def without_figures(text):
    return re.sub(r"\d+(\.\d+)?\b", "N", " ".join(text.split()))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", "yaml")], ids=lambda page: page.stem)
def test_the_examples(page, project):
    names = [re.match(r"# (\S+)\n", text)[1] for text in blocks(page, "python", "yaml")]
    for name, text in zip(names, blocks(page, "python", "yaml"), strict=True):
        project.write(name, text)
    for _, name, text in fenced(page):
        if name:
            project.write(name, text)
    project.write("terse.txt", "Be brief.")
    project.write("own.llm.yaml", "cases: [{id: own, prompt: Hello, check: [contains_all: looked], good: [I looked.]}]")
    assert project.pytest("--llm-selfcheck").code == 0
    for config in {"llmbench.yaml", "columns.yaml"} & set(names):
        assert project.pytest(f"--llm-config={config}", "--llm-models=all", "--llm-list").code == 0
    if "rag.py" in names:
        assert project.pytest("--llm-config=columns.yaml", "--llm-models=my-rag").code == 0


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=str(page.relative_to(ROOT)), marks=[pytest.mark.slow] if is_slow(page) else [])
        for page in PAGES
        if commands(page)
    ],
)
def test_the_commands(page, project, endpoint, tmp_path_factory):
    """Every model gives right answers, so every command must succeed."""
    project.env["GITHUB_STEP_SUMMARY"] = "summary.md"
    project.write("llmbench.yaml", f"endpoint: {endpoint.url}")
    endpoint.behaviour = model = GoodReplies(judge="big")
    if "--llm-skill" in str(commands(page)):
        prepare_for_skills(project, tmp_path_factory)
        skill_project.set_up(project, project.env["HOME"])
    else:
        project.write("own.llm.yaml", json.dumps({"cases": OWN_CASES}))
        project.llmbench("init")
        if "--llm-prompts" in str(commands(page)):
            config, cases, *_ = blocks(page, "yaml")
            project.write("llmbench.yaml", f"endpoint: {endpoint.url}\n{config}")
            project.write("tickets.llm.yaml", cases)
        for path in project.folder.rglob("*.llm.yaml"):
            model.learn_file(path, project.folder)
    if "--llm-catalog" in str(commands(page)):
        for key in (VariantKey(), *(VariantKey(7, variant, "hard") for variant in range(3))):
            model.learn_the_catalog(key)
    for command in commands(page):
        ran = typed(project, command.replace("NAME", "tidy-python"))
        assert ran.code == 0, f"{command}\n{ran.out[-3000:]}"


@pytest.mark.slow
@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_the_guides(page, project, endpoint, tmp_path_factory):
    """Each command ends as the page says, and prints the verdicts that it shows. The mock serves embedded models."""

    def write(name, text):
        is_config = name == "llmbench.yaml"
        project.write(
            name, f"{re.sub('(?m)^endpoint:.*|local:', '', text)}endpoint: {endpoint.url}" if is_config else text
        )

    endpoint.behaviour = like_smollm
    project.env |= {"CLONE": str(ROOT), "GITHUB_STEP_SUMMARY": "summary.md"}
    if page.parent == ROOT:
        shutil.copytree(ORDER_DESK, project.folder / ORDER_DESK.relative_to(ROOT))
        write("llmbench.yaml", (ROOT / "llmbench.yaml").read_text())
    if "--llm-skill" in str(commands(page)):
        prepare_for_skills(project, tmp_path_factory)
    printed = ""
    for language, _, text in fenced(page):
        if language == "text":
            for verdict in re.findall(r"^(?:Gate |Best score|Dropped |\S+ is worse |aggregate ).*", text, re.MULTILINE):
                assert without_figures(verdict) in without_figures(printed), printed
            printed = ""
            continue
        if language != "sh":
            write(re.match(r"# (\S+)\n", text)[1], text)
        for command in commands_in(language, text):
            ran = typed(project, command)
            assert ran.code == (1 if command.endswith("# fails") else 0), f"{command}\n{ran.out[-3000:]}"
            printed += ran.out


def test_the_readme_shows_its_example_as_it_is():
    for text in blocks(ROOT / "README.md", "python", "yaml"):
        name, content = text.removeprefix("# ").split("\n", 1)
        assert (ROOT / name).read_text() == content
    assert commands(ORDER_DESK / "README.md") == commands(ROOT / "README.md")[:1]


def test_links_lead_somewhere():
    links = [
        (page, *link.partition("#")[::2])
        for page in PAGES + GUIDES + OF_EXAMPLES
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())
    ]
    for page, name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), (page, name)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings], (
                page,
                anchor,
            )
    assert len(links) > 30


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES + GUIDES)
    assert [name for name, _, _ in OPTIONS if f"--llm-{name}" not in manual] == []


@pytest.mark.slow
def test_the_readmes_run_needs_none_of_the_test_extra():
    lacking = ["trustme", "playwright", "fastapi", "uvicorn", "hatchling", "PIL"]
    arguments = ["-m", "llm_starter", "--llm-models=a", "--llm-list", "-p", "no:cacheprovider"]
    script = f"import sys, pytest; sys.modules.update(dict.fromkeys({lacking})); sys.exit(pytest.main({arguments}))"
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0 and "50 cases" in ran.stdout, ran.stdout + ran.stderr
