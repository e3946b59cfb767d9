// How a trial is shown. Text only ever enters the page as text nodes.
const SIGNS = { passed: "✓", partial: "◐", failed: "✗", error: "!", skipped: "–" };

function make(tag, attributes, ...children) {
  const element = Object.assign(document.createElement(tag), attributes);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

const Views = (() => {
  const OPEN = ["Reply", "Diff", "Defects", "Checks", "Judge"];
  const fold = (title, open, ...content) => make("details", { open }, make("summary", {}, title), ...content);
  const text = (content) => make("pre", { tabIndex: 0, dir: "auto" }, content);
  const pairs = (entries) =>
    make("dl", {}, entries.map(([name, value]) => [make("dt", { dir: "auto" }, name), make("dd", { dir: "auto" }, value)]));

  function diff(content) {
    const kinds = { "+": "added", "-": "removed" };
    return text(content.split("\n").map((line) => make("span", { className: kinds[line[0]] ?? "" }, `${line}\n`)));
  }

  function step(it) {
    const said = (who, content, tag = "p") =>
      content && make("div", { className: "said" }, make("span", { className: "note" }, who), make(tag, { dir: "auto" }, content));
    const remarks = (it.remarks ?? []).map((remark) => make("span", { className: "cell failed" }, remark));
    return make(
      "li",
      { value: it.number, className: it.is_at_fault ? "at-fault" : "" },
      said("user", it.user),
      said("says", it.text ?? (!it.call && "(nothing)")),
      said("calls", it.call, "code"),
      said("gets", it.result, "pre"),
      remarks,
    );
  }

  function prompt(it, open) {
    const images = (it.images ?? []).map((src) => make("img", { src, alt: "An image in the prompt" }));
    const note = it.note && make("p", { className: "note" }, it.note);
    return fold("Prompt", open, text(it.text), images, note, it.tools && fold("Tools", false, text(it.tools)));
  }

  function trial(it, open, ...more) {
    const badge = make("span", { className: `cell ${it.status}` }, `${SIGNS[it.status]} ${it.verdict}`);
    const facts = make("span", { className: "note" }, [it.which, ...(it.facts ?? [])].filter(Boolean).join(" · "));
    const parts = (given, show) =>
      Object.entries(given ?? {}).map(([title, content]) => fold(title, OPEN.includes(title), show(content, title)));
    const [first, ...texts] = parts(it.texts, (content, title) => (title === "Diff" ? diff(content) : text(content)));
    const steps = it.steps && fold("Steps", true, make("ol", { className: "timeline" }, it.steps.map(step)));
    const view = fold([badge, " ", facts], open, make("p", { dir: "auto", className: "written" }, it.detail), more, steps, first, parts(it.lists, pairs), texts);
    return Object.assign(view, { className: "trial" });
  }

  // The dashboard puts its buttons for marking a reply here.
  return { prompt, trial, actions: () => null };
})();

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  const copied = navigator.clipboard?.writeText(target.previousElementSibling.textContent).then(() => true, () => false);
  target.textContent = (await copied) ? "Copied" : "Selected";
});
