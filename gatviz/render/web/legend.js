// What the colours and shapes mean.

import { el, svg, swatch } from "./dom.js";

export function legend({ title, help, colours, ticks, continuous }) {
  const bar = el("div", "bar");
  bar.style.background = `linear-gradient(to right, ${colours.join()})`;
  const body = continuous
    ? el("div", "scale", [bar, el("div", "ticks", ticks.map((tick) => el("span", "", tick)))])
    : el("div", "hues", ticks.map((tick, index) => el("span", "", [swatch("dot", colours[index]), tick])));
  return el("div", "legend", [el("span", "term", title, { title: help }), body]);
}

export function key(scene) {
  return scene.key.map((item) => el("span", "", [mark(scene, item), item.text], { title: item.help }));
}

function mark({ marks, arrow }, { mark: name, colour }) {
  if (name in marks.shapes) return swatch(name, colour);
  if (name === "ring") return el("span", "swatch ring", [], { style: `border-color: ${colour}` });
  const look = marks.arrows[name] ?? marks.arrows.solid;
  const { width, opacity, dashes } = marks.added;
  const paints = [{ fill: colour, "fill-opacity": look.fill_opacity, stroke: colour, "stroke-width": look.outline }];
  if (name === "dashed") paints.push({ fill: "none", stroke: "currentColor", "stroke-width": width, opacity, "stroke-dasharray": dashes.join() });
  const frame = { viewBox: "-0.06 -0.6 1.12 1.2", preserveAspectRatio: "none", class: "arrow" };
  return svg("svg", frame, paints.map((paint) => svg("path", { d: arrow, ...paint })));
}
