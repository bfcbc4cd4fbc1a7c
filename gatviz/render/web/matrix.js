// All-pairs attention as a matrix: a row for each receiver, a column for each sender.

import { el, filledIn, sharpContext } from "./dom.js";
import { useFont } from "./paint.js";

export class MatrixView {
  constructor(events) {
    this.element = el("canvas", "matrix", [], { role: "img", "aria-label": "Attention matrix" });
    this.element.addEventListener("pointerleave", () => events.hover(null));
    this.element.addEventListener("click", (event) => {
      const cell = this.cellAt(event);
      if (cell) events.pick(this.scene.matrix.nodes[cell.row]);
    });
    this.element.addEventListener("pointermove", (event) => {
      const cell = this.cellAt(event);
      events.hover(cell ? this.scene.matrix.nodes[cell.column] : null);
      if (!cell) return;
      const { names } = this.scene.matrix;
      events.tip([filledIn(this.scene.tips.cell, { receiver: names[cell.row], sender: names[cell.column] })], event);
    });
  }

  paint(scene, style, theme, hovered, [width, height]) {
    const { nodes, names, edges } = scene.matrix;
    const count = names.length;
    const look = scene.marks.matrix;
    const room = Math.min(width, height) - 6;
    const named = (room - look.margin) / count >= look.least_named;
    const margin = named ? look.margin : look.bare_margin;
    const step = (room - margin) / count;
    const [left, top] = [(width + margin - step * count) / 2, margin + 3];
    Object.assign(this, { scene, step, left, top });

    const context = sharpContext(this.element, width, height);
    context.translate(left, top);
    context.imageSmoothingEnabled = false;
    context.drawImage(cellImage(scene, style), 0, 0, step * count, step * count);
    context.fillStyle = context.strokeStyle = theme.ink;
    for (const [row, column] of edges) {
      context.beginPath();
      context.arc((column + 0.5) * step, (row + 0.5) * step, Math.max(step * look.dot, 0.8), 0, 2 * Math.PI);
      context.fill();
    }
    if (nodes.includes(scene.focus)) context.strokeRect(0, nodes.indexOf(scene.focus) * step, count * step, step);
    if (nodes.includes(hovered)) context.strokeRect(nodes.indexOf(hovered) * step, 0, step, count * step);
    if (named) paintNames(context, names, scene.marks, step, theme);
  }

  cellAt({ offsetX, offsetY }) {
    const [column, row] = [offsetX - this.left, offsetY - this.top].map((at) => Math.floor(at / this.step));
    const inside = (index) => index >= 0 && index < this.scene.matrix.names.length;
    return inside(row) && inside(column) ? { row, column } : null;
  }
}

function cellImage(scene, style) {
  const count = scene.matrix.names.length;
  const rgb = scene.colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  const image = new ImageData(count, count);
  image.data.fill(255);
  const cells = atob(style.cells);
  for (let cell = 0; cell < cells.length; cell++) image.data.set(rgb[cells.charCodeAt(cell)], 4 * cell);
  const canvas = new OffscreenCanvas(count, count);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function paintNames(context, names, { fonts, matrix }, step, theme) {
  useFont(context, fonts.matrix, theme, Math.min(step / fonts.matrix.size, 1));
  Object.assign(context, { textBaseline: "middle", textAlign: "right" });
  names.forEach((name, index) => context.fillText(name, -matrix.name_gap, (index + 0.5) * step));
  context.rotate(-Math.PI / 2);
  context.textAlign = "left";
  names.forEach((name, index) => context.fillText(name, matrix.name_gap, (index + 0.5) * step));
}
