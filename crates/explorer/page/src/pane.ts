// The frame of each pane, and the buttons that choose which are shown.

import { button, element } from "./dom";

export class Pane {
  readonly root: HTMLElement;
  readonly header: HTMLElement;
  readonly body = element("div", "body");
  readonly toggle: HTMLButtonElement;

  constructor(name: string, label: string, title: string, isShown: boolean) {
    this.header = element("header", "", element("h2", "", title));
    this.root = element("section", "pane", this.header, this.body);
    this.root.id = name;
    this.toggle = button("", label, () => this.setShown(this.root.hidden));
    this.setShown(isShown);
  }

  setShown(isShown: boolean): void {
    this.root.hidden = !isShown;
    this.toggle.ariaPressed = String(isShown);
  }

  /** A stale pane shows an earlier version of the program. */
  setStale(isStale: boolean): void {
    this.root.classList.toggle("stale", isStale);
  }
}
