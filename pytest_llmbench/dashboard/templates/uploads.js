// A file that is uploaded for a case.
import { element } from "./fields.js";
import { call, one } from "./forms.js";

const LARGEST_MB = 50;
const TEXT_FIELDS = { input: "input", context: "context", prompt: "prompt", system: "system message" };

function preview(file, { columns, count, first }) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, { dir: "auto" }, cell)));
  const table = element("table", {}, element("thead", {}, row("th", columns)), element("tbody", {}, ...first.map((cells) => row("td", cells))));
  const tags = columns.flatMap((column) => [" ", element("code", {}, `{{ ${column} }}`)]);
  return [
    element("p", {}, `${file.name} has ${count.toLocaleString("en")} row${count === 1 ? "" : "s"}. The case is asked once for each.`),
    element("div", { className: "scroll", tabIndex: 0 }, table),
    element("p", {}, "Use a column in the prompt, the input or the checks:", ...tags),
  ];
}

export function takeUploads(form, query) {
  const panel = one("#uploaded");
  const show = (...parts) => Object.assign(panel, { hidden: false }).replaceChildren(...parts);
  const fill = (name, value) => {
    const field = form.elements[name];
    field.value = value;
    field.closest("details")?.setAttribute("open", "");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const offer = (file, text) => {
    const buttons = Object.entries(TEXT_FIELDS).filter(([name]) => !form.elements[name].closest("[hidden]")).map(([name, label]) => {
      const onclick = () => {
        fill(name, [form.elements[name].value.trimEnd(), text].filter(Boolean).join("\n\n"));
        show(element("p", {}, `${file.name} was added to the ${label}.`));
      };
      return element("button", { type: "button", onclick }, `Add to the ${label}`);
    });
    show(element("p", {}, `Where does the text of ${file.name} go?`), element("div", { className: "toolbar" }, ...buttons));
  };
  one("#upload").addEventListener("change", async ({ target }) => {
    const [file] = target.files;
    if (!file) return;
    try {
      if (file.size > LARGEST_MB * 2 ** 20) throw new Error(`${file.name} is over the limit of ${LARGEST_MB} MB`);
      const taken = await call("POST", `/api/uploads?name=${encodeURIComponent(file.name)}&${query()}`, file);
      if (taken.field === "input") offer(file, taken.value);
      else {
        fill(taken.field, taken.value);
        show(...(taken.columns ? preview(file, taken) : [element("p", {}, `${file.name} is now the image.`)]));
      }
    } catch (error) {
      show(element("p", { className: "problem" }, error.message));
    }
    target.value = ""; // so that the same file can be chosen again
  });
}
