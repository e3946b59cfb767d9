// The form of the settings.
import { askBeforeLeaving, editsOf, onSaving } from "./fields.js";
import { all, call, one } from "./forms.js";

function settingsForm(form) {
  let edited = editsOf(form);
  askBeforeLeaving(() => edited().length);
  form.hidden = false;
  onSaving(form, async () => {
    const given = { scoring: {}, temperatures: {}, revision: form.dataset.revision };
    for (const { name, value, dataset } of edited()) {
      if (dataset.model) given.temperatures[dataset.model] = value;
      else given.scoring[name] = value;
    }
    const sent = editsOf(form);
    form.dataset.revision = (await call("PUT", "/api/settings", given)).revision;
    edited = sent;
    one("[role=status]", form).textContent = "Saved.";
  });
}

all("#settings-form").forEach(settingsForm);
