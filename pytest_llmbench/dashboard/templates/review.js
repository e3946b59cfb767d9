// Marking replies: one after another in the review queue, whose address names the place, or in an open case.
import { all, attempt, call, one } from "./forms.js";

const api = one("[data-api]")?.dataset.api;

function mark(name, { model, id: [repeat, variant, temperature] }, passed, why = "") {
  return call("POST", `${api}/marks`, { case: name, model, repeat, variant, temperature, passed, why });
}

Views.actions = (name, trial) => {
  const holder = make("div", {}, make("p", { className: "problem", hidden: true }));
  const button = (text, passed) => {
    const send = () => mark(name, trial, passed).then(() => document.dispatchEvent(new Event("marked")));
    return make("button", { type: "button", onclick: ({ target }) => attempt(holder, target, send) }, text);
  };
  holder.append(make("div", { className: "toolbar" }, button("Mark as a pass", true), button("Mark as a fail", false)));
  return trial.can_be_marked && holder;
};

function review(card) {
  const queue = JSON.parse(one("#queue").textContent);
  const place = () => Math.min(Math.max(Number(location.hash.slice(1)) || 1, 1), queue.length + 1) - 1;
  const moveTo = (next) => location.replace(`#${Math.min(Math.max(next, 0), queue.length) + 1}`);
  let shown = null;

  async function draw() {
    const [at, left] = [place(), queue.filter((each) => !each.marked).length];
    const entry = queue[at];
    shown = null;
    const found = entry && (await call("GET", `${api}/details?${new URLSearchParams({ case: entry.case })}`));
    if (at !== place()) return;
    one("#review-controls").hidden = !entry;
    one("#review-title").textContent = entry ? `${entry.case} on ${entry.model}` : left ? "That was the last" : "Nothing is left to review";
    one("#review-place").textContent = `${entry ? `${at + 1} of ${queue.length}. ` : ""}${left} not marked yet.`;
    const trial = found?.trials.find((each) => each.model === entry.model && `${each.id}` === `${entry.id}`);
    const views = entry ? [make("p", {}, entry.reason), Views.prompt(found.prompts[trial.prompt], true), Views.trial(trial, true)] : [];
    one("#review-body").replaceChildren(...views);
    shown = entry;
  }

  // Only what is on the screen can be marked, however fast the keys come.
  async function decide(passed) {
    const [entry, at] = [shown, place()];
    if (!entry || entry !== queue[at]) return;
    shown = null;
    try {
      await mark(entry.case, entry, passed, one("#why").value);
    } finally {
      shown = entry;
    }
    [entry.marked, one("#why").value] = [true, ""];
    moveTo(at + 1);
  }

  const ACTIONS = { p: () => decide(true), f: () => decide(false), j: () => moveTo(place() + 1), k: () => moveTo(place() - 1) };
  const safely = (work) => attempt(card, {}, work);
  for (const button of all("[data-key]")) button.addEventListener("click", () => safely(ACTIONS[button.dataset.key]));
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (event.target === one("#why")) return key === "enter" && event.target.blur();
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !(key in ACTIONS || key === "w")) return;
    event.preventDefault();
    key === "w" ? one("#why").focus() : safely(ACTIONS[key]);
  });
  addEventListener("hashchange", () => safely(draw));
  if (location.hash) safely(draw);
  else moveTo(queue.some((each) => !each.marked) ? queue.findIndex((each) => !each.marked) : queue.length);
}

all("#review").forEach(review);
