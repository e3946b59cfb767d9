// Creating, starting and following runs.
import { all, attempt, call, items, one, onSubmit } from "./forms.js";

const POLL_MS = 700;

function runForm(form) {
  onSubmit(form, async (data) => {
    const run = await call("POST", "/api/test-runs", {
      name: data.get("name"),
      models: [...data.getAll("models"), ...items(data.get("others"))],
      cases: data.getAll("cases"),
      sweep: data.has("sweep"),
      ...Object.fromEntries(["judge", "repeat", "budget"].map((key) => [key, data.get(key).trim() || null])),
    });
    location.assign(`/runs/${run.id}`);
  });
}

function runPage(page) {
  const url = `/api/test-runs/${page.dataset.run}`;
  for (const button of all("[data-act]")) {
    button.addEventListener("click", () => {
      const budget = document.getElementById("budget")?.value;
      const action = `${url}/${button.dataset.act}${budget ? `?${new URLSearchParams({ budget })}` : ""}`;
      attempt(document, button, () => call("POST", action).then(() => location.reload()));
    });
  }
  async function follow() {
    const run = await call("GET", url).catch(() => null);
    if (run && run.status !== "running") return location.reload();
    if (run?.planned) {
      Object.assign(one("progress"), { max: run.planned, value: run.done });
      one("#progress-text").textContent = `${run.done} of ${run.planned} trials scored`;
    }
    if (run) Object.assign(one("#output"), { hidden: !run.output, textContent: run.output });
    setTimeout(follow, POLL_MS);
  }
  if (page.dataset.status === "running") follow();
}

all("#run-form").forEach(runForm);
all("[data-run]").forEach(runPage);
