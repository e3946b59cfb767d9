// Finding and choosing cases in the list of libraries.
import { all, one } from "./forms.js";

function findCase(search) {
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const library of all(".library")) {
      const entries = all(".entry:not(.all)", library);
      for (const entry of entries) {
        const text = `${one("summary", library).textContent} ${entry.textContent}`.toLowerCase();
        entry.hidden = !words.every((word) => text.includes(word));
      }
      library.hidden = entries.every((entry) => entry.hidden);
      library.open = search.value.length > 1;
    }
  });
}

function choose(form) {
  const count = () => {
    one("[role=status]", form).textContent = `Cases chosen: ${all("[name=cases]:checked", form).length}`;
  };
  form.addEventListener("change", ({ target }) => {
    if ("all" in target.dataset) {
      for (const box of all(".entry:not([hidden]) [name=cases]", target.closest(".library"))) box.checked = target.checked;
    }
    count();
  });
  count();
}

all("#find-case").forEach(findCase);
all("form:has([name=cases])").forEach(choose);
