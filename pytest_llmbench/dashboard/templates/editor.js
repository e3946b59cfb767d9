// The forms of a case and of the settings.
import { all, attempt, call, items, one, onSubmit } from "./forms.js";

function caseForm(form) {
  const { type, expected } = form.elements;
  const name = encodeURIComponent(form.dataset.case);
  const showType = () => {
    const typed = one("[data-typed]", form);
    typed.hidden = !type.value && !typed.dataset.typed && !all("textarea", typed).some((field) => field.value);
    const keys = type.selectedOptions[0].dataset.keys;
    one("small", expected.parentElement).textContent = keys ? `YAML, with the keys ${keys}` : "YAML";
  };
  type.addEventListener("change", showType);
  showType();
  one("#upload").addEventListener("change", ({ target }) =>
    attempt(form, one("button.primary", form), async () => {
      const [file] = target.files;
      if (!file) return;
      if (file.size > 50 * 2 ** 20) throw new Error(`${file.name} is over the limit of 50 MB`);
      const { field, value } = await call("POST", `/api/uploads?name=${encodeURIComponent(file.name)}&case=${name}`, file);
      const filled = field === "input" && one("[data-typed]", form).hidden ? "prompt" : field;
      form.elements[filled].value = value;
      one("[role=status]", form).textContent = `${file.name} is now the ${filled}.`;
    }),
  );
  onSubmit(form, async (data) => {
    const saved = await call(name ? "PUT" : "POST", `/api/test-cases${name && "/"}${name}`, Object.fromEntries(data));
    location.assign(`/cases/${encodeURIComponent(saved.id)}?saved`);
  });
  if (location.search === "?saved") one(".subtitle").prepend("Saved. ");
}

function settingsForm(form) {
  onSubmit(form, async (data) => {
    const temperatures = Object.fromEntries(all("[data-model]").map((field) => [field.dataset.model, items(field.value)]));
    one("[role=status]", form).textContent = "";
    await call("PUT", "/api/settings", { scoring: Object.fromEntries(data), temperatures });
    one("[role=status]", form).textContent = "Saved.";
  });
}

all("#case-form").forEach(caseForm);
all("#settings-form").forEach(settingsForm);
