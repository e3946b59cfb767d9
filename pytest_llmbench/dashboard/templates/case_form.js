// The form of a case.
import { askBeforeLeaving, editsOf, element, onSaving } from "./fields.js";
import { attempt, call, one } from "./forms.js";
import { trySamples } from "./sample.js";
import { takeUploads } from "./uploads.js";

const TYPED_FIELDS = ["input", "context", "expected"];

function guideToTypes(form, examples, query) {
  const { type, expected, library } = form.elements;
  let known = { types: {}, inherited: null };
  const example = () => examples[type.value || known.inherited];
  const show = () => {
    const name = type.value || known.inherited;
    const about = example()?.description ?? "";
    type.options[0].text = known.inherited ? `As the file says: ${known.inherited}` : "None: my own prompt and checks";
    one("#typed").hidden = !name && !TYPED_FIELDS.some((field) => form.elements[field].value);
    one("#typed .guide").hidden = !about;
    one("#type-about").replaceChildren(...about.split("`").map((text, n) => (n % 2 ? element("code", {}, text) : text)));
    one("#about-phrases").hidden = !about.includes("phrases");
    for (const field of TYPED_FIELDS) form.elements[field].placeholder = example()?.[field] ?? "";
    one("#sample").placeholder = example()?.reply ?? "";
    const keys = Object.entries(known.types[name] ?? {}).map(([key, isRequired]) => (isRequired ? `${key} (required)` : key));
    one("small", expected.parentElement).textContent = keys.length ? `YAML, with the keys ${keys.join(", ")}` : "YAML";
  };
  // The project's own types are known only to pytest. If that fails, saving says why.
  const load = async () => {
    known = await call("GET", `/api/task-types?${query()}`).catch(() => known);
    const offered = [...type.options].map((option) => option.value);
    type.append(...Object.keys(known.types).filter((name) => !offered.includes(name)).map((name) => new Option(name)));
    show();
  };
  type.addEventListener("change", show);
  library?.addEventListener("change", load);
  one("#use-example").addEventListener("click", () => {
    for (const field of [...TYPED_FIELDS.map((name) => form.elements[name]), one("#sample")]) field.value ||= field.placeholder;
    form.dispatchEvent(new Event("input"));
  });
  show();
  load();
}

function caseForm(form) {
  const { name, boxes, revision, examples } = JSON.parse(form.dataset.given);
  for (const [box, text] of Object.entries(boxes)) form.elements[box].value = text;
  const edited = editsOf(form);
  const changes = () => Object.fromEntries(edited().map((field) => [field.name, field.value]));
  const query = () => new URLSearchParams(name ? { case: name } : { library: form.elements.library.value });
  const address = name ? `/api/test-cases/${encodeURIComponent(name)}` : "/api/test-cases";
  // The page is loaded afresh when that is done, so nothing may be typed meanwhile.
  const whileLeaving = (send) => {
    form.inert = true;
    return send().catch((error) => {
      form.inert = false;
      throw error;
    });
  };
  askBeforeLeaving(() => !form.inert && edited().length);
  guideToTypes(form, examples, query);
  takeUploads(form, query);
  trySamples(form, name, changes);
  onSaving(form, async () => {
    const saved = await whileLeaving(() => call(name ? "PATCH" : "POST", address, { ...changes(), revision }));
    location.assign(`/cases/${encodeURIComponent(saved.id)}?saved`);
  });
  one("#delete-case")?.addEventListener("click", ({ target }) => {
    if (!confirm(target.dataset.question)) return;
    attempt(form, target, async () => {
      await whileLeaving(() => call("DELETE", `${address}?revision=${revision}`));
      location.replace("/cases");
    });
  });
  form.hidden = false;
  if (location.search === "?saved") {
    history.replaceState(null, "", location.pathname);
    one("[role=status]", form).textContent = "Saved.";
    one("[role=status]", form).scrollIntoView({ block: "nearest" });
  }
}

caseForm(one("#case-form"));
