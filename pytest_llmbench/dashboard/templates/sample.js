// Checking the case, and scoring a sample reply, as the user types.
import { element, mark, unmark } from "./fields.js";
import { call, one } from "./forms.js";

const PAUSE_MS = 150;
const LOOKS = ["passed", "partial", "failed", "error"];

function line(look, label, ...words) {
  return element("p", { className: "outcome" }, element("span", { className: `cell ${look}` }, label), element("span", { dir: "auto" }, ...words));
}

function shown({ status, score, detail, checks }) {
  const whole = line(LOOKS.includes(status) ? status : "skipped", score === null ? status : `${status} · ${score.toFixed(2)}`, detail);
  const parts = checks.map(({ name, score, detail }) => {
    const look = score === null ? "skipped" : score === 1 ? "passed" : score ? "partial" : "failed";
    return line(look, score?.toFixed(2) ?? "judge", element("b", {}, name), " ", detail);
  });
  return [whole, ...parts];
}

export function trySamples(form, name, changes) {
  const [sample, isToolCall, verdict] = ["#sample", "#is-tool-call", "#sample-verdict"].map((id) => one(id));
  let timer, isBusy, edits = 0;
  // One request at a time, so that slow checks do not pile up.
  async function ask() {
    if (isBusy) return;
    const asked = edits;
    isBusy = true;
    const body = { case: name, changes: changes(), reply: sample.value, is_tool_call: isToolCall.checked };
    const answer = await call("POST", "/api/samples", body).catch((error) => error);
    isBusy = false;
    if (asked !== edits) return ask();
    verdict.removeAttribute("aria-busy");
    unmark(form, "live");
    if (answer instanceof Error) {
      // A case that is still being written is not nagged about.
      return verdict.replaceChildren(sample.value && element("p", { className: "problem" }, mark(form, answer.message, "live")));
    }
    verdict.replaceChildren(...(answer.verdict ? shown(answer.verdict) : []));
    one("#sent").textContent = answer.prompt;
    one("#sent-row").textContent = answer.rows > 1 ? `The first of ${answer.rows.toLocaleString("en")} rows, which the sample is scored against.` : "";
  }
  const soon = () => {
    edits++;
    verdict.setAttribute("aria-busy", "true");
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE_MS);
  };
  for (const source of [form, one("#try")]) source.addEventListener("input", soon);
  if (name) soon();
}
