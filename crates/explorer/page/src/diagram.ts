// A state diagram for each iterator and async method.

import { element, hint, shape } from "./dom";
import { Pane } from "./pane";
import type { Pointer } from "./pointer";
import type { Machine, Place, State, Step } from "./protocol";

const WIDTH = 270;
const HEIGHT = 28;
const PITCH = 50;
/** How far apart the arrows run beside the states. */
const LANE = 13;
const LONGEST_LABEL = 31;

interface Drawing {
  machine: Machine;
  states: SVGElement[];
  arrows: SVGElement[];
}

export class DiagramPane extends Pane {
  private drawings: Drawing[] = [];

  constructor(
    private readonly pointer: Pointer,
    private readonly sourceLine: (place: Place) => string,
  ) {
    super("states", "States", "State machines", false);
    pointer.listen((_, origin) => this.light(origin !== this));
  }

  show(machines: Machine[]): void {
    this.drawings = [];
    const legend = hint("Each arrow is one MoveNext. A dashed one passes an await that is already complete.");
    const figures = machines.map((machine) => this.draw(machine));
    this.body.replaceChildren(...figures, figures.length > 0 ? legend : hint("There is no iterator or async method."));
    this.setStale(false);
    this.light(false);
  }

  machine({ machine: token }: Step): Machine | undefined {
    return this.drawings.find(({ machine }) => machine.token === token)?.machine;
  }

  /** Marks the way that a traced call took. */
  showStep(step: Step | null): void {
    for (const { machine, states, arrows } of this.drawings) {
      const [from, to] = step?.machine === machine.token ? ends(machine, step) : [];
      states.forEach((state, index) => {
        state.classList.toggle("left", index === from);
        state.classList.toggle("entered", index === to);
      });
      machine.transitions.forEach((it, index) => arrows[index]?.classList.toggle("taken", it.from === from && it.to === to));
      if (to !== undefined) {
        states[to]?.closest("figure")?.scrollIntoView({ block: "nearest" });
        states[to]?.scrollIntoView({ block: "nearest" });
        this.pointer.point(machine.states[to]?.source ?? null, this);
      }
    }
  }

  private draw(machine: Machine): HTMLElement {
    const widest = (side: number): number => Math.max(1, ...machine.transitions.map(({ from, to }) => side * (to - from)));
    const [left, right] = [reach(widest(-1)) + 4, reach(widest(1)) + 4];
    const [width, height] = [left + WIDTH + right, machine.states.length * PITCH - (PITCH - HEIGHT) + 4];
    const arrows = machine.transitions.map(({ from, to, skips_await }) => arrow(from, to, skips_await));
    const states = machine.states.map((state, index) => this.drawState(state, index));
    this.drawings.push({ machine, states, arrows });
    const picture = shape("svg", { width, viewBox: `${-left} -2 ${width} ${height}`, role: "img" }, ...arrows, ...states);
    return element("figure", "", element("figcaption", "", machine.method), picture);
  }

  private drawState({ number, kind, source }: State, index: number): SVGElement {
    const isBoundary = kind === "start" || kind === "end";
    const whole = source ? this.sourceLine(source) : kind;
    const short = whole.length > LONGEST_LABEL ? whole.replace(/^.*?\b(?=await |yield )/, "") : whole;
    const label = short.length > LONGEST_LABEL ? `${short.slice(0, LONGEST_LABEL - 1)}…` : short;
    const state = shape(
      "g",
      { class: `state ${kind}`, transform: `translate(0 ${index * PITCH})` },
      shape("title", {}, whole),
      shape("rect", { width: WIDTH, height: HEIGHT, rx: isBoundary ? HEIGHT / 2 : 6 }),
      shape("text", { class: "number", x: 19, y: HEIGHT / 2 }, String(number)),
      shape("text", { x: 38, y: HEIGHT / 2 }, label),
    );
    this.pointer.link(state, source, this);
    return state;
  }

  private light(reveals: boolean): void {
    for (const { machine, states } of this.drawings) {
      machine.states.forEach(({ source }, index) => {
        const isLit = this.pointer.isAt(source);
        if (states[index]?.classList.toggle("lit", isLit) && reveals) states[index].scrollIntoView({ block: "nearest" });
      });
    }
  }
}

/** The indexes of the states that a call began and ended in. One that did not suspend has ended the machine. */
function ends({ states }: Machine, { from, to }: Step): number[] {
  const find = (number: number, kinds: State["kind"][]): number => {
    const index = states.findIndex((state) => state.number === number && kinds.includes(state.kind));
    return index < 0 ? states.length - 1 : index;
  };
  return [find(from, ["start", "yield", "await"]), find(to, ["yield", "await"])];
}

/** How far from the states an arrow over this many of them runs. */
function reach(span: number): number {
  return 10 + LANE * Math.min(Math.max(span, 1), 8);
}

/** Straight down to the next state; further down on the right; back, or to itself, on the left. */
function arrow(from: number, to: number, isDashed: boolean): SVGElement {
  const [startY, endY] = [from * PITCH + HEIGHT / 2 + 6, to * PITCH + HEIGHT / 2 - 6];
  const [side, x] = to > from ? [1, WIDTH] : [-1, 0];
  const far = x + side * reach(Math.abs(to - from)) * 1.2;
  const [line, head] =
    to === from + 1
      ? [`M${WIDTH / 2} ${from * PITCH + HEIGHT}V${to * PITCH - 6}`, `M${WIDTH / 2} ${to * PITCH}l-4 -7h8z`]
      : [`M${x} ${startY}C${far} ${startY} ${far} ${endY} ${x + side * 6} ${endY}`, `M${x} ${endY}l${side * 7} -4v8z`];
  const parts = [shape("path", { d: line }), shape("path", { class: "head", d: head })];
  return shape("g", { class: isDashed ? "arrow dashed" : "arrow" }, ...parts);
}
