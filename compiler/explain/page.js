// Follows a value through the panes of its function.

const charts = new Map();

function chartOf(details) {
  if (!charts.has(details)) {
    const pane = details.querySelector(".chart");
    charts.set(details, new Chart(pane, (value) => choose(details, value, pane)));
  }
  return charts.get(details);
}

// Highlights what comes from a value and what uses it, and scrolls to it in every pane but `source`.
function choose(details, value, source) {
  if (value === undefined || value === NONE) return;
  for (const line of details.querySelectorAll(".chosen, .used, .recorded")) line.classList.remove("chosen", "used", "recorded");
  for (const body of details.querySelectorAll(".body")) {
    const [own, users] = [`[data-o="${value}"]`, `[data-u~="${value}"]`].map((query) => body.querySelectorAll(query));
    for (const line of own) line.classList.add("chosen");
    for (const line of users) line.classList.add("used");
    const first = own[0] ?? users[0];
    if (!first || source?.contains(body)) continue;
    body.scrollTop += first.getBoundingClientRect().top - body.getBoundingClientRect().top - body.clientHeight / 3;
  }
  showRecordInFrame(details);
  details.querySelector("output").textContent = chartOf(details).choose(value, !source?.matches(".chart"));
}

function showRecordInFrame(details) {
  const cells = new Map([...details.querySelectorAll(".frame b")].map((name) => [name.textContent, name.parentElement]));
  for (const chip of [...details.querySelectorAll(".records .chosen .chip")].reverse()) {
    for (const address of chip.textContent.match(/\w+[+-]\d+/g) ?? []) {
      cells.get(address)?.classList.add("recorded");
      cells.get(address)?.style.setProperty("--recorded", `var(--${chip.classList[1]})`);
    }
  }
}

// Makes each name of a value in a line a link. Doing that only under the pointer keeps large pages light.
function linkValues(line) {
  const owners = chartOf(line.closest("details")).owners;
  for (const text of [...line.childNodes].filter((node) => node instanceof Text)) {
    const pieces = text.data.split(line.closest(".ir") ? /(%v\d+)/ : /(?<![@\w])(v\d+)\b/).map((piece, index) => {
      if (index % 2 === 0) return piece;
      const link = Object.assign(document.createElement("span"), { textContent: piece });
      link.dataset.value = piece[0] === "%" ? piece.slice(2) : owners[piece.slice(1)];
      return link;
    });
    if (pieces.length > 1) text.replaceWith(...pieces);
  }
}

document.addEventListener("mouseover", ({ target }) => target.matches(".ir p, .selected p") && linkValues(target));
document.addEventListener("toggle", ({ target }) => target.open && chartOf(target), true);
document.addEventListener("click", ({ target }) => {
  const { value, o: origin } = target.closest("[data-value], [data-o]")?.dataset ?? {};
  if (value ?? origin) choose(target.closest("details"), Number(value ?? origin), target.closest(".pane"));
});
document.querySelector("details")?.setAttribute("open", "");
