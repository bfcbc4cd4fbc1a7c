// Every neighbour of the focus, with its numbers. Never cut: long tables grow as they scroll.

import { button, el, numberText, swatch, weightText } from "./dom.js";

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
    Object.assign(this, { scene, view, extra, columns: columnsOf(scene, view, extra), lines: new Map() });
    const sorted = this.columns.find(({ key }) => key === this.sort.key) ?? this.columns.at(-2);
    this.order = [...scene.rows.keys()].sort((a, b) => compare(sorted.value(a), sorted.value(b), this.sort.sign));
    this.head.replaceChildren(el("tr", "", this.columns.map((column) => this.header(column, column === sorted))));
    this.element.classList.toggle("crowded", this.columns.length > 10 || scene.decimals > 3);
    this.body.replaceChildren();
    this.extend();
  }

  highlight(node) {
    this.body.querySelector(".lit")?.classList.remove("lit");
    this.lines.get(node)?.classList.add("lit");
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
    for (const row of this.order.slice(this.lines.size, this.lines.size + PAGE)) {
      const { node } = this.scene.rows[row];
      const line = el("tr", "", this.columns.map(({ kind, cell }) => el("td", kind, cell(row))));
      line.addEventListener("pointerenter", () => this.events.hover(node));
      line.addEventListener("click", () => this.events.pick(node));
      this.lines.set(node, line);
      this.body.append(line);
    }
  }
}

function columnsOf(scene, view, extra) {
  const { rows, groups, noun } = scene;
  const decimals = Math.max(scene.decimals, 3);
  const numbers = (key, title, help, values, kind = "", text = (value) => weightText(value, decimals)) => ({
    key, title, help, kind, value: (row) => values[row], cell: (row) => text(values[row]),
  });
  const heads = scene.views.filter(({ layer, head }) => layer === view.layer && typeof head === "number");
  const neighbour = {
    key: "node", title: "Neighbour", help: `The ${noun} that is listened to.`, kind: "text",
    value: (row) => rows[row].name,
    cell: (row) => [rows[row].name, rows[row].note ? el("small", "", rows[row].note) : null],
  };
  const group = {
    key: "group", title: "Class", help: "The true label.", kind: "text group",
    value: (row) => groups[rows[row].group].name,
    cell: (row) => {
      const { name, shape, colour } = groups[rows[row].group];
      return el("span", "", [swatch(shape, colour), el("span", "name", name)], { title: name });
    },
  };
  return [
    neighbour,
    ...(groups.length ? [group] : []),
    ...scene.columns.map(({ title, help, values }) => numbers(title, title, help, values, "", (value) => String(value === null ? "–" : +value.toPrecision(4)))),
    ...heads.map(({ head, layer, weights }) =>
      numbers(`h${head}`, `H${head}`, `The weight in layer ${layer}, head ${head}.`, weights, head === view.head ? "chosen" : ""),
    ),
    numbers("gcn", "GCN", "GCN's raw weight: 1 over the root of the two degrees' product.", rows.map((row) => row.gcn)),
    numbers("ratio", "Ratio", "The weight in view, divided by an equal share.", view.ratios, "chosen", (value) =>
      value === null ? "–" : `${weightText(value)}×`,
    ),
    extra
      ? numbers("extra", extra.title, extra.help, extra.values, "chosen", (value) => numberText(value))
      : numbers("reverse", "Reverse", `The weight that the neighbour gives this ${noun}, in the head in view.`, view.reverse),
  ];
}

const natural = new Intl.Collator("en", { numeric: true });

// Missing values go last either way.
function compare(a, b, sign) {
  if (a === null || b === null) return (a === null) - (b === null);
  return sign * (typeof a === "string" ? natural.compare(a, b) : a - b);
}
