// Building elements. Text only ever goes in as text nodes, so users' names stay inert.

export function el(tag, className = "", children = [], attributes = {}) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...[children].flat().filter((child) => child !== null));
  return element;
}

export function svg(tag, attributes = {}, children = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(className, children, onClick, attributes = {}) {
  const element = el("button", className, children, { type: "button", ...attributes });
  element.addEventListener("click", onClick);
  return element;
}

export function swatch(shape, colour) {
  const element = el("span", `swatch ${shape}`);
  element.style.background = colour;
  return element;
}

// A number's text, looked up in one of the Scene's `number_texts`.
export function textOf(value, { starts, texts, missing }) {
  if (value === null) return missing;
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return texts[low];
}

export function filledIn(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// A canvas's context, sized for the screen's density and measured in CSS pixels.
export function sharpContext(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
