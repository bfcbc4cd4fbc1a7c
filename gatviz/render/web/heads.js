// The layers × heads grid of thumbnails.

import { button, el, sharpContext } from "./dom.js";
import { paintEdges, paintSpots } from "./paint.js";

const SIZE = 40;

export class HeadGrid {
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.element = el("div", "heads", [], { role: "group", "aria-label": "Layer and head" });
  }

  show(scene, theme) {
    this.views = scene.views;
    const names = String(scene.views.map((view) => scene.styles[view.left].subtitle));
    if (names !== this.names) this.build(scene);
    this.names = names;
    scene.views.forEach((view, index) => {
      const paint = scene.grid_rows[view.layer].overview ? overviewThumbnail : thumbnail;
      paint(this.buttons[index].firstChild, scene, view, theme);
    });
  }

  build(scene) {
    const columns = [...new Set(scene.views.map((view) => view.head))];
    columns.sort((a, b) => (typeof a === "string") - (typeof b === "string"));
    // With one head in each, named layers stand side by side, and leave the room to the picture.
    this.flat = columns.length === 1 && scene.grid_rows.some(({ name }) => name);
    this.element.classList.toggle("flat", this.flat);
    const at = (element, row, column) => {
      element.style.gridArea = this.flat ? `${column + 2} / ${row + 1}` : `${row + 2} / ${column + 2}`;
      return element;
    };
    this.buttons = scene.views.map((view, index) => {
      const { subtitle } = scene.styles[view.left];
      const choose = () => this.onChoose(index);
      const thumb = button("thumb", el("canvas"), choose, { title: subtitle, "aria-label": subtitle });
      return at(thumb, view.layer, columns.indexOf(view.head));
    });
    const label = ({ title, name }) => el("span", "axis", [title, name ? el("small", "", el("bdi", "", name), { title: name }) : null]);
    const help = "A head is one independent set of weights. Arrow keys step through them.";
    const top = [
      at(el("span", "axis term", "Head", { title: help }), -1, -1),
      ...columns.map((head, column) => at(el("span", "axis column", String(head)), -1, column)),
    ];
    this.element.replaceChildren(
      ...(this.flat ? [] : top),
      ...scene.grid_rows.map((row, layer) => at(label(row), layer, -1)),
      ...this.buttons,
    );
  }

  mark(chosen) {
    this.buttons.forEach((thumb, index) => thumb.setAttribute("aria-pressed", index === chosen));
  }

  // The view that an arrow key leads to, or undefined for any other key.
  step(chosen, key) {
    const { views } = this;
    const sideways = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (sideways) return (chosen + sideways + views.length) % views.length;
    const upright = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (!upright) return undefined;
    const row = views.filter((view) => view.layer === views[chosen].layer + upright);
    return views.indexOf(row.find((view) => view.head === views[chosen].head) ?? row[0] ?? views[chosen]);
  }
}

export function headSentence({ sentence }) {
  return el("p", "", sentence ? [el("span", "term", sentence.subject, { title: sentence.help }), " ", el("b", "", sentence.text)] : []);
}

function overviewThumbnail(canvas, scene, view) {
  const { extent, nodes } = scene.overview;
  const scale = SIZE / Math.max(...extent);
  const context = sharpContext(canvas, SIZE, SIZE);
  context.translate(SIZE / 2, SIZE / 2);
  context.scale(scale, scale);
  const bold = { ...scene.marks, spot: { opacity: 1 } };
  paintSpots(context, { nodes, colours: scene.colours, marks: bold }, scene.styles[view.left], new Map(nodes.map((node) => [node.id, node])));
}

function thumbnail(canvas, scene, view, theme) {
  const shown = (edge) => edge.role === "in";
  const [x, y] = scene.nodes.find((node) => node.id === scene.focus).at;
  // A layer along edges is not shrunk to the reach of one over all pairs.
  const { values } = scene.styles[view.left];
  const reach = scene.edges.filter((edge, index) => shown(edge) && !(edge.note && values[index] === null)).map(({ tail }) => Math.hypot(tail[0] - x, tail[1] - y));
  const scale = (SIZE / 2 - 3) / Math.max(...reach, 44);
  const context = sharpContext(canvas, SIZE, SIZE);
  context.translate(SIZE / 2, SIZE / 2);
  context.scale(scale, scale);
  context.translate(-x, -y);
  const boldness = Math.max(1.2, 0.27 / scale);
  paintEdges(context, scene, scene.styles[view.left], theme, (edge) => Number(shown(edge)), boldness);
}
