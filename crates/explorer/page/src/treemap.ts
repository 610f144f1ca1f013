// The executable's bytes as nested rectangles. A click goes one level in.

import { type HierarchyRectangularNode, hierarchy, treemap } from "d3-hierarchy";
import { button, element } from "./dom";
import { Pane } from "./pane";
import type { Size } from "./protocol";

const TITLE_HEIGHT = 18;
const HUES = [212, 28, 150, 275, 350, 55, 185, 100];

export class SizePane extends Pane {
  /** From the whole program to the part that is shown. */
  private path: Size[] = [];
  private readonly trail = element("nav", "trail");

  constructor() {
    super("size", "Size", "Size", false);
    this.header.append(this.trail);
    new ResizeObserver(() => this.draw()).observe(this.body);
  }

  /** Stays in the part that was shown, if the program still has it. */
  show(size: Size): void {
    const path = [size];
    for (const { name } of this.path.slice(1)) {
      const part = path.at(-1)?.parts?.find((part) => part.name === name);
      if (!part?.parts) break;
      path.push(part);
    }
    this.go(path);
    this.setStale(false);
  }

  private go(path: Size[]): void {
    this.path = path;
    const step = (size: Size, index: number): HTMLElement =>
      button("", index === path.length - 1 ? caption(size) : size.name, () => this.go(path.slice(0, index + 1)));
    this.trail.replaceChildren(...path.map(step));
    this.draw();
  }

  private draw(): void {
    const shown = this.path.at(-1);
    if (!shown) return;
    const isOpened = new Set([shown, ...(shown.parts ?? [])]);
    const tree = hierarchy(shown, (size) => (isOpened.has(size) ? size.parts : undefined));
    tree.sum((size) => (isOpened.has(size) && size.parts ? 0 : size.bytes));
    const layout = treemap<Size>().size([this.body.clientWidth, this.body.clientHeight]).round(true).padding(2);
    layout.paddingInner(1).paddingTop((node) => (node.depth === 1 ? TITLE_HEIGHT : 2));
    const nodes = layout(tree).descendants().slice(1);
    const visible = nodes.filter(({ x0, x1, y0, y1 }) => x1 - x0 > 1 && y1 - y0 > 1);
    this.body.replaceChildren(...visible.map((node) => this.tile(node)));
  }

  private tile(node: HierarchyRectangularNode<Size>): HTMLElement {
    const { x0, x1, y0, y1, data } = node;
    const group = (node.depth === 1 ? node : (node.parent ?? node)).data;
    const hasRoom = x1 - x0 > 44 && y1 - y0 >= TITLE_HEIGHT;
    const name = node.depth === 2 ? data.name.replace(/^(\w+\.)+(?=\w)/, "") : data.name;
    const tile = element("div", `tile depth-${node.depth}`, hasRoom ? caption({ ...data, name }) : "");
    tile.title = `${data.name}: ${data.bytes.toLocaleString("en")} bytes`;
    Object.assign(tile.style, { left: `${x0}px`, top: `${y0}px`, width: `${x1 - x0}px`, height: `${y1 - y0}px` });
    const index = this.path.at(-1)?.parts?.indexOf(group) ?? 0;
    tile.style.setProperty("--hue", String(HUES[index % HUES.length]));
    if (group.parts) {
      tile.classList.add("opens");
      tile.addEventListener("click", () => this.go([...this.path, group]));
    }
    return tile;
  }
}

function caption({ name, bytes }: Size): string {
  return `${name} · ${bytes < 1024 ? `${bytes} B` : `${(bytes / 1024).toFixed(1)} KB`}`;
}
