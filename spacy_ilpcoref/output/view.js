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
  const listen = (type, handle) => document.addEventListener(type, (event) => {
    const view = event.target.closest?.(".ilpcoref");
    if (view) handle(view, event.target.closest("[data-entity]")?.dataset.entity, event);
  });
  for (const type of ["mouseover", "focusin"]) listen(type, (view, entity) => light(view, entity));
  for (const type of ["mouseout", "focusout"]) listen(type, (view) => light(view));
  listen("click", (view, entity, event) => {
    view.dataset.pinned = entity && entity !== view.dataset.pinned ? entity : "";
    light(view, entity);
    const other = event.target.closest("button") ? ".mention.lit" : "button.lit";
    view.querySelector(other)?.scrollIntoView({ block: "nearest" });
  });
  listen("keydown", (view, entity, event) => {
    const row = event.target.closest("li");
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
    if (next) {
      event.preventDefault();
      next.firstChild.focus();
    } else if (event.key === "Escape") {
      view.dataset.pinned = "";
      light(view);
    }
  });
}
