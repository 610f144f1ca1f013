// One view of the program, as text that cannot be edited.

import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { language } from "./languages";
import { light, lights } from "./lights";
import { Pane } from "./pane";
import type { Pointer } from "./pointer";
import type { Line, View, ViewName } from "./protocol";

export class CodePane extends Pane {
  private lines: Line[] = [];
  private readonly editor: EditorView;

  constructor(
    name: ViewName,
    label: string,
    title: string,
    isShown: boolean,
    private readonly pointer: Pointer,
  ) {
    super(name, label, title, isShown);
    const pointAt = (line: number): void => {
      const place = this.lines[line - 1]?.source?.[0];
      if (place) pointer.point(place, this);
    };
    const attributes = EditorView.contentAttributes.of({ "aria-label": title });
    this.editor = new EditorView({
      parent: this.body,
      extensions: [EditorState.readOnly.of(true), attributes, language(name), lights(pointAt)],
    });
    pointer.listen((_, origin) => this.light(origin !== this));
  }

  show({ comment, notes, sections }: View): void {
    const blocks = [...sections.map(({ lines }) => lines), notes.map((note) => ({ text: `${comment} ${note}` }))];
    this.lines = blocks.flatMap((lines) => [...lines, { text: "" }]);
    // A line break inside a line would put the lines out of step with their places.
    const text = this.lines.map((line) => line.text.replace(/[\r\n]/g, " ")).join("\n");
    this.editor.dispatch({ changes: difference(this.editor.state.doc.toString(), text) });
    this.setStale(false);
    this.light(true);
  }

  scrollToTop(): void {
    this.editor.scrollDOM.scrollTo(0, 0);
  }

  private light(reveals: boolean): void {
    const numbers = (isLit: (line: Line) => boolean | undefined): number[] =>
      this.lines.flatMap((line, index) => (isLit(line) ? [index + 1] : []));
    const all = numbers((line) => line.source?.some((place) => this.pointer.isAt(place)));
    light(this.editor, all, reveals ? all[0] : undefined);
  }
}

/** Replacing only what differs keeps the pane where the reader has scrolled it. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const shortest = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}
