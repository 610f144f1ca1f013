// The calls of MoveNext in a traced run, one of which is shown on the diagram.

import type { DiagramPane } from "./diagram";
import { button, element, hint } from "./dom";
import type { Step } from "./protocol";

export class TraceList {
  readonly root = element("div", "trace");
  private steps: Step[] = [];
  private rows: HTMLElement[] = [];
  private current = 0;
  private readonly position = element("span", "");

  constructor(private readonly diagram: DiagramPane) {
    this.root.tabIndex = 0;
    this.root.addEventListener("keydown", (event) => {
      const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (move === undefined) return;
      event.preventDefault();
      this.go(this.current + move);
    });
    this.clear();
  }

  clear(text = "Press Trace to list each MoveNext, with its states and its thread."): void {
    this.steps = [];
    this.root.replaceChildren(hint(text));
    this.diagram.showStep(null);
  }

  show(steps: Step[]): void {
    if (steps.length === 0) return this.clear("No iterator or async method of the program ran.");
    this.steps = steps;
    this.rows = steps.map((step, index) => {
      const method = this.diagram.machine(step)?.method ?? "";
      const cells = [String(index + 1), method, `${step.from} → ${step.to}`, String(step.thread)];
      const row = element("tr", "", ...cells.map((text) => element("td", "", text)));
      row.addEventListener("click", () => this.go(index));
      return row;
    });
    const headings = ["Call", "MoveNext of", "State", "Thread"].map((text) => element("th", "", text));
    const table = element("table", "", element("thead", "", element("tr", "", ...headings)), element("tbody", "", ...this.rows));
    const moves = [button("", "Back", () => this.go(this.current - 1)), button("", "Next", () => this.go(this.current + 1))];
    this.root.replaceChildren(element("div", "controls", ...moves, this.position), element("div", "rows", table));
    this.diagram.setShown(true);
    this.go(0);
  }

  private go(index: number): void {
    const step = this.steps[index];
    if (!step) return;
    this.rows[this.current]?.classList.remove("current");
    this.current = index;
    this.rows[index]?.classList.add("current");
    this.rows[index]?.scrollIntoView({ block: "nearest" });
    this.position.textContent = `${index + 1} of ${this.steps.length}`;
    this.diagram.showStep(step);
  }
}
