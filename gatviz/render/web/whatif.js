// The menu of changes, and the stack of those already made.

import { button, el } from "./dom.js";

export class WhatIf {
  // `act` asks the server. An exported file has none, and only lists the changes.
  constructor(act) {
    this.act = act;
    this.menu = el("select", "plain", [], { "aria-label": "What if" });
    this.menu.addEventListener("change", () => {
      act({ change: this.menu.value });
      this.menu.value = "";
      this.menu.blur();
    });
    this.stack = el("div", "stack");
  }

  show(scene) {
    this.stack.replaceChildren(
      ...scene.changes.map(({ change, text }) =>
        el("span", "chip", [text, this.act && scene.offers_undo ? button("", "×", () => this.act({ undo: change }), { "aria-label": `Undo: ${text}`, title: "Undo" }) : null]),
      ),
    );
  }

  offer(scene, view) {
    const made = new Set(scene.changes.map(({ change }) => change));
    const group = (label, offers) =>
      el("optgroup", "", offers.filter(({ change }) => !made.has(change)).map(({ change, text }) => el("option", "", text, { value: change })), { label });
    const groups = [group("Change the model", view.offers), group("Change the graph", scene.offers)].filter((each) => each.children.length);
    this.menu.replaceChildren(el("option", "", "What if…", { value: "", hidden: "" }), ...groups);
    this.menu.hidden = !groups.length;
  }
}
