// Every neighbour of the focus, with its numbers. Never cut: long tables grow as they scroll.

import { button, el, swatch, textOf } from "./dom.js";

// Little more than fills the tallest panel, since every change of head lays them out again.
const PAGE = 30;

export class Table {
  constructor(events) {
    this.events = events;
    this.sort = { key: "ratio", sign: -1 };
    this.head = el("thead");
    this.body = el("tbody");
    this.scroller = el("div", "scroller", el("table", "", [this.head, this.body]), { tabindex: 0 });
    this.element = el("section", "table", this.scroller);
    this.scroller.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.scroller;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.extend();
    });
    this.body.addEventListener("pointerleave", () => events.hover(null));
  }

  // `extra` is a column that takes the place of the last one.
  show(scene, view, extra) {
    Object.assign(this, { scene, view, extra, columns: columnsOf(scene, view, extra), lines: [] });
    const sorted = this.columns.find(({ key }) => key === this.sort.key) ?? this.columns.find(({ key }) => key === "ratio");
    this.order = [...scene.rows.keys()].sort((a, b) => compare(sorted.value(a), sorted.value(b), this.sort.sign));
    this.head.replaceChildren(el("tr", "", this.columns.map((column) => this.header(column, column === sorted))));
    this.element.classList.toggle("crowded", this.columns.length > 10 || scene.long_numbers);
    this.body.replaceChildren();
    this.extend();
  }

  highlight(node) {
    for (const [own, line] of this.lines) line.classList.toggle("lit", own === node);
  }

  header({ key, title, help, kind }, sorted) {
    const resort = () => {
      this.sort = { key, sign: sorted ? -this.sort.sign : kind.includes("text") ? 1 : -1 };
      this.show(this.scene, this.view, this.extra);
      this.head.querySelector("[aria-sort] button").focus();
    };
    const state = sorted ? { "aria-sort": this.sort.sign > 0 ? "ascending" : "descending" } : {};
    return el("th", kind, button("", title, resort, { title: help }), { scope: "col", ...state });
  }

  extend() {
    for (const row of this.order.slice(this.lines.length, this.lines.length + PAGE)) {
      const { node } = this.scene.rows[row];
      const line = el("tr", "", this.columns.map(({ kind, cell }) => el("td", kind, cell(row))));
      line.addEventListener("pointerenter", () => this.events.hover(node));
      line.addEventListener("click", () => this.events.pick(node));
      this.lines.push([node, line]);
      this.body.append(line);
    }
  }
}

function columnsOf(scene, view, extra) {
  const { rows, groups, headings, number_texts: texts } = scene;
  const numbers = (key, { title, help, format = "weight" }, values, kind = "") => ({
    key, title, help, kind, value: (row) => values[row], cell: (row) => textOf(values[row], texts[format]),
  });
  const heads = scene.views.filter(({ layer, head }) => layer === view.layer && typeof head === "number");
  const neighbour = {
    key: "node", ...headings.node, kind: "text",
    value: (row) => rows[row].name,
    cell: (row) => [rows[row].name, rows[row].note ? el("small", "", rows[row].note) : null],
  };
  const group = {
    key: "group", ...headings.group, kind: "text group",
    value: (row) => groups[rows[row].group].name,
    cell: (row) => {
      const { name, shape, colour } = groups[rows[row].group];
      return el("span", "", [swatch(shape, colour), el("span", "name", name)], { title: name });
    },
  };
  const named = (row) => rows[row].relation ?? null;
  const relation = { key: "relation", ...headings.relation, kind: "text relation", value: named, cell: (row) => named(row) ?? "–" };
  const reverse = headings.reverse ? [numbers("reverse", headings.reverse, view.reverse)] : [];
  return [
    neighbour,
    ...(headings.relation ? [relation] : []),
    ...(groups.length ? [group] : []),
    ...scene.columns.map((column) => numbers(column.title, column, column.values)),
    ...heads.map(({ head, heading, weights }) => numbers(`h${head}`, heading, weights, head === view.head ? "chosen" : "")),
    ...(headings.gcn ? [numbers("gcn", headings.gcn, rows.map((row) => row.gcn))] : []),
    numbers("ratio", { ...headings.ratio, format: "ratio" }, view.ratios, "chosen"),
    ...(extra ? [numbers("extra", extra, extra.values, "chosen")] : reverse),
  ];
}

const natural = new Intl.Collator("en", { numeric: true });

// Missing values go last either way.
function compare(a, b, sign) {
  if (a === null || b === null) return (a === null) - (b === null);
  return sign * (typeof a === "string" ? natural.compare(a, b) : a - b);
}
