// One set of listeners serves every view of a page or notebook.
if (!window.ilpcoref) {
  window.ilpcoref = true;
  const light = (view, entity) => {
    entity = entity || view.dataset.pinned;
    view.classList.toggle("focused", Boolean(entity));
    for (const part of view.querySelectorAll("[data-entity]")) {
      part.classList.toggle("lit", part.dataset.entity === entity);
      if (part.tagName === "BUTTON") part.setAttribute("aria-pressed", part.dataset.entity === view.dataset.pinned);
    }
  };
  // A search ignores letter case and accents. Each of its words must be in the entity's name or in a mention.
  const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'").toLowerCase();
  const filter = (view) => {
    const [words, type, size] = ["words", "type", "size"].map((name) => view.querySelector(`[name=${name}]`).value);
    const wanted = fold(words).split(/\s+/), rows = view.querySelectorAll("li"), shown = new Set();
    for (const row of rows) {
      const own = fold(row.dataset.words);
      const fits = (!type || row.dataset.type === type) && Number(row.dataset.size) >= Number(size);
      row.hidden = !fits || !wanted.every((word) => own.includes(word));
      if (!row.hidden) shown.add(row.firstChild.dataset.entity);
    }
    for (const part of view.querySelectorAll(".mention")) part.classList.toggle("off", !shown.has(part.dataset.entity));
    view.querySelector("output").value = `${shown.size} of ${rows.length} entities`;
    if (!shown.has(view.dataset.pinned)) view.dataset.pinned = "";
    light(view);
  };
  const listen = (type, handle) => document.addEventListener(type, (event) => {
    const view = event.target.closest?.(".ilpcoref");
    if (view) handle(view, event.target.closest("[data-entity]:not(.off)")?.dataset.entity, event);
  });
  for (const type of ["mouseover", "focusin"]) listen(type, (view, entity) => light(view, entity));
  for (const type of ["mouseout", "focusout"]) listen(type, (view) => light(view));
  listen("input", (view) => filter(view));
  listen("click", (view, entity, event) => {
    if (event.target.closest(".filters")) return;
    view.dataset.pinned = entity && entity !== view.dataset.pinned ? entity : "";
    light(view, entity);
    const other = event.target.closest("button") ? ".mention.lit" : "button.lit";
    view.querySelector(other)?.scrollIntoView({ block: "nearest" });
  });
  listen("keydown", (view, entity, event) => {
    const rows = [...view.querySelectorAll("li:not([hidden])")], place = rows.indexOf(event.target.closest("li"));
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = (place >= 0 || event.target.name === "words") && rows[place + step];
    if (next) {
      event.preventDefault();
      next.firstChild.focus();
    } else if (event.key === "Escape") {
      view.dataset.pinned = "";
      light(view);
    }
  });
}
