// Creating, starting, cancelling and deleting runs.
import { all, attempt, call, items, one, onSubmit } from "./forms.js";
import { refresh } from "./live.js";

function runForm(form) {
  onSubmit(form, async (data) => {
    const texts = ["judge", "repeat", "budget", "prompts", "baseline", "like"].map((key) => [key, data.get(key)?.trim() || null]);
    const run = await call("POST", "/api/test-runs", {
      name: data.get("name"),
      models: [...data.getAll("models"), ...items(data.get("others"))],
      cases: data.getAll("cases"),
      ...Object.fromEntries([...texts, ...["sweep", "reuse", "race", "executive_summary"].map((key) => [key, data.has(key)])]),
    });
    location.assign(`/runs/${run.id}`);
  });
}

function runControls(holder) {
  holder.addEventListener("click", ({ target }) => {
    const { act } = target.dataset;
    if (!act || (act === "delete" && !confirm(`Delete ${one("h1").textContent}, with its replies? This cannot be undone.`))) return;
    const budget = one("#budget")?.value;
    attempt(holder, target, async () => {
      if (act === "delete") return call("DELETE", holder.dataset.api).then(() => location.replace("/runs"));
      await call("POST", `${holder.dataset.api}/${act}${budget ? `?${new URLSearchParams({ budget })}` : ""}`);
      await refresh();
    });
  });
}

all("#run-form").forEach(runForm);
all("[data-run]").forEach(runControls);
