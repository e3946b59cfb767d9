// What the editor's forms share: which fields were edited, and which of them a message is about.
import { all } from "./forms.js";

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

export function unmark(within) {
  for (const note of all(".mistake", within)) note.remove();
  for (const field of all("[aria-invalid]", within)) field.removeAttribute("aria-invalid");
}

// Each line of a message starts with the name of its field, and perhaps a line number.
export function mark(form, message) {
  unmark(form);
  const lines = message.split("\n").map((line) => {
    const field = all("[name]", form).find(({ name }) => line.startsWith(`${name}:`));
    if (!field) return line.replace(/^case: /, "");
    const text = line.slice(field.name.length + 1).replace(/^(\d+):/, "line $1:").trim();
    field.setAttribute("aria-invalid", "true");
    field.after(element("span", { className: "mistake" }, text));
    field.closest("details")?.setAttribute("open", "");
    field.closest("[hidden]")?.removeAttribute("hidden");
    return `${field.closest("label").firstChild.textContent.trim()}: ${text}`;
  });
  return lines.join("\n");
}

export async function marking(form, work) {
  unmark(form);
  try {
    return await work();
  } catch (error) {
    throw new Error(mark(form, error.message));
  }
}
