// Painting a panel's style onto a canvas whose transform is already in scene units.

function useInk(context, { width, opacity, dashes }, theme, alpha = 1) {
  Object.assign(context, { strokeStyle: theme.ink, lineWidth: width, globalAlpha: opacity * alpha });
  context.setLineDash(dashes);
}

export function useFont(context, { size, weight, opacity }, theme, unit) {
  Object.assign(context, { font: `${weight} ${size * unit}px ${theme.font}`, fillStyle: theme.ink, globalAlpha: opacity });
}

export function paintGuides(context, scene, theme) {
  context.save();
  useInk(context, scene.marks.guide, theme);
  context.beginPath();
  for (const [from, to] of scene.guides) {
    context.moveTo(...from);
    context.lineTo(...to);
  }
  context.stroke();
  context.restore();
}

// `opacity(edge)` of 0 leaves an edge out. `boldness` thickens a thumbnail.
export function paintEdges(context, scene, style, theme, opacity, boldness = 1) {
  const arrow = new Path2D(scene.arrow);
  context.save();
  context.lineJoin = "round";
  scene.edges.forEach((edge, index) => {
    const alpha = opacity(edge);
    for (const strand of alpha ? style.strands : []) {
      const width = strand.widths[index] * boldness;
      const offset = (strand.offsets?.[index] ?? 0) * boldness;
      if (!width) continue;
      context.globalAlpha = alpha;
      context.fillStyle = context.strokeStyle = scene.colours[strand.colours[index]];
      if (edge.ring) paintRing(context, edge, width * scene.ring_width, offset * scene.ring_width);
      else paintArrow(context, placed(arrow, edge, width, offset), edge, scene, theme);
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

function placed(arrow, { tail, tip }, width, offset) {
  const length = Math.hypot(tip[0] - tail[0], tip[1] - tail[1]) || 1;
  const across = [(tail[1] - tip[1]) / length, (tip[0] - tail[0]) / length];
  const [x, y] = [tail[0] + across[0] * offset, tail[1] + across[1] * offset];
  const path = new Path2D();
  path.addPath(arrow, { a: tip[0] - x, b: tip[1] - y, c: across[0] * width, d: across[1] * width, e: x, f: y });
  return path;
}

function paintArrow(context, path, edge, scene, theme) {
  const alpha = context.globalAlpha;
  const look = scene.marks.arrows[edge.look];
  context.lineWidth = look.outline;
  if (look.outline) context.stroke(path);
  context.globalAlpha = alpha * look.fill_opacity;
  context.fill(path);
  if (!edge.note) return;
  useInk(context, scene.marks.added, theme, alpha);
  context.stroke(path);
  context.setLineDash([]);
}

// Discs under nodes: the style's own, and a pale one for each node that is known to decide the label.
export function paintSpots(context, scene, style, nodes) {
  const disc = ({ at }, radius, fillStyle, globalAlpha) => {
    Object.assign(context, { fillStyle, globalAlpha });
    context.beginPath();
    context.arc(...at, radius, 0, 2 * Math.PI);
    context.fill();
  };
  context.save();
  const { true_node: mark, spot } = scene.marks;
  for (const node of scene.nodes) if (node.marked) disc(node, mark.radius, mark.colour, mark.opacity);
  for (const { node, radius, colour } of style.spots ?? []) disc(nodes.get(node), radius, scene.colours[colour], spot.opacity);
  context.restore();
}

// Text keeps its size on screen, whatever the zoom.
export function paintLabels(context, scene, style, theme, hovered, zoom) {
  const { fonts, pill, spot, faded, text_scales: [least, most] } = scene.marks;
  const unit = Math.min(Math.max(1 / zoom, least), most);
  context.save();
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineWidth: unit });
  useFont(context, fonts.name, theme, unit);
  for (const node of scene.nodes) if (node.label_at) context.fillText(node.label, ...node.label_at);
  useFont(context, fonts.number, theme, unit);
  for (const [index, text] of Object.entries(style.labels)) {
    const edge = scene.edges[index];
    const lit = edge.sender === hovered;
    if (!lit && !style.labelled.includes(Number(index))) continue;
    context.globalAlpha = fonts.number.opacity * (hovered === null || lit ? 1 : faded);
    paintPill(context, text, edge.label_at, pill, theme, unit);
  }
  useFont(context, fonts.spot, theme, unit);
  Object.assign(context, { strokeStyle: theme.paper, lineWidth: spot.text_outline * unit, lineJoin: "round" });
  const below = spot.text_below + spot.text_gap * unit;
  for (const { node, text, printed } of style.spots ?? []) {
    if (node !== hovered && (!printed || zoom < spot.least_zoom)) continue;
    const [x, y] = scene.nodes.find(({ id }) => id === node).at;
    context.strokeText(text, x, y + below);
    context.fillText(text, x, y + below);
  }
  context.restore();
}

function paintPill(context, text, [x, y], pill, theme, unit) {
  const [width, height] = [context.measureText(text).width + pill.padding * unit, pill.height * unit];
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, height / 2);
  Object.assign(context, { fillStyle: theme.paper, strokeStyle: pill.border });
  context.fill();
  context.stroke();
  context.fillStyle = theme.ink;
  context.fillText(text, x, y + pill.text_below * unit);
}

export function paintHalo(context, node, stroke, theme) {
  context.save();
  useInk(context, stroke, theme);
  context.beginPath();
  context.arc(...node.at, node.halo, 0, 2 * Math.PI);
  context.stroke();
  context.restore();
}

export function edgeOpacity({ marks }, hovered) {
  if (hovered === null) return (edge) => edge.opacity;
  return (edge) => (edge.sender === hovered || edge.receiver === hovered ? 1 : marks.faded * edge.opacity);
}
