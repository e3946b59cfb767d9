// Finding and choosing cases in the list of libraries.
import { all, one } from "./forms.js";

function findCase(search) {
  const libraries = all(".library").map((library) => ({
    library,
    wasOpen: library.open,
    entries: all(".entry", library).map((entry) => [entry, `${library.dataset.place} ${entry.dataset.text}`.toLowerCase()]),
  }));
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const { library, wasOpen, entries } of libraries) {
      for (const [entry, text] of entries) entry.hidden = !words.every((word) => text.includes(word));
      library.hidden = entries.every(([entry]) => entry.hidden);
      library.open = wasOpen || search.value.trim().length > 1;
    }
    for (const part of all(".libraries")) part.hidden = words.length > 0 && !one(".library:not([hidden])", part);
    const found = all(".entry:not([hidden])").length;
    const count = found === 1 ? "1 case matches" : found ? `${found} cases match` : "No case matches";
    one("#cases-found").textContent = words.length ? `${count} “${search.value.trim()}”.` : "";
  };
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const address = new URL(location);
    if (search.value) address.searchParams.set("q", search.value);
    else address.searchParams.delete("q");
    history.replaceState(history.state, "", address);
    filter();
  });
  search.value = new URLSearchParams(location.search).get("q") ?? "";
  filter();
}

function choose(form) {
  const boxes = (within) => all("[name=cases]:enabled", within);
  const isShown = (box) => !box.closest(".entry").hidden;
  const count = () => {
    for (const group of all("[data-all]", form)) {
      const own = boxes(group.closest(".library"));
      const ticked = own.filter((box) => box.checked).length;
      group.checked = ticked > 0 && ticked === own.length;
      group.indeterminate = ticked > 0 && !group.checked;
    }
    one("[role=status]", form).textContent = `Cases chosen: ${all("[name=cases]:checked", form).length}`;
  };
  const wanted = { core: (box) => "core" in box.dataset, all: (box) => box.checked || isShown(box), none: () => false };
  for (const button of all("[data-choose]", form)) {
    button.addEventListener("click", () => {
      for (const box of boxes(form)) box.checked = wanted[button.dataset.choose](box);
      form.dispatchEvent(new Event("change"));
    });
  }
  form.addEventListener("change", ({ target }) => {
    if ("all" in target.dataset) {
      const shown = boxes(target.closest(".library")).filter(isShown);
      const tick = !shown.every((box) => box.checked);
      for (const box of shown) box.checked = tick;
    }
    count();
  });
  // After Back, the browser restores the ticks later than this script runs, and sends no change.
  addEventListener("pageshow", () => setTimeout(count));
  count();
}

all("#find-case").forEach(findCase);
all("form:has([name=cases])").forEach(choose);
