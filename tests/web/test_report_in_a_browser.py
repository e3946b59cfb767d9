"""The one-file report, as its reader uses it."""

import base64
import random
import re

import help_desk
import pytest
from endpoint import fails
from help_desk import MARKUP
from playwright.sync_api import expect

from pytest_llmbench.reports.figures import dollars
from pytest_llmbench.reports.html import page as html

slow = pytest.mark.slow


def opened(page, project, address=""):
    page.goto((project.folder / "out.html").as_uri() + address)
    return page.locator("#grid tbody th"), page.get_by_role("dialog")


@slow
def test_from_the_first_screen_to_each_kind_of_case(page, project, endpoint):
    help_desk.write(project, endpoint.url)
    options = ["--llm-judge=judge", "--llm-by=lang"]
    endpoint.behaviour = help_desk.models()
    project.run(*options, models="large,small,tiny")
    (project.folder / "out.json").rename(project.folder / "base.json")
    endpoint.behaviour = help_desk.models(is_worse=True)
    project.run(*options, "--llm-baseline=base.json", models="large,small,tiny")
    (project.folder / "base.json").unlink()  # the run has kept what it needs
    project.llmbench("report", "--html=out.html")
    rows, dialog = opened(page, project)

    tiles = page.locator(".tile")
    expect(tiles).to_contain_text(["large", "A clear lead", "a pass", "18 cases"])
    expect(tiles.last).to_be_in_viewport()
    expect(page.get_by_role("heading", name="Against the baseline base.json")).to_be_visible()
    tiles.get_by_role("link", name="18 cases").click()
    expect(rows).to_have_count(18)
    expect(rows.first).to_be_in_viewport()

    page.get_by_role("button", name="route[t1] on small").click()
    expect(dialog.locator(".pair h3")).to_have_text(["small, in the baseline", "small, now"])
    expect(dialog.locator(".pair .trial > details[open] > pre")).to_have_text(["outage", "billing"])
    expect(dialog.locator(".pair .trial").last).to_contain_text(re.compile("partial, score 0.50.*queue0.00brevity1.00"))
    page.reload()
    expect(dialog).to_contain_text("small, now")
    page.go_back()
    expect(dialog).to_be_hidden()
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_role("checkbox", name="Got worse")).to_be_checked()
    expect(rows).to_have_count(18)

    for words, cases in [
        ("8 replies empty", 8),
        ("1 reply cut off", 1),
        ("tiny: 1 trial ended in an error: .*Hebrew", 1),
    ]:
        page.get_by_role("link", name=re.compile(f"See the cases: {words}")).click()
        expect(rows).to_have_count(cases)
    page.get_by_role("group", name="Labels of route on small").get_by_role(
        "row", name=re.compile("^outage")
    ).get_by_role("link").click()
    expect(page.get_by_role("checkbox", name="wanted outage, picked billing")).to_be_checked()
    expect(rows).to_contain_text([f"route[t{n}]" for n in range(1, 24, 3)])
    page.get_by_role("group", name="by lang").get_by_role("row", name="en 6").get_by_role("link").first.click()
    expect(rows).to_have_count(6)
    page.get_by_role("group", name="per check").get_by_role("row", name="procedure").get_by_role("link").click()
    expect(rows).to_contain_text(["late-parcel"])

    page.get_by_role("button", name="late-parcel on tiny").click()
    expect(dialog.locator(".at-fault")).to_have_text(re.compile(r"calls\s*close_account.*Closed.*broke a check"))
    expect(dialog.locator(".timeline").first).to_contain_text("</script><img src=x")
    opened(page, project, "#case=returns")
    expect(dialog.locator("dd", has_text=MARKUP)).to_have_count(3)
    opened(page, project, "#case=essay&on=large")
    assert dialog.locator(".trial pre").first.text_content() == "An essay.\nIt ends."
    opened(page, project, "#case=greeting&on=large")
    expect(dialog.locator(".trial pre").first).to_have_css("direction", "rtl")
    opened(page, project, "#case=apology&on=tiny")
    expect(dialog.locator(".trial .error")).to_contain_text("judge error")
    expect(dialog).to_contain_text("Takes the blame.")

    opened(page, project, "#show=review&model=tiny")
    expect(page.get_by_text("No case matches.")).to_be_visible()
    for search, found in [("riddle", "ball"), ("HEBREW", "greeting"), ("bat says", "ball")]:
        opened(page, project, f"#q={search}")
        expect(rows).to_have_text([re.compile(found)])
    assert page.title() != "owned"

    page.set_viewport_size({"width": 390, "height": 800})
    opened(page, project, "#q=ball")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    per_pass = page.locator("[data-label='per pass']").last
    assert re.fullmatch(r"\$0\.0+[1-9]\d?", per_pass.text_content()) and per_pass.bounding_box()["x"] < 300
    page.get_by_role("button", name="ball on tiny").click()
    expect(dialog.get_by_role("heading", name="tiny")).to_be_in_viewport()
    expect(dialog.locator(".trial").first).to_contain_text("unclear")


@slow
def test_disagreements_flaky_cases_many_models_the_keyboard_and_the_mouse(page, project, endpoint):
    project.cases(["shares", "erred", "flaky", *(f"q{n}" for n in range(100))], {"contains_all": list("wxyz")})

    def behaviour(request):
        if request.prompt == "shares":
            return {"a": "w x y", "b": "no"}.get(request.model, "w")
        if (request.prompt, request.model) == ("erred", "a"):
            return fails(400) if request.attempt else "no"
        return "no" if request.prompt == "flaky" and request.attempt else "w x y z " * 300

    endpoint.behaviour = behaviour
    project.run("--llm-repeat=2", "--llm-html=out.html", "--tb=no", models="a,b,c,d,e,f,g,h,i")
    rows, dialog = opened(page, project)
    marks = page.locator("#grid thead .mark").evaluate_all("all => all.map(m => m.className + m.textContent)")
    assert len(set(marks)) == 9
    expect(page.get_by_text("Flaky on a: flaky")).to_be_visible()

    page.get_by_role("checkbox").last.focus()
    for _ in range(2):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="q97 on a")).to_be_focused()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("button", name="q98 on b")).to_be_focused()

    page.get_by_role("checkbox", name="Disagreements").check()
    expect(rows).to_have_text([re.compile("shares"), re.compile("erred")])

    page.set_viewport_size({"width": 1800, "height": 600})
    cell = page.get_by_role("button", name="erred on i")
    cell.dblclick()
    expect(dialog).to_be_visible()
    page.mouse.move(900, 200)
    page.mouse.down()
    page.mouse.move(5, 5)
    page.mouse.up()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    behind = page.evaluate("scrollY")
    for _ in range(15):
        page.keyboard.press("PageDown")
    page.mouse.wheel(0, 500)
    expect(dialog).to_be_visible()
    assert page.evaluate("scrollY") == behind
    page.get_by_role("button", name="Previous").click()
    expect(page.locator("#detail-title")).to_have_text("shares")
    page.mouse.click(5, 5)
    expect(dialog).to_be_hidden()
    expect(page).not_to_have_url(re.compile("case="))  # the `close` event comes a moment later


def test_texts_are_cut_only_when_the_page_has_no_room(project, endpoint, monkeypatch):
    image = b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(441_000)
    project.write("big.png", image)
    tool = "{name: look_up, description: Finds a parcel.}"
    project.write(
        "own.llm.yaml", f"cases: [{{id: seen, prompt: p, image: big.png, tools: [{tool}], check: [equals: ok]}}]"
    )
    project.cases(20)
    endpoint.behaviour = lambda request: "a long reply " * 200
    monkeypatch.setattr(html, "_ROOM_FOR_DETAILS", 1_000_000)
    project.run("--llm-html=out.html")
    whole = (project.folder / "out.html").read_text()
    assert base64.b64encode(image).decode() in whole and "Finds a parcel." in whole and "[cut here" not in whole
    monkeypatch.setattr(html, "_ROOM_FOR_DETAILS", 40_000)
    project.run("--llm-html=out.html")
    cut = (project.folder / "out.html").read_text()
    assert "[cut here" in cut and "1 image left out" in cut


@pytest.mark.parametrize(("value", "shown"), [(7.6e-7, "$0.00000076"), (3e-9, "$0.000000003"), (0.00012, "$0.00012")])
def test_a_small_price_is_written_out(value, shown):
    assert dollars(value) == shown
