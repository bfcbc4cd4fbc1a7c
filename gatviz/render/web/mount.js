// The whole view. It paints a Scene and links its parts; every choice was made in Python.

import { setAddress } from "./address.js";
import { button, el } from "./dom.js";
import { HeadGrid, headSentence } from "./heads.js";
import { key } from "./legend.js";
import { Panel } from "./panel.js";
import { Share } from "./share.js";
import { StepsView } from "./steps.js";
import { Summary } from "./summary.js";
import { Table } from "./table.js";
import { WhatIf } from "./whatif.js";

// `act` asks the server for another node, or a change. An exported file has none.
export function mount(parent, act) {
  return new View(parent, act);
}

class View {
  constructor(parent, act) {
    const pick = act && ((node) => act({ node }));
    const events = {
      hover: (node) => this.hover(node),
      pick: (node) => node !== this.scene.focus && pick?.(node),
      tip: (lines, event) => this.tip(lines, event),
      moved: (moved) => this.panels.forEach((panel) => panel !== moved && panel.follow(moved)),
    };
    this.panels = [new Panel(events), new Panel(events)];
    this.table = new Table(events);
    this.heads = new HeadGrid((index) => this.choose(index));
    this.whatIf = new WhatIf(act);
    this.steps = new StepsView(events);
    this.stepping = button("plain", "Step by step", () => this.askForSteps(!this.scene.steps));
    this.share = new Share((format) => act({ export: format, ...this.opened() }));
    this.summary = new Summary(pick, [this.whatIf.menu, this.stepping, this.share.element], this.whatIf.stack);
    this.act = act;
    this.tabs = el("div", "tabs", [], { role: "group", "aria-label": "Compare with" });
    this.outputs = el("select", "plain outputs", [], { "aria-label": "Contributions to" });
    this.outputs.addEventListener("change", () => act({ output: this.outputs.selectedIndex }));
    this.panels[1].header.append(this.tabs, ...(act ? [this.outputs] : []));
    this.sentences = el("div", "head-sentences");
    this.key = el("div", "key");
    this.notes = el("div", "notes");
    this.tooltip = el("div", "tooltip", [], { hidden: "" });
    this.element = el("div", `gatviz ${pick ? "live" : ""}`, [
      el("div", "top", [this.summary.element, this.heads.element]),
      this.sentences,
      el("div", "main", [
        ...this.panels.map((panel) => panel.element),
        el("div", "foot", [this.key, this.notes]),
        this.table.element,
      ]),
      this.steps.element,
      this.tooltip,
    ]);
    // Tests and benchmarks find the view through its element.
    this.element.view = this;
    parent.append(this.element);
    this.listening = new AbortController();
    document.addEventListener("keydown", (event) => this.press(event), { signal: this.listening.signal });
    const elsewhere = (event) => event.composedPath().includes(this.share.element) || this.share.close();
    document.addEventListener("pointerdown", elsewhere, { signal: this.listening.signal });
  }

  show({ scene, network, place, problem, jump, travels, link, file, brief }) {
    // A second model, or the state before a change, is shown as soon as it is there.
    const [second] = Object.keys(scene.views[0].right);
    if (second !== this.second) this.comparison = null;
    // The server chooses the view for a new model, and once for each jump from a link or a list.
    const jumped = jump && jump !== this.jump;
    if (jumped || scene.model !== this.scene?.model) Object.assign(this, { chosen: scene.start, comparison: scene.beside ?? this.comparison });
    const unfolds = this.act && scene.steps && !this.scene?.steps;
    Object.assign(this, { scene, network, shown: null, second, jump, travels, link, hovered: null });
    this.tooltip.hidden = true;
    this.element.classList.toggle("wide", scene.wide);
    this.element.classList.toggle("brief", Boolean(brief));
    this.element.classList.toggle("cut", scene.cut);
    this.element.classList.toggle("described", scene.views.some((view) => view.sentence));
    this.element.classList.toggle("classless", !scene.groups.length && !scene.headings.relation);
    const style = getComputedStyle(this.element);
    const theme = { ink: style.color, paper: style.getPropertyValue("--paper"), font: style.fontFamily };
    this.theme = theme;
    this.summary.show(scene, place, problem);
    this.whatIf.show(scene);
    this.share.show(travels, file);
    // A lesson opens on the softmax, where a change shows best.
    if (brief && !this.steps.steps) this.steps.step = 2;
    this.steps.show(scene);
    this.stepping.hidden = !scene.offers_steps;
    this.stepping.setAttribute("aria-pressed", Boolean(scene.steps));
    if (unfolds) this.steps.element.scrollIntoView({ behavior: "smooth", block: "end" });
    this.outputs.replaceChildren(...scene.outputs.map((name) => el("option", "", `To ${name}`)));
    this.outputs.selectedIndex = scene.output;
    this.heads.show(scene, theme);
    this.sentences.replaceChildren(...scene.views.map(headSentence));
    this.element.style.setProperty("--layers", this.heads.flat ? 2 : Math.max(scene.grid_rows.length, 2));
    this.choose(this.chosen);
    this.element.dataset.focus = scene.focus;
  }

  // The focus's edges; or, for weights that lie on nodes, the whole graph.
  arrange(overview) {
    if (this.shown && overview === this.overview) return;
    const shown = overview ? { ...this.scene, ...this.scene.overview } : this.scene;
    Object.assign(this, { shown, overview });
    const backdrop = shown.backdrop && this.picture(shown.backdrop.replaceAll("currentColor", this.theme.ink));
    this.summary.describe(shown);
    this.key.replaceChildren(...key(shown));
    this.notes.replaceChildren(...shown.notes.map((note) => el("p", "", note)));
    for (const panel of this.panels) panel.show(shown, overview ? this.network.overview : this.network, this.theme, backdrop);
  }

  choose(index, comparison = this.comparison) {
    const view = this.scene.views[index];
    this.arrange(this.scene.grid_rows[view.layer].overview);
    const names = Object.keys(view.right);
    this.chosen = index;
    this.comparison = names.includes(comparison) ? comparison : names[0];
    this.heads.mark(index);
    [...this.sentences.children].forEach((each, place) => each.classList.toggle("chosen", place === index));
    if (this.tabs.textContent !== names.join("")) {
      this.tabs.replaceChildren(...names.map((name) => button("", name, () => this.choose(this.chosen, name))));
    }
    for (const tab of this.tabs.children) tab.setAttribute("aria-pressed", tab.textContent === this.comparison);
    const right = this.scene.styles[view.right[this.comparison]];
    this.outputs.hidden = this.comparison !== "Contribution" || this.scene.outputs.length < 2;
    this.whatIf.offer(this.scene, view);
    this.table.show(this.shown, view, right.column);
    this.table.highlight(this.hovered);
    this.panels[0].setStyle(this.scene.styles[view.left]);
    this.panels[1].setStyle(right);
    if (!this.act) return;
    const { steps } = this.scene;
    if (steps && (steps.layer !== view.layer || (typeof view.head === "number" && steps.head !== view.head))) this.askForSteps(true);
    // Python writes the link. Only what changes without it is added here.
    const beside = this.comparison === names[0] ? null : this.comparison.toLowerCase();
    const address = { ...this.link, layer: view.layer, head: view.head, right: beside };
    setAddress(this.travels ? address : Object.fromEntries(Object.keys(address).map((name) => [name, null])));
  }

  opened() {
    const { layer, head } = this.scene.views[this.chosen];
    return { layer, head, beside: this.comparison };
  }

  askForSteps(wanted) {
    const { layer, head } = this.opened();
    this.act({ steps: wanted ? [layer, Number(head) || 0] : null });
  }

  hover(node) {
    if (node === null) this.tooltip.hidden = true;
    if (node === this.hovered) return;
    this.hovered = node;
    for (const part of [...this.panels, this.table]) part.highlight(node);
  }

  tip(lines, { clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    this.tooltip.replaceChildren(...lines.map((line) => el("div", "", line)));
    this.tooltip.hidden = false;
    const x = Math.min(clientX - box.left + 14, box.width - this.tooltip.offsetWidth);
    this.tooltip.style.translate = `${x}px ${clientY - box.top + 16}px`;
  }

  // Left and right work from anywhere that has no use for them. Up and down need the focus here,
  // so that they still scroll the page.
  press(event) {
    const path = event.composedPath();
    const busy = path[0].closest?.("input, textarea, select, [role=slider], [role=radio], [role=tab], [role=grid], .scroller");
    const upright = event.key === "ArrowUp" || event.key === "ArrowDown";
    if (!this.scene || busy || event.altKey || event.metaKey || (upright && !path.includes(this.element))) return;
    const next = this.heads.step(this.chosen, event.key);
    if (next === undefined) return;
    event.preventDefault();
    this.choose(next);
    if (path.includes(this.heads.element)) this.heads.buttons[next].focus();
  }

  picture(svg) {
    if (svg !== this.backdrop?.svg) {
      const image = new Image();
      image.addEventListener("load", () => this.panels.forEach((panel) => panel.redraw()));
      image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
      this.backdrop = { svg, image };
    }
    return this.backdrop.image;
  }

  destroy() {
    this.listening.abort();
    for (const panel of this.panels) panel.destroy();
    this.element.remove();
  }
}
