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
  const { noun, backdrop, groups, added_noun: added } = scene;
  const item = (mark, text, title = "") => el("span", "", [mark, text], { title });
  const hears = `Each drop points at the ${noun} that is listening. Its width shows the weight.`;
  const drops = backdrop
    ? [item(drop(scene, "solid"), `points at the ${noun} that listens`, hears)]
    : [
        item(drop(scene, "solid"), "into the centre", hears),
        item(drop(scene, "hollow"), "the reverse direction", "What a neighbour gives the centre."),
      ];
  return [
    ...drops,
    item(el("span", "swatch ring"), "self-loop", `The weight that a ${noun} gives itself.`),
    ...(added ? [item(drop(scene, "dashed"), added, "This pair is not joined in the data.")] : []),
    ...(scene.nodes.some((node) => node.marked) ? [item(swatch("dot", "#f2c12e88"), "true atoms", "These atoms decide the label.")] : []),
    ...groups.map(({ name, shape, colour }) => item(swatch(shape, colour), name)),
  ];
}

function drop(scene, style) {
  const frame = { viewBox: "-0.06 -0.6 1.12 1.2", preserveAspectRatio: "none", class: `drop ${style}` };
  return svg("svg", frame, [svg("path", { d: scene.drop })]);
}
