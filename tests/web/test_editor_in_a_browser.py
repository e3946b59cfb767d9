import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"
OWN = """\
cases:
  - id: capital  # ours
    prompt: Name the capital of Zembla.
    check:
      - equals: Onhava  # as typed
      # - contains_all: [Paris]

  # the next
  - {id: second, prompt: "Two\\r\\nlines", check: [equals: x]}
"""


def upload(page, name, text):
    page.locator("#upload").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def test_writing_trying_editing_and_deleting_cases(dashboard, page, project):
    path = project.write("own.llm.yaml", OWN)
    save, status = page.get_by_role("button", name="Save the case"), page.get_by_role("status")
    verdict = page.locator("#sample-verdict")

    def box(name):
        return page.locator(f"[name={name}]")

    page.goto(f"{dashboard.url}/new-case")
    save.click()
    expect(box("id")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_have_text("Id: fill this in")
    box("type").select_option("rag_qa")
    expect(page.get_by_text("with the keys answer_absent, facts")).to_be_visible()
    expect(page.get_by_text("A phrase matches by its words")).to_be_visible()
    page.get_by_role("button", name="Fill the empty fields").click()
    expect(verdict).to_contain_text("passed · 1.00")
    page.locator("#sample").fill('{"answer_text": "A week", "citations_used": [], "answer_absent": false}')
    expect(verdict).to_contain_text("wanted '60 days'")
    box("check").fill("- max_words: 50\n- judge: Is kind\n- equal: x")
    expect(page.locator("[name=check] + .mistake")).to_contain_text("line 3: unknown check 'equal'")
    box("check").fill("- max_words: 50\n- judge: Is kind")
    expect(verdict.locator(".cell")).to_have_text(["needs a judge", "0.00", "1.00", "judge"])

    upload(page, "rows.csv", f"Question,Days\n{MARKUP},60\nHow long?,60\n")
    for text in ("2 rows", MARKUP, "{{ question }}"):
        expect(page.locator("#uploaded")).to_contain_text(text)
    box("input").fill("{{ question }}")
    upload(page, "letter.txt", "Dear {{ first_name }},\fpage 2")
    page.get_by_role("button", name="Add to the context").click()
    for name, text in {"id": "lease", "title": "Notice", "description": MARKUP}.items():
        box(name).fill(text)
    save.click()
    expect(status).to_have_text("Saved.")
    expect(box("description")).to_have_value(MARKUP)
    expect(page.get_by_role("link", name="Run this case")).to_have_attribute("href", "/new-run?cases=lease")
    (sent,) = (case["prompt"] for case in dashboard.get("/test-cases") if case["id"] == "lease")
    assert "written notice.\n\nDear {{ first_name }},\fpage 2" in sent
    box("id").fill("")
    save.click()
    expect(box("id")).to_have_attribute("aria-invalid", "true")
    page.locator("#sample").fill("{}")
    expect(verdict).to_contain_text("the reply has no answer_text")
    expect(box("id")).to_have_attribute("aria-invalid", "true")
    expect(status).to_have_text("")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Delete").click()
    page.wait_for_url("**/cases")
    assert not (project.folder / "cases.llm.yaml").exists()

    page.get_by_role("link", name="capital", exact=True).click()
    page.get_by_text("System message, rubric").click()
    box("system").fill("Be brief.\nBe right.")
    save.click()
    expect(status).to_have_text("Saved.")
    edited = OWN.replace("[Paris]\n", "[Paris]\n    system: |-\n      Be brief.\n      Be right.\n")
    assert path.read_text() == edited

    page.goto(f"{dashboard.url}/cases/second")
    box("title").fill("Mine")
    path.write_text(edited := edited.replace("equals: x", "equals: y"))
    save.click()
    expect(page.get_by_role("alert")).to_contain_text("has changed in its file")
    expect(box("title")).to_have_value("Mine")
    with page.expect_event("dialog", lambda question: question.dismiss() or True):
        page.evaluate("setTimeout(() => location.reload())")
    expect(box("title")).to_have_value("Mine")
    page.reload()
    box("title").fill("Mine")
    save.click()
    expect(status).to_have_text("Saved.")
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("button", name="Delete").click()
    assert path.read_text() == edited.replace("y]}", "y], title: Mine}")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Delete").click()
    page.wait_for_url("**/cases")
    assert path.read_text() == edited.partition("  - {id: second")[0]


def test_finding_and_choosing_cases_and_the_settings(dashboard, page, project):
    project.write("own.llm.yaml", OWN)
    project.write("rows.llm.yaml", "cases: [{id: lost, data: gone.csv, prompt: '{{ q }}', check: [equals: x]}]")
    search, shown = page.get_by_label("Search the cases"), page.locator(".entry:visible")
    page.goto(f"{dashboard.url}/cases")
    expect(shown.filter(has_text="lost")).to_contain_text("its file has a mistake")
    search.fill("own 2 cases")
    expect(shown.filter(has_text="capital")).to_have_count(0)
    search.fill("zembla qqq")
    expect(page.get_by_text("No case matches")).to_be_visible()
    search.fill("zembla")
    shown.get_by_role("link").click()
    page.go_back()
    expect(search).to_have_value("zembla")
    expect(shown).to_have_text(["capital"])

    page.goto(f"{dashboard.url}/cases/doc-scan-receipt")
    expect(page.locator("h3")).to_contain_text(["Key", "Replies that pass", "Replies that fail"])
    assert page.locator("main img").evaluate("image => image.naturalWidth") > 0
    page.goto(f"{dashboard.url}/cases/call-refund-amount")
    expect(page.locator("h3")).to_contain_text(["Tools", "Checks"])

    page.goto(f"{dashboard.url}/new-run")
    ticked, group = page.locator("[name=cases]:checked"), page.get_by_label("All of general/own")
    expect(group).to_be_checked()
    page.locator("[name=cases][value=second]").uncheck()
    expect(group).to_have_js_property("indeterminate", True)
    group.click()
    expect(ticked).to_have_count(2)
    for name, count in [("Core", 17), ("All", len(dashboard.get("/test-cases")) - 1), ("None", 0)]:
        page.get_by_role("button", name=name, exact=True).click()
        expect(ticked).to_have_count(count)

    page.goto(f"{dashboard.url}/settings")
    save, temperatures = page.get_by_role("button", name="Save the settings"), page.locator("[data-model=a]")
    temperatures.fill("0,1, 0,2")
    save.click()
    expect(temperatures).to_have_attribute("aria-invalid", "true")
    for typed in ("0.1, 0.2", "0.3"):
        temperatures.fill(typed)
        save.click()
        expect(page.get_by_role("status")).to_have_text("Saved.")
    path = project.folder / "llmbench.yaml"
    path.write_text(by_hand := path.read_text().replace("[0.3]", "[0.4]"))
    page.locator("[name=pass_threshold]").fill("0.5")
    save.click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since this form was opened")
    assert path.read_text() == by_hand and "[0.4]" in by_hand
