// Which node this is, how to get to another, and what the models predict.

import { button, el } from "./dom.js";

export class Summary {
  // With no `pick`, as in an exported file, there is nowhere to go.
  constructor(pick, more, changes) {
    this.trail = [];
    this.title = el("h2");
    this.back = button("plain", "← Back", () => {
      this.trail.pop();
      pick(this.trail.pop());
    });
    this.search = el("input", "plain", [], { type: "search", enterkeyhint: "go" });
    this.search.addEventListener("keydown", (event) => {
      // Streamlit's own shortcuts cannot see that a shadow root's field has the focus.
      event.stopPropagation();
      if (event.key !== "Enter" || !this.search.value.trim()) return;
      pick(this.search.value);
      this.search.blur();
    });
    this.problem = el("span", "problem", [], { role: "alert" });
    this.guide = el("p", "guide");
    this.cards = el("div", "prediction-cards");
    const tools = pick ? [this.back, this.search, ...more] : [];
    this.element = el("div", "summary", [el("div", "where", [this.title, ...tools, changes, this.problem]), this.cards]);
  }

  // `place` names the graph: going back never leaves it.
  show(scene, place, problem) {
    if (place !== this.place) this.trail = [];
    this.place = place;
    if (this.trail.at(-1) !== scene.focus) this.trail.push(scene.focus);
    this.back.disabled = this.trail.length < 2;
    this.search.placeholder = `Go to ${scene.noun}`;
    this.search.setAttribute("aria-label", this.search.placeholder);
    if (!problem) this.search.value = "";
    this.problem.textContent = problem ?? scene.warning;
    this.cards.replaceChildren(
      ...scene.prediction_cards.map(({ who, what, detail, right }) =>
        el("div", `prediction-card ${{ true: "right", false: "wrong" }[right] ?? ""}`, [
          el("span", "who", [el("b", "", who), detail]),
          el("span", "what", what, { title: what }),
        ]),
      ),
      this.guide,
    );
  }

  describe({ title, guide }) {
    this.title.textContent = title;
    this.guide.textContent = guide;
  }
}
