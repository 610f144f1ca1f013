// What the program printed under kiln and under dotnet, side by side.

import { element, hint } from "./dom";
import type { Output } from "./protocol";

export class Outputs {
  readonly root = element("div", "outputs");
  private shown: Output[] = [];

  constructor() {
    this.clear();
  }

  clear(text = "Press Run to compare kiln's output and time with dotnet's."): void {
    this.shown = [];
    this.root.replaceChildren(hint(text));
  }

  add(output: Output): void {
    this.shown.push(output);
    this.root.replaceChildren(element("div", "columns", ...this.shown.map(column)));
    const [first, second] = this.shown;
    if (first && second) {
      const isSame = first.text === second.text;
      const verdict = isSame ? "The outputs are the same." : "The outputs differ.";
      this.root.append(element("p", `verdict ${isSame ? "gain" : "cost"}`, `${verdict} Times include start-up.`));
    }
  }
}

function column({ title, text, milliseconds, succeeded, ending }: Output): HTMLElement {
  const time = element("span", "time", `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`);
  const heading = element("h3", "", title, time, element("span", succeeded ? "ending" : "ending failed", ending));
  return element("div", "output", heading, element("pre", "", text));
}
