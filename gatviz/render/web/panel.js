// One of the two linked pictures: a vis-network canvas, with a style painted under its nodes.

import { el, filledIn, textOf } from "./dom.js";
import { legend } from "./legend.js";
import { MatrixView } from "./matrix.js";
import { edgeOpacity, paintEdges, paintGuides, paintHalo, paintLabels, paintSpots } from "./paint.js";

export class Panel {
  // `events` has hover(node), pick(node), tip(lines, event) and moved(panel).
  constructor(events) {
    this.events = events;
    this.hovered = null;
    this.heading = el("div", "heading");
    this.header = el("header", "", this.heading);
    this.canvas = el("div", "canvas", [], { role: "img" });
    this.matrix = new MatrixView(events);
    this.stage = el("div", "stage", [this.canvas, this.matrix.element]);
    this.caption = el("p", "caption");
    this.legend = el("div", "legend-slot");
    this.element = el("section", "panel", [this.header, this.stage, this.caption, this.legend]);
    this.watcher = new ResizeObserver(() => this.fit());
    this.watcher.observe(this.stage);
  }

  show(scene, network, theme, backdrop) {
    Object.assign(this, { scene, theme, backdrop, hovered: null, style: null });
    this.nodes = new Map(scene.nodes.map((node) => [node.id, node]));
    if (!this.network) this.start(network.options);
    this.data.clear();
    this.data.add(network.nodes);
  }

  setStyle(style) {
    if (style === this.style) return;
    const first = !this.style;
    if (first || this.style.legend !== style.legend) {
      this.legend.replaceChildren(legend(this.scene.legends[style.legend]));
    }
    this.style = style;
    this.heading.replaceChildren(el("strong", "", style.title), el("span", "", style.subtitle));
    this.heading.title = `${style.title}: ${style.subtitle}`;
    this.caption.textContent = style.caption;
    this.canvas.setAttribute("aria-label", `${this.heading.title}. ${style.caption}`);
    this.stage.classList.toggle("as-matrix", Boolean(style.cells));
    // Measuring the stage here would lay the page out twice; the watcher sees any change in size.
    if (first) this.fit(this.size);
    else this.redraw();
  }

  highlight(node) {
    this.hovered = node;
    this.redraw();
  }

  follow(other) {
    this.network.moveTo({ position: other.network.getViewPosition(), scale: other.network.getScale() });
  }

  redraw() {
    if (!this.style) return;
    if (this.style.cells) this.matrix.paint(this.scene, this.style, this.theme, this.hovered, this.size);
    else this.network.redraw();
  }

  fit([width, height] = [this.stage.clientWidth, this.stage.clientHeight]) {
    if (!this.style || !width || !height) return;
    if (String(this.size) !== String([width, height])) this.network.setSize(`${width}px`, `${height}px`);
    this.size = [width, height];
    const scale = Math.min(width / this.scene.extent[0], height / this.scene.extent[1]);
    // This also asks vis-network for a redraw, in the coming frame.
    this.network.moveTo({ position: { x: 0, y: 0 }, scale });
    if (this.style.cells) this.redraw();
  }

  destroy() {
    this.style = null;
    this.watcher.disconnect();
    this.network?.destroy();
  }

  start(options) {
    this.data = new vis.DataSet();
    this.network = new vis.Network(this.canvas, { nodes: this.data }, options);
    this.network.on("beforeDrawing", (context) => this.style && this.paintUnder(context));
    this.network.on("afterDrawing", (context) => this.style && this.paintOver(context));
    for (const move of ["zoom", "dragging"]) this.network.on(move, () => this.events.moved(this));
    this.network.on("click", ({ pointer }) => {
      const node = this.network.getNodeAt(pointer.DOM);
      if (node !== undefined) this.events.pick(node);
    });
    this.network.on("doubleClick", () => {
      this.fit();
      this.events.moved(this);
    });
    // The wheel scrolls the page; with Ctrl, or as a pinch, it zooms.
    this.canvas.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
    this.canvas.addEventListener("pointermove", (event) => this.point(event));
    this.canvas.addEventListener("pointerleave", () => this.events.hover(null));
  }

  paintUnder(context) {
    const { scene, theme, backdrop } = this;
    paintGuides(context, scene, theme);
    paintSpots(context, scene, this.style, this.nodes);
    paintEdges(context, scene, this.style, theme, edgeOpacity(scene, this.hovered));
    if (backdrop?.naturalWidth) context.drawImage(backdrop, -backdrop.width / 2, -backdrop.height / 2);
  }

  paintOver(context) {
    const { scene, theme, hovered } = this;
    if (scene.focus_circled) paintHalo(context, this.nodes.get(scene.focus), scene.marks.focus, theme);
    if (this.nodes.has(hovered)) paintHalo(context, this.nodes.get(hovered), scene.marks.hovered, theme);
    paintLabels(context, scene, this.style, theme, hovered, this.network.getScale());
  }

  point(event) {
    if (!this.style) return;
    const at = { x: event.offsetX, y: event.offsetY };
    const node = this.network.getNodeAt(at);
    const edge = node === undefined ? this.edgeAt(this.network.DOMtoCanvas(at)) : undefined;
    this.canvas.classList.toggle("on-node", node !== undefined);
    const far = edge && (edge.receiver === this.scene.focus ? edge.sender : edge.receiver);
    this.events.hover(node ?? far ?? null);
    if (edge) this.events.tip([this.sentence(edge)], event);
    else if (node !== undefined) this.events.tip(this.describe(node), event);
  }

  edgeAt({ x, y }) {
    return this.scene.edges.findLast(({ tail, tip, ring }, index) => {
      if (ring || this.style.values[index] === null) return false;
      const [dx, dy] = [tip[0] - tail[0], tip[1] - tail[1]];
      const along = ((x - tail[0]) * dx + (y - tail[1]) * dy) / (dx * dx + dy * dy);
      const across = Math.abs((x - tail[0]) * dy - (y - tail[1]) * dx) / Math.hypot(dx, dy);
      return along >= 0 && along <= 1 && across < 6;
    });
  }

  describe(node) {
    const { edges, focus } = this.scene;
    const joins = (edge) => [edge.sender, edge.receiver].every((end) => end === node || end === focus);
    const own = edges.filter((edge) => (edge.ring ? edge.sender === node : joins(edge)));
    const near = own.length ? own : edges.filter((edge) => edge.sender === node).slice(0, 4);
    const spot = this.style.spots?.find((each) => each.node === node);
    return [...this.nodes.get(node).tip, ...(spot ? [`${this.style.quantity ?? this.style.title}: ${spot.text}`] : near.map((edge) => this.sentence(edge)))];
  }

  sentence(edge) {
    const { edges, tips, number_texts: texts } = this.scene;
    const [sender, receiver] = [edge.sender, edge.receiver].map((node) => this.nodes.get(node).name ?? this.nodes.get(node).label);
    const value = textOf(this.style.values[edges.indexOf(edge)], texts[this.style.format]);
    const about = [edge.relation, edge.note].filter(Boolean).join(", ");
    return filledIn(edge.ring ? tips.loop : tips.edge, { sender, receiver, value }) + (about && ` (${about})`);
  }
}
