// What the editor's forms share: which fields were edited, and which of them a message is about.
import { all, one, onSubmit } from "./forms.js";

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Only what was edited is sent, since a browser alters some texts merely by showing them.
export function editsOf(form) {
  const fields = all("[name]", form);
  const before = new Map(fields.map((field) => [field, field.value]));
  return () => fields.filter((field) => field.value !== before.get(field));
}

export function askBeforeLeaving(hasEdits) {
  addEventListener("beforeunload", (event) => hasEdits() && event.preventDefault());
}

// Marks are by their source, so that a late answer about the sample leaves those of a refused save.
export function unmark(within, source = "mistake") {
  for (const note of all(`.${source}`, within)) note.remove();
  for (const field of all("[aria-invalid]:not(:has(+ .mistake))", within)) field.removeAttribute("aria-invalid");
}

// Each line of a message starts with the name of its field, and perhaps a line number.
export function mark(form, message, source = "mistake") {
  unmark(form, source);
  const lines = message.split("\n").map((line) => {
    const field = all("[name]", form).find(({ name }) => line.startsWith(`${name}:`));
    if (!field) return line.replace(/^case: /, "");
    const text = line.slice(field.name.length + 1).replace(/^(\d+):/, "line $1:").trim();
    field.setAttribute("aria-invalid", "true");
    const label = field.closest("label");
    if (!all(".mistake", label).some((note) => note.textContent === text)) {
      label.append(element("span", { className: `mistake ${source}` }, text));
    }
    field.closest("details")?.setAttribute("open", "");
    field.closest("[hidden]")?.removeAttribute("hidden");
    return `${label.firstChild.textContent.trim()}: ${text}`;
  });
  return lines.join("\n");
}

async function marking(form, work) {
  unmark(form);
  try {
    return await work();
  } catch (error) {
    throw new Error(mark(form, error.message));
  }
}

// "Saved." and a field's mark last only until the next edit.
export function onSaving(form, save) {
  const status = one("[role=status]", form);
  form.addEventListener("input", ({ target }) => {
    status.textContent = "";
    unmark(target.closest("label") ?? form);
  });
  onSubmit(form, () => {
    status.textContent = "";
    return marking(form, save);
  });
}
