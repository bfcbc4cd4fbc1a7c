// Painting a coat onto a canvas whose transform is already in scene units.

import { weightText } from "./dom.js";

const FADED = 0.28;

export function paintGuides(context, scene, theme) {
  context.save();
  Object.assign(context, { strokeStyle: theme.ink, globalAlpha: 0.14, lineWidth: 1 });
  context.beginPath();
  for (const [from, to] of scene.guides) {
    context.moveTo(...from);
    context.lineTo(...to);
  }
  context.stroke();
  context.restore();
}

// `opacity(edge)` of 0 leaves an edge out. `boldness` thickens a thumbnail.
export function paintEdges(context, scene, coat, theme, opacity, boldness = 1) {
  const drop = new Path2D(scene.drop);
  context.save();
  context.lineJoin = "round";
  scene.edges.forEach((edge, index) => {
    const alpha = opacity(edge);
    for (const strand of alpha ? coat.strands : []) {
      const width = strand.widths[index] * boldness;
      const offset = (strand.offsets?.[index] ?? 0) * boldness;
      if (!width) continue;
      context.globalAlpha = alpha;
      context.fillStyle = context.strokeStyle = scene.colours[strand.colours[index]];
      if (edge.ring) paintRing(context, edge, width * scene.ring_width, offset * scene.ring_width);
      else paintDrop(context, placed(drop, edge, width, offset), edge, scene, theme);
    }
  });
  context.restore();
}

function paintRing(context, edge, width, offset) {
  context.lineWidth = width;
  context.beginPath();
  context.arc(...edge.tip, edge.ring + offset + width / 2, 0, 2 * Math.PI);
  context.stroke();
}

function placed(drop, { tail, tip }, width, offset) {
  const length = Math.hypot(tip[0] - tail[0], tip[1] - tail[1]) || 1;
  const across = [(tail[1] - tip[1]) / length, (tip[0] - tail[0]) / length];
  const [x, y] = [tail[0] + across[0] * offset, tail[1] + across[1] * offset];
  const path = new Path2D();
  path.addPath(drop, { a: tip[0] - x, b: tip[1] - y, c: across[0] * width, d: across[1] * width, e: x, f: y });
  return path;
}

function paintDrop(context, path, edge, scene, theme) {
  const alpha = context.globalAlpha;
  const hollow = edge.role === "out" && !scene.backdrop;
  context.lineWidth = hollow ? 1.3 : 0.6;
  // An outline costs more than a fill, and the faint outer edges do not need one to be seen.
  if (hollow || edge.opacity === 1) context.stroke(path);
  context.globalAlpha = alpha * (hollow ? 0.2 : 1);
  context.fill(path);
  if (!edge.added) return;
  Object.assign(context, { strokeStyle: theme.ink, globalAlpha: alpha * 0.75, lineWidth: 0.9 });
  context.setLineDash([3, 3]);
  context.stroke(path);
  context.setLineDash([]);
}

// Discs under nodes: the coat's own, and a pale one for each node that is known to decide the label.
export function paintSpots(context, scene, coat, nodes) {
  const disc = ({ at }, radius, fillStyle, globalAlpha) => {
    Object.assign(context, { fillStyle, globalAlpha });
    context.beginPath();
    context.arc(...at, radius, 0, 2 * Math.PI);
    context.fill();
  };
  context.save();
  for (const node of scene.nodes) if (node.marked) disc(node, 40, "#f2c12e", 0.24);
  for (const { node, radius, colour } of coat.spots ?? []) disc(nodes.get(node), radius, scene.colours[colour], 0.62);
  context.restore();
}

// Text keeps its size on screen, whatever the zoom.
export function paintLabels(context, scene, coat, theme, hovered, zoom) {
  const unit = Math.min(Math.max(1 / zoom, 0.5), 2);
  context.save();
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineWidth: unit });
  context.font = `${12 * unit}px ${theme.font}`;
  Object.assign(context, { fillStyle: theme.ink, globalAlpha: 0.72 });
  for (const node of scene.nodes) if (node.label_at) context.fillText(node.label, ...node.label_at);
  context.font = `600 ${12 * unit}px ${theme.font}`;
  scene.edges.forEach((edge, index) => {
    const lit = edge.sender === hovered && edge.label_at && coat.values[index] !== null;
    if (!lit && !coat.labelled.includes(index)) return;
    context.globalAlpha = hovered === null || lit ? 1 : FADED;
    const number = weightText(coat.values[index], scene.decimals, coat.signed);
    paintPill(context, edge.ring ? `self ${number}` : number, edge.label_at, theme, unit);
  });
  context.font = `600 ${11 * unit}px ${theme.font}`;
  Object.assign(context, { globalAlpha: 1, strokeStyle: theme.paper, lineWidth: 3 * unit, lineJoin: "round" });
  for (const { node, text, printed } of coat.spots ?? []) {
    const [x, y] = scene.nodes.find(({ id }) => id === node).at;
    if (node !== hovered && (!printed || zoom < 0.36)) continue;
    context.strokeText(text, x, y + 14 + 5 * unit);
    context.fillText(text, x, y + 14 + 5 * unit);
  }
  context.restore();
}

function paintPill(context, text, [x, y], theme, unit) {
  const [width, height] = [context.measureText(text).width + 9 * unit, 16 * unit];
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, height / 2);
  Object.assign(context, { fillStyle: theme.paper, strokeStyle: "#8888" });
  context.fill();
  context.stroke();
  context.fillStyle = theme.ink;
  context.fillText(text, x, y + 0.6 * unit);
}

export function paintHalo(context, node, theme, dashed) {
  context.save();
  Object.assign(context, { strokeStyle: theme.ink, lineWidth: 1.4, globalAlpha: 0.8 });
  context.setLineDash(dashed ? [2, 3] : []);
  context.beginPath();
  context.arc(...node.at, node.size * 1.3 + 3, 0, 2 * Math.PI);
  context.stroke();
  context.restore();
}

export function edgeOpacity(hovered) {
  if (hovered === null) return (edge) => edge.opacity;
  return (edge) => (edge.sender === hovered || edge.receiver === hovered ? 1 : FADED * edge.opacity);
}
