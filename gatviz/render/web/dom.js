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

// To significant figures, but with every whole digit, as `number_text` in catalogue/metrics.py.
export function numberText(value, signed = false, figures = 3) {
  if (value === null) return "–";
  if (value === 0) return "0";
  const [digits, exponent] = Math.abs(value).toExponential(figures - 1).split("e");
  const power = Number(exponent);
  const decimals = Math.max(figures - 1 - power, 0);
  const plain = () => Math.abs(value).toFixed(decimals).replace(/\B(?=(\d{3})+$)/g, decimals ? "" : ",");
  const size = power > -4 && power < 10 ? plain() : `${digits}e${power}`;
  return `${value < 0 ? "-" : signed ? "+" : ""}${size}`.replaceAll("-", "−");
}

// A signed value is a push, in the output's own unit.
export function weightText(value, decimals = 2, signed = false) {
  if (value === null) return "–";
  if (signed) return numberText(value, true, Math.abs(value) < 1 ? 2 : 3);
  const size = Math.abs(value).toFixed(decimals);
  return Number(size) ? size : `<${(10 ** -decimals).toFixed(decimals)}`;
}

// A canvas's context, sized for the screen's density and measured in CSS pixels.
export function sharpContext(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
