// A page with a stamp follows the store: when that changes, its `data-live` parts are replaced.
import { all, call, one } from "./forms.js";

const POLL_MS = 700;
const main = one("main");
const partsOf = (page) => new Map(all("[data-live]", page).map((part) => [part.id, part.innerHTML]));
let known = partsOf(document);

export async function refresh() {
  const response = await fetch(location.pathname);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = partsOf(page);
  if (`${[...fresh.keys()]}` !== `${[...known.keys()]}`) return location.reload();
  for (const [id, content] of fresh) {
    if (content !== known.get(id)) document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  }
  if (fresh.get("grid-data") !== known.get("grid-data")) document.dispatchEvent(new Event("refreshed"));
  [known, main.dataset.stamp] = [fresh, one("main", page).dataset.stamp];
}

async function follow() {
  const began = performance.now();
  try {
    const stamp = document.hidden ? main.dataset.stamp : await call("GET", `/api/stamp?run=${one("[data-run]")?.dataset.run ?? ""}`);
    if (!one("#unreachable").hidden && !document.hidden) return location.reload();
    if (stamp !== main.dataset.stamp) await refresh();
  } catch {
    one("#unreachable").hidden = false;
    for (const badge of all("[data-state=running]")) badge.textContent = "not known";
    for (const bar of all("progress")) bar.hidden = true;
  }
  // A large run takes long to sum up, and most of the machine is left to the run itself.
  setTimeout(follow, Math.max(POLL_MS, 4 * (performance.now() - began)));
}

if (main.dataset.stamp) setTimeout(follow, POLL_MS);
