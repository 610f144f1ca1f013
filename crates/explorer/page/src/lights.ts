// Lights up lines of an editor, and tells which line the mouse is on.

import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const setLights = StateEffect.define<DecorationSet>();
const lit = Decoration.line({ class: "lit" });

const field = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, transaction) =>
    transaction.effects.find((effect) => effect.is(setLights))?.value ?? old.map(transaction.changes),
  provide: (self) => EditorView.decorations.from(self),
});

/** `pointAt` is given the line under the mouse, or the one that the cursor is moved to. Lines count from 1. */
export function lights(pointAt: (line: number) => void): Extension {
  const mouse = EditorView.domEventHandlers({
    mousemove(event, view) {
      if (!(event.target instanceof Element) || !event.target.closest(".cm-line")) return;
      pointAt(view.state.doc.lineAt(view.posAtDOM(event.target)).number);
    },
  });
  const cursor = EditorView.updateListener.of(({ state, transactions }) => {
    if (transactions.some((transaction) => transaction.isUserEvent("select"))) {
      pointAt(state.doc.lineAt(state.selection.main.head).number);
    }
  });
  return [field, mouse, cursor];
}

/** `lines` are in order. `reveal` is scrolled into view, unless one of them can be seen already. */
export function light(view: EditorView, lines: number[], reveal: number | undefined): void {
  const { doc } = view.state;
  const starts = lines.filter((line) => line <= doc.lines).map((line) => doc.line(line).from);
  const effects: StateEffect<unknown>[] = [setLights.of(Decoration.set(starts.map((start) => lit.range(start))))];
  const { scrollTop, clientHeight } = view.scrollDOM;
  const isSeen = (start: number): boolean => {
    const { top, bottom } = view.lineBlockAt(start);
    return top >= scrollTop && bottom + 8 <= scrollTop + clientHeight;
  };
  if (reveal !== undefined && reveal <= doc.lines && !starts.some(isSeen)) {
    effects.push(EditorView.scrollIntoView(doc.line(reveal).from, { y: "start", yMargin: clientHeight / 3 }));
  }
  view.dispatch({ effects });
}
