// One layer, step by step. Formulas show one channel at a time; the bars show them all.

import { button, el, svg, textOf } from "./dom.js";

export class StepsView {
  constructor(events) {
    Object.assign(this, { events, step: 0, channel: 0 });
    this.tabs = el("div", "tabs", [], { role: "group", "aria-label": "Step" });
    this.picker = el("input", "plain", [], { type: "number", min: 0, "aria-label": "Channel" });
    this.picker.addEventListener("input", () => this.tune(Math.floor(this.picker.valueAsNumber) || 0));
    this.title = el("strong");
    this.picture = svg("svg", { viewBox: "-125 -125 250 250", class: "senders", role: "img", "aria-label": "The senders" });
    this.columns = el("div", "columns");
    const help = "A value has several channels. The formulas show this one; the bars show them all.";
    const channel = el("label", "", [el("span", "term", "Channel", { title: help }), this.picker]);
    this.element = el("section", "steps", [el("header", "", [this.title, this.tabs, channel]), this.picture, this.columns], { hidden: "" });
  }

  show({ steps, number_texts: texts }) {
    Object.assign(this, { steps, texts: texts.step });
    this.element.hidden = !steps;
    if (!steps) return;
    this.title.textContent = `Layer ${steps.layer}, head ${steps.head}`;
    this.picker.max = steps.channels - 1;
    this.tabs.replaceChildren(...steps.steps.map(({ title }, index) => button("", `${index + 1} ${title}`, () => this.turn(index))));
    this.turn(this.step);
  }

  turn(index) {
    const step = this.steps.steps[(this.step = index)];
    [...this.tabs.children].forEach((tab, at) => tab.setAttribute("aria-pressed", at === index));
    this.numbers = [];
    const column = (title, says, formula, lines) =>
      el("div", "side", [
        el("p", "", [el("b", "", title), says]),
        el("p", "formula", subscripted(formula)),
        el("div", "lines", lines.map((line) => this.line(line, step.reach))),
      ]);
    this.columns.replaceChildren(column("This model", step.says, step.formula, step.own), column("GCN", step.gcn_says, step.gcn_formula, step.gcn));
    this.paintStar(index >= 2);
    this.tune(this.channel);
  }

  tune(wanted) {
    this.channel = Math.max(Math.min(wanted, this.steps.channels - 1), 0);
    if (!this.picker.matches(":focus")) this.picker.value = this.channel;
    for (const [element, values] of this.numbers) element.textContent = textOf(values[this.channel] ?? values[0], this.texts);
    for (const bar of this.columns.querySelectorAll("[data-channel]")) bar.classList.toggle("tuned", Number(bar.dataset.channel) === this.channel);
  }

  line({ label, sender, terms, vector, bar }, reach) {
    const term = ({ text, values, part }) => {
      if (!values) return ` ${text} `;
      const element = el("span", `number ${part}`);
      this.numbers.push([element, values]);
      element.addEventListener("pointerenter", () => this.light(sender, part));
      element.addEventListener("pointerleave", () => this.light(sender, "line"));
      return element;
    };
    const share = el("span", "share");
    share.style.width = `${Math.min(bar ?? 0, 1) * 100}%`;
    const figure = el("span", "figure", vector ? this.bars(vector, reach) : bar === null ? [] : share);
    const line = el("div", `line ${sender === null ? "total" : ""}`, [el("span", "label", label), el("span", "terms", terms.map(term)), figure], { tabindex: 0 });
    if (sender !== null) line.style.setProperty("--own", this.steps.senders[sender].colour);
    for (const event of ["pointerenter", "focus"]) line.addEventListener(event, () => this.light(sender, "line"));
    for (const event of ["pointerleave", "blur"]) line.addEventListener(event, () => this.light(null, ""));
    return line;
  }

  bars(vector, reach) {
    const bars = vector.map((value, index) => {
      const height = Math.max(Math.abs(value) / reach, 0.04);
      const mark = vector.length === this.steps.channels ? { "data-channel": index } : {};
      return svg("rect", { x: index + 0.1, width: 0.8, y: value > 0 ? -height : 0, height, ...mark });
    });
    const slots = Math.max(vector.length, 6);
    const chart = svg("svg", { viewBox: `0 -1 ${slots} 2`, preserveAspectRatio: "none" }, bars);
    chart.addEventListener("click", ({ offsetX }) => this.tune(Math.floor((offsetX / chart.clientWidth) * slots) % this.steps.channels));
    return chart;
  }

  paintStar(weighted) {
    const { senders, centre } = this.steps;
    const label = (text, [x, y]) => svg("text", { x, y }, [text]);
    const parts = senders.map(({ name, colour, at: [x, y], width }) => {
      const stroke = { stroke: colour, "stroke-width": weighted ? width : 2, fill: "none" };
      if (!x && !y) return { edge: svg("circle", { r: 27, ...stroke }) };
      const node = svg("g", {}, [svg("circle", { cx: x, cy: y, r: 11, fill: colour }), label(name, [x, y + (y < 0 ? -17 : 26)])]);
      return { edge: svg("line", { x1: x * 0.84, y1: y * 0.84, x2: x * 0.42, y2: y * 0.42, ...stroke }), sender: node };
    });
    this.centre = svg("g", {}, [svg("circle", { r: 19, class: "centre" }), label(centre.slice(0, 6), [0, 4])]);
    this.parts = parts.map((part) => ({ sender: this.centre, ...part }));
    this.picture.replaceChildren(...parts.flatMap(Object.values), this.centre);
  }

  light(sender, part) {
    const own = this.parts[sender] ?? {};
    const lit = { centre: [this.centre], sender: [own.sender], edge: [own.edge], line: Object.values(own) }[part] ?? [];
    for (const shape of this.picture.children) shape.classList.toggle("dim", lit.some(Boolean) && !lit.includes(shape));
    this.events.hover(this.steps.senders[sender]?.node ?? null);
  }
}

function subscripted(formula) {
  return formula.split(/_(\w+)/).map((piece, index) => (index % 2 ? el("sub", "", piece) : piece));
}
