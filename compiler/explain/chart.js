// Draws live intervals. The canvas has only what is in view, so the size of the function doesn't matter.

const ROW = 17;
const NAMES = 64;
const WIDEST_POINT = 32;
const NONE = 0xffffffff;

class Chart {
  constructor(pane, choose) {
    Object.assign(this, JSON.parse(pane.querySelector("script").textContent));
    this.view = pane.querySelector(".body");
    this.canvas = pane.querySelector("canvas");
    this.length = this.bars.reduce((most, bar) => Math.max(most, bar[2]), 1) + 2;
    this.zoom(Math.max(4, this.fit()), 0);
    this.view.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.view);
    for (const button of pane.querySelectorAll("button")) button.onclick = () => this.zoom(this.scale * button.dataset.zoom);
    this.canvas.onclick = (event) => choose(this.at(event)?.value);
    this.canvas.onmousemove = (event) => {
      this.canvas.title = this.at(event)?.title ?? "";
      this.canvas.style.cursor = this.canvas.title && "pointer";
    };
  }

  fit() {
    return (this.view.clientWidth - NAMES - 16) / this.length;
  }

  x(point) {
    return NAMES + point * this.scale - this.view.scrollLeft;
  }

  y(row) {
    return (row + 0.5) * ROW - this.view.scrollTop;
  }

  pointAt(x) {
    return (x - this.x(0)) / this.scale;
  }

  // Sets the width of a point, and puts `middle` in the middle of the view.
  zoom(scale, middle = this.pointAt(this.view.clientWidth / 2)) {
    this.scale = Math.min(WIDEST_POINT, Math.max(scale, this.fit()));
    const extent = this.canvas.parentElement.style;
    extent.width = `${NAMES + this.length * this.scale}px`;
    extent.height = `${this.names.length * ROW}px`;
    this.view.scrollLeft += this.x(middle) - this.view.clientWidth / 2;
    this.draw();
  }

  // The IR's value under the pointer, and what to say about it.
  at({ offsetX, offsetY }) {
    const [point, row] = [this.pointAt(offsetX), Math.round((offsetY - this.y(0)) / ROW)];
    const isNear = (other) => Math.abs(other - point) * this.scale < 4;
    const mark = this.marks.find(([, at, , to, value]) => to === row && isNear(at) && value !== NONE);
    if (mark) return { value: this.owners[mark[4]], title: `${this.changes[mark[0]]} of v${mark[4]}` };
    const call = this.calls.find(([at, , safepoint]) => safepoint !== NONE && isNear(at));
    if (call) return { value: call[1], title: "safepoint" };
    const bar = this.bars.find(([own, start, end]) => own === row && start <= point && point < end);
    return bar && { value: this.owners[bar[3]], title: `v${bar[3]} in ${this.names[row]}` };
  }

  // Highlights a value, and gives a sentence about it.
  choose(value, scrolls) {
    this.chosen = value;
    const bars = this.bars.filter((bar) => this.owners[bar[3]] === value).sort((a, b) => a[1] - b[1]);
    const point = bars[0]?.[1] ?? this.calls.find((call) => call[1] === value)?.[0];
    if (scrolls && point !== undefined) this.view.scrollLeft += this.x(point) - this.view.clientWidth / 3;
    if (scrolls && bars.length > 0) this.view.scrollTop += this.y(bars[0][0]) - this.view.clientHeight / 2;
    this.draw();
    if (bars.length === 0) return `%v${value} has no register or slot of its own.`;
    const list = (items) => [...new Set(items)].join(", ");
    const marks = this.marks.filter((mark) => this.owners[mark[4]] === value);
    const counts = this.changes.map((name, change) => [name, marks.filter((mark) => mark[0] === change).length]);
    const changes = counts.filter(([, count]) => count > 0).map(([name, count]) => `; ${name} \u00d7 ${count}`);
    const [registers, places] = [list(bars.map((bar) => `v${bar[3]}`)), list(bars.map((bar) => this.names[bar[0]]))];
    return `%v${value} is ${registers}, in ${places}${changes.join("")}.`;
  }

  draw() {
    const { canvas, view } = this;
    const [width, height] = [view.clientWidth, view.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px ui-monospace, monospace", textBaseline: "middle" });
    const style = getComputedStyle(canvas);
    const colours = Object.fromEntries(
      [...this.changes, "root", "line", "bar", "chosen"].map((name) => [name, style.getPropertyValue(`--${name}`)]),
    );
    const [first, last] = [this.pointAt(NAMES), this.pointAt(width)];
    const isInView = (start, end) => first <= end && start <= last;
    this.drawBars(pen, colours, this.bars.filter((bar) => isInView(bar[1], bar[2])));
    this.drawCalls(pen, colours, this.calls.filter(([point]) => isInView(point, point)));
    this.drawMarks(pen, colours, this.marks.filter(([, point]) => isInView(point, point)));
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, NAMES, height);
    pen.fillStyle = style.color;
    this.names.forEach((name, row) => pen.fillText(name, 8, this.y(row)));
  }

  drawBars(pen, colours, bars) {
    for (const [row, start, end, value] of bars) {
      const [left, right] = [Math.max(NAMES, this.x(start)), this.x(end)];
      pen.fillStyle = this.owners[value] === this.chosen ? colours.chosen : colours.bar;
      pen.fillRect(left, this.y(row) - ROW / 2 + 2, Math.max(1, right - left - 1), ROW - 4);
      pen.fillStyle = "#1c2330";
      if (right - left > 7 * `v${value}`.length + 8) pen.fillText(`v${value}`, left + 6, this.y(row));
    }
  }

  // A line for each call, and a dot for each root of a safepoint.
  drawCalls(pen, colours, calls) {
    for (const [point, origin, safepoint] of this.scale < 1 ? calls.filter((call) => call[1] === this.chosen) : calls) {
      pen.fillStyle = safepoint === NONE ? colours.line : colours.root;
      pen.fillRect(this.x(point) - 0.5, 0, origin === this.chosen ? 2 : 1, this.view.clientHeight);
      for (const [row] of this.roots.filter(([, first, end]) => first <= safepoint && safepoint < end)) {
        pen.beginPath();
        pen.arc(this.x(point), this.y(row), 4, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }

  // A square at the place that is written, and a line from the one that is read. From afar, only a tick.
  drawMarks(pen, colours, marks) {
    for (const [change, point, from, to, value] of marks.filter((mark) => mark[3] !== NONE)) {
      const [isChosen, size] = [value !== NONE && this.owners[value] === this.chosen, this.scale < 1 ? 1.5 : 6];
      pen.fillStyle = colours[this.changes[change]];
      pen.fillRect(this.x(point) - size / 2, this.y(to) - 3, size, 6);
      pen.globalAlpha = isChosen ? 1 : this.scale < 1 ? 0 : 0.3;
      pen.fillRect(this.x(point) - 0.5, this.y(from), isChosen ? 1.5 : 1, this.y(to) - this.y(from));
      pen.globalAlpha = 1;
    }
  }
}
