// The link to this view, and its exports.

import { button, el } from "./dom.js";

const FORMATS = {
  html: "Interactive, and works offline",
  svg: "A figure that scales",
  png: "A figure at print resolution",
  csv: "Every weight behind this picture",
};

export class Share {
  constructor(onExport) {
    this.link = el("input", "plain", [], { readonly: "", "aria-label": "Link to this view" });
    this.link.addEventListener("focus", () => this.link.select());
    // The clipboard API needs HTTPS, which a classroom server does not have.
    this.copy = button("plain", "Copy link", () => {
      this.refresh();
      this.link.select();
      if (document.execCommand("copy")) this.copy.textContent = "Copied";
    });
    this.private = el("p", "", "This view rests on your own file or model, so its link will not travel. Download it instead.");
    this.row = el("div", "", [this.link, this.copy]);
    const formats = Object.entries(FORMATS).map(([format, title]) => button("plain", format.toUpperCase(), () => onExport(format), { title }));
    const sheet = el("div", "sheet", [this.row, this.private, el("div", "", [el("span", "", "Download"), ...formats])]);
    this.element = el("details", "share-menu", [el("summary", "plain", "Share"), sheet]);
    // The toggle event comes a moment after the sheet opens, when the link is already in view.
    this.element.firstChild.addEventListener("click", () => this.refresh());
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  show(travels, file) {
    this.row.hidden = !travels;
    this.private.hidden = travels;
    if (!file || file.id === this.saved) return;
    this.saved = file.id;
    const bytes = Uint8Array.from(atob(file.content), (letter) => letter.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes]));
    el("a", "", [], { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  refresh() {
    this.link.value = location.href;
    this.copy.textContent = "Copy link";
  }

  close() {
    this.element.open = false;
  }
}
