import pytest

OWN = """\
# Support cases
tags: [support]
cases:
- id: first   # keep me
  prompt: Say 010.
  check:
  - equals: 010   # as typed
  - json_field: {path: a, want: 1.10}
  good: [no, 'yes', True]

# about the second
- {id: second, prompt: "Two", check: [equals: ~]}
"""
PNG = b"\x89PNG\r\n\x1a\n"


@pytest.mark.slow
def test_edits_keep_comments_and_what_was_typed(dashboard, project):
    path = project.write("support.llm.yaml", OWN)
    form = {
        "id": "first",
        "prompt": "Say it.",
        "check": "- equals: 010   # as typed\n- json_field: {path: a, want: 1.10}",
        "more": "good: [no, 'yes', True]",
    }
    assert dashboard.call("PUT", "/test-cases/first", form)[0] == 200
    assert path.read_text() == (edited := OWN.replace("Say 010.", "Say it."))
    case = {
        "id": "third",
        "library": "support",
        "prompt": "Two\nlines: é",
        "check": [{"json_field": {"path": "a", "want": "5"}}],
    }
    assert dashboard.call("POST", "/test-cases", case)[1]["prompt"] == "Two\nlines: é"
    assert path.read_text().startswith(edited) and 'want: "5"' in path.read_text()
    tried = dashboard.call("POST", "/samples", {"case": "third", "reply": '{"a": "5"}'})[1]
    assert (tried["verdict"]["status"], tried["prompt"]) == ("passed", "Two\nlines: é")
    assert "3 cases" in project.pytest("--llm-list").out and len(dashboard.get("/test-cases")) > 400

    assert (
        dashboard.call(
            "PUT",
            "/settings",
            {"scoring": {"pass_threshold": 0.7, "acceptable_score": 0.6}, "temperatures": {"a": [0, 1], "b": ["0.2"]}},
        )[0]
        == 200
    )
    config = (project.folder / "llmbench.yaml").read_text()
    assert (
        "# Our models" in config
        and "# the old one" in config
        and "acceptable" not in config
        and "pass_threshold: 0.7" in config
    )
    status, answer = dashboard.call("PUT", "/settings", {"scoring": {"pass_threshold": 7}})
    assert status == 422 and "pass_threshold: expected a number" in answer["detail"]
    assert (project.folder / "llmbench.yaml").read_text() == config


@pytest.mark.slow
def test_an_edit_touches_nothing_but_its_own_entry(dashboard, project):
    rest = "\n  # about the next\n  - &b {id: b, prompt: é, check: [{equals: x}]}\n  - {<<: *b, id: 'c,d'}\n"
    path = project.write(
        "own.llm.yaml",
        "cases:\n  - id: a\n    prompt: |\n      é\n      p\n    check:\n      - equals: x  # old\n" + rest,
    )
    assert "about the next" not in dashboard.raw("GET", "/cases/a")[1]
    edit = {"id": "a", "prompt": "é\np\n", "check": "- equals: y"}
    assert (
        "has changed in its file" in dashboard.call("PUT", "/test-cases/a", edit | {"revision": "stale"})[1]["detail"]
    )
    assert dashboard.call("PUT", "/test-cases/a", edit)[0] == 200 and path.read_text().endswith(
        "      - equals: y\n" + rest
    )
    assert "shares an anchor" in dashboard.call("PATCH", "/test-cases/b", {"prompt": "new"})[1]["detail"]
    assert (
        dashboard.call("POST", "/test-cases", edit | {"id": "e", "library": "own"})[0] == 201
        and rest in path.read_text()
    )
    assert "1 case" in project.pytest("--llm-list", "--llm-case=c,d").out
    assert dashboard.raw("POST", "/api/test-runs", b'{"models": ["a"], "budget": NaN}')[0] == 422


@pytest.mark.slow
def test_an_invalid_case_gets_the_command_lines_message_and_is_not_written(dashboard, project):
    status, answer = dashboard.call("POST", "/test-cases", {"id": "x", "prompt": "p", "check": [{"equal": "a"}]})
    assert status == 422 and not list(project.folder.glob("*.llm.yaml"))
    project.write("cases.llm.yaml", "cases:\n  - id: x\n    prompt: p\n    check:\n      - equal: a\n")
    field, _, why = answer["detail"].partition(": ")
    assert field == "check" and f"cases.llm.yaml:5: {why}" in project.pytest("--llm-list").out
    project.cases(["x"])
    assert (
        "is repeated"
        in dashboard.call("POST", "/test-cases", {"id": "x", "library": "other", "prompt": "p", "check": "equals: a"})[
            1
        ]["detail"]
    )


@pytest.mark.slow
def test_nothing_is_written_or_read_outside_the_project(dashboard, project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "private.png").write_bytes(PNG)
    (elsewhere / "private.csv").write_text("q\nsecret")
    (project.folder / "linked.llm.yaml").symlink_to(elsewhere / "new.yaml")
    case = {"id": "x", "prompt": "p", "check": "equals: a"}
    for extra in (
        {"library": "../x"},
        {"library": "linked"},
        {"image": str(elsewhere / "private.png")},
        {"more": "data: ../a.csv"},
        {"prompt": "{{ q }}", "more": f"data: {{file: '{elsewhere / 'private.csv'}'}}"},
    ):
        assert dashboard.call("POST", "/test-cases", case | extra)[0] == 422
    (project.folder / "linked.llm.yaml").unlink()
    status, kept = dashboard.call("POST", "/uploads?name=../../shot.png", PNG)
    assert (
        status == 201
        and kept["value"].startswith("uploads/shot-")
        and (project.folder / kept["value"]).read_bytes() == PNG
    )
    assert dashboard.call("POST", "/test-cases", case | {"image": kept["value"]})[0] == 201
    assert [dashboard.call("POST", f"/uploads?name={name}", b"MZ")[0] for name in ("a.exe", "a.png", "a.svg")] == [
        422
    ] * 3
    assert dashboard.raw("POST", "/api/uploads?name=a.txt", b"x", Content_Length=str(51 * 2**20))[0] == 413
    assert {path.name for path in elsewhere.iterdir()} == {"private.png", "private.csv"}
