// The list of what the optimiser gained and what remains, by line.

import { element, hint } from "./dom";
import type { Pointer } from "./pointer";
import type { Place, Remark } from "./protocol";

export class RemarkList {
  readonly root = element("div", "remarks");
  private groups: { place: Place; root: HTMLElement }[] = [];

  constructor(
    private readonly pointer: Pointer,
    private readonly sourceLine: (place: Place) => string,
  ) {
    pointer.listen((_, origin) => this.light(origin !== this));
  }

  show(remarks: Remark[]): void {
    this.groups = byLine(remarks).map(({ place, remarks }) => {
      const heading = element("h3", "", element("span", "number", String(place.line)), this.sourceLine(place));
      const root = element("div", "group", heading, ...remarks.filter((remark) => !remark.in_library).map(row));
      const library = remarks.filter((remark) => remark.in_library);
      if (library.length > 0) {
        const summary = element("summary", "", `${library.length} in the class library's inlined code`);
        root.append(element("details", "", summary, ...library.map(row)));
      }
      this.pointer.link(root, place, this);
      return { place, root };
    });
    const roots = this.groups.map(({ root }) => root);
    this.root.replaceChildren(...(roots.length > 0 ? roots : [hint("Nothing allocates, calls indirectly or is checked.")]));
    this.light(true);
  }

  light(reveals: boolean): void {
    for (const { place, root } of this.groups) {
      if (root.classList.toggle("lit", this.pointer.isAt(place)) && reveals) this.root.scrollTop = root.offsetTop;
    }
  }
}

/** The server sends a line's remarks together. */
export function byLine(remarks: Remark[]): { place: Place; remarks: Remark[] }[] {
  const groups: { place: Place; remarks: Remark[] }[] = [];
  for (const remark of remarks) {
    const [place, last] = [remark.source, groups.at(-1)];
    if (last && last.place.file === place?.file && last.place.line === place.line) last.remarks.push(remark);
    else if (place) groups.push({ place, remarks: [remark] });
  }
  return groups;
}

export function describe(remark: Remark): string {
  return `${label(remark)}: ${remark.text}`;
}

function label({ kind }: Remark): string {
  return kind === "off-heap" ? "off the heap" : kind.replace("-", " ");
}

function row(remark: Remark): HTMLElement {
  const within = remark.within.length > 0 ? ` in ${remark.within.join(", ")}` : "";
  const text = element("span", "", remark.text, element("span", "within", within));
  return element("div", "remark", element("span", `badge ${remark.is_gain ? "gain" : "cost"}`, label(remark)), text);
}
