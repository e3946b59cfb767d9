// The grid of cases. The address says what is shown: #q=words&show=kind&model=name&case=id&on=model
(() => {
  const byId = (id) => document.getElementById(id);
  if (!byId("grid-data")) return;
  const PAGE = 100;
  const MOST_TRIALS_OPEN = 3;
  const [filters, dialog, body] = [byId("filters"), byId("detail"), byId("grid").tBodies[0]];
  const server = document.querySelector("[data-api]")?.dataset;
  const count = (number) => number.toLocaleString("en");
  let data, matching, drawn, opened, texts;

  const address = () => new URLSearchParams(location.hash.slice(1));

  function go(changes, replaces = false) {
    const next = address();
    for (const [name, values] of Object.entries({ at: [], ...changes })) {
      next.delete(name);
      for (const value of [values].flat().filter(Boolean)) next.append(name, value);
    }
    history[replaces ? "replaceState" : "pushState"](null, "", `#${next}`);
    return draw();
  }

  async function ask(what, given) {
    const response = await fetch(`${server.api}/${what}?${new URLSearchParams({ ...given, baseline: server.baseline ?? "" })}`);
    if (!response.ok) throw new Error((await response.json()).detail);
    return response.json();
  }

  const block = (number) => JSON.parse(byId(`details-${number}`).textContent);

  async function casesThatSay(word) {
    if (server) return new Set(await ask("search", { word }).catch(() => []));
    texts ??= Array.from({ length: Math.ceil(data.rows.length / data.block) }, (_, number) =>
      block(number).map(({ prompts, trials }) =>
        [...prompts.map((each) => each.text), ...trials.map((each) => each.texts.Reply ?? each.detail)].join("\n").toLowerCase(),
      ),
    ).flat();
    return new Set(data.rows.filter((_, index) => texts[index].includes(word)).map(([name]) => name));
  }

  const having = (kinds, model) => {
    const [numbers, column] = [kinds.map((kind) => data.kinds.indexOf(kind)), data.models.indexOf(model)];
    return (row) => row[3].some((cell, at) => cell && (!model || at === column) && numbers.every((n) => cell[3].includes(n)));
  };

  async function draw() {
    const given = address();
    const [search, kinds, model] = [given.get("q") ?? "", given.getAll("show"), given.get("model") ?? ""];
    const wanted = JSON.stringify([search, kinds, model]);
    if (drawn !== wanted) {
      drawn = wanted;
      drawFilters(search, kinds, model);
      const words = search.toLowerCase().split(/\s+/).filter(Boolean);
      const found = await Promise.all(words.map(casesThatSay));
      if (drawn !== wanted) return;
      const says = (row) => words.every((word, n) => found[n].has(row[0]) || row.slice(0, 3).join(" ").toLowerCase().includes(word));
      matching = data.rows.filter(having(kinds, model)).filter(says);
      body.replaceChildren();
      showMore();
    }
    await drawCase(given.get("case"), given.get("on"));
  }

  function drawFilters(search, kinds, model) {
    const focused = document.activeElement.name === "show" && document.activeElement.value;
    const chips = [...new Set([...Object.keys(data.filters), ...kinds])].map((kind) => {
      const [cases, checked] = [data.kinds.includes(kind) ? data.rows.filter(having([kind], model)).length : 0, kinds.includes(kind)];
      const box = make("input", { type: "checkbox", name: "show", value: kind, checked });
      return (cases > 0 || checked) && make("label", { className: "chip" }, box, `${data.filters[kind] ?? kind} `, make("small", {}, count(cases)));
    });
    byId("kinds").replaceChildren(...chips.filter(Boolean));
    [...byId("kinds").querySelectorAll("input")].find((box) => box.value === focused)?.focus();
    filters.elements.model.replaceChildren(new Option("Any model", ""), ...data.models.map((name) => new Option(name, name)));
    Object.assign(filters.elements.model, { value: model, hidden: data.models.length < 2 });
    if (filters.elements.q.value !== search) filters.elements.q.value = search;
  }

  function showMore(more = PAGE) {
    body.append(...matching.slice(body.rows.length, body.rows.length + more).map(drawRow));
    byId("shown").textContent = matching.length ? `${count(body.rows.length)} of ${count(matching.length)} ${matching.length < data.rows.length ? "matching " : ""}cases` : "No case matches.";
    byId("more").hidden = body.rows.length >= matching.length;
    if (!body.querySelector("[tabindex='0']")) body.querySelector("button")?.setAttribute("tabindex", 0);
  }

  function drawRow([name, place, words, cells]) {
    const buttons = cells.map((cell, column) => {
      const model = data.models[column];
      const holder = make("td", {});
      holder.dataset.label = model;
      if (!cell) return Object.assign(holder, { textContent: "no result", className: "note" });
      const [status, text, change, kinds] = cell;
      const noted = kinds.map((number) => data.kinds[number]).filter((kind) => data.noted.includes(kind));
      const notes = [change, ...noted.map((kind) => data.filters[kind].toLowerCase().replace("errors", "error"))].filter(Boolean).join(" · ");
      const ariaLabel = `${name} on ${model}: ${status}, ${text} ${notes}`;
      const button = { type: "button", className: `cell ${status}`, tabIndex: -1, ariaLabel, onclick: () => go({ case: name, on: model }) };
      holder.append(make("button", button, `${SIGNS[status]} ${text}`), notes && make("small", {}, notes));
      return holder;
    });
    const about = make("small", { dir: "auto" }, [place, words].filter(Boolean).join(" · "));
    return make("tr", {}, make("th", { scope: "row" }, name, about), buttons);
  }

  async function drawCase(name, first) {
    const wanted = name && JSON.stringify([name, first]);
    if (wanted === opened) return;
    opened = wanted;
    if (!name) return dialog.close();
    const views = await viewsOf(name, first).catch((error) => [make("p", { className: "problem" }, error.message)]);
    if (opened !== wanted) return;
    byId("detail-title").textContent = name;
    byId("detail-body").replaceChildren(...views);
    for (const button of dialog.querySelectorAll("[data-step]")) button.disabled = !neighbour(button);
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  }

  async function viewsOf(name, first) {
    const index = data.rows.findIndex((row) => row[0] === name);
    if (index < 0) throw new Error("This run has no such case.");
    const { prompts, trials, before } = server ? await ask("details", { case: name }) : block(Math.floor(index / data.block))[index % data.block];
    const side = (title, own, actions) =>
      own.length > 0 &&
      make("section", {}, make("h3", {}, title), own.map((it, n) =>
        Views.trial(it, n < MOST_TRIALS_OPEN, actions?.(name, it), prompts.length > 1 && prompts[it.prompt] && Views.prompt(prompts[it.prompt], false)),
      ));
    const columns = data.models.toSorted((one, other) => (other === first) - (one === first)).map((model) => {
      const [then, now] = [before, trials].map((all) => all.filter((each) => each.model === model));
      if (!then.length) return side(model, now, Views.actions);
      return make("div", { className: "sides pair" }, side(`${model}, in the baseline`, then), side(`${model}, now`, now, Views.actions));
    });
    return [prompts.length === 1 ? Views.prompt(prompts[0], true) : "", make("div", { className: "sides" }, columns)];
  }

  function neighbour(button) {
    const at = matching.findIndex((row) => row[0] === address().get("case"));
    return at >= 0 && matching[at + Number(button.dataset.step)]?.[0];
  }

  // The grid is one stop for the Tab key.
  body.addEventListener("focusin", ({ target }) => {
    body.querySelector("[tabindex='0']").tabIndex = -1;
    target.tabIndex = 0;
  });
  body.addEventListener("keydown", (event) => {
    const [down, across] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    const cell = event.target.closest("td");
    const next = down !== undefined && body.rows[cell.parentElement.sectionRowIndex + down]?.cells[cell.cellIndex + across]?.querySelector("button");
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  byId("more").addEventListener("click", () => {
    const first = body.rows.length;
    showMore();
    body.rows[first].querySelector("button").focus();
  });

  filters.addEventListener("input", ({ target }) => {
    const given = new FormData(filters);
    go({ q: given.get("q"), show: given.getAll("show"), model: given.get("model") }, target.name === "q");
  });
  filters.addEventListener("submit", (event) => event.preventDefault());

  // Only a single click that both begins and ends outside the dialog closes it.
  let pressedOutside = false;
  dialog.addEventListener("mousedown", (event) => (pressedOutside = event.target === dialog && event.detail === 1 && !isInside(event)));
  dialog.addEventListener("click", (event) => {
    if (event.target.dataset.step) go({ case: neighbour(event.target) }, true);
    else if (pressedOutside && event.target === dialog && !isInside(event)) dialog.close();
  });
  dialog.addEventListener("close", () => !dialog.open && address().has("case") && go({ case: [], on: [] }, true));

  function isInside({ clientX, clientY }) {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
  }

  async function arrive() {
    const wasOpen = dialog.open;
    await draw();
    if (location.hash.length > 1 && !wasOpen && !dialog.open && !filters.contains(document.activeElement)) byId("cases").scrollIntoView();
  }

  addEventListener("hashchange", arrive);
  document.addEventListener("click", ({ target }) => target.hash && target.href === location.href && arrive());
  document.addEventListener("refreshed", async () => {
    const [shown, focused] = [body.rows.length, [...body.querySelectorAll("button")].indexOf(document.activeElement)];
    [data, drawn] = [JSON.parse(byId("grid-data").textContent)];
    await draw();
    showMore(Math.max(shown - body.rows.length, 0));
    body.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  });
  document.addEventListener("marked", () => {
    opened = undefined;
    draw();
  });
  data = JSON.parse(byId("grid-data").textContent);
  arrive();
})();
