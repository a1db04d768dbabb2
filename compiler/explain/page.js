document.querySelector("details")?.setAttribute("open", "");

document.addEventListener("click", ({ target }) => {
  const clicked = target.closest("[data-o]");
  if (!clicked) return;
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  for (const pane of clicked.closest("details").querySelectorAll(".lines")) {
    const related = pane.querySelectorAll(`[data-o="${clicked.dataset.o}"]`);
    for (const element of related) element.classList.add("chosen");
    if (related.length === 0 || pane.contains(clicked)) continue;
    const [inner, outer] = [related[0], pane].map((element) => element.getBoundingClientRect());
    const across = related[0].matches("p") ? 0 : inner.left - outer.left - outer.width / 2;
    pane.scrollBy(across, inner.top - outer.top - outer.height / 2);
  }
});
