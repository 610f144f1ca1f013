// The program's source: a tab for each file, with remarks in the margin and errors at their lines.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { button, element } from "./dom";
import { language } from "./languages";
import { light, lights } from "./lights";
import { margin, showInMargin } from "./margin";
import type { Pointer } from "./pointer";
import type { Failure, File, Place, Remark, Source, View } from "./protocol";

interface Tab {
  name: string;
  /** What places call the file. */
  path?: string;
  view: EditorView;
  button: HTMLButtonElement;
}

interface Actions {
  edit: () => void;
  run: () => void;
  openRemarks: () => void;
}

export class Editor {
  private tabs: Tab[] = [];
  private isEditable = true;
  private statements: Place[] = [];
  private readonly header = element("header", "tabs");
  private readonly body = element("div", "body");

  constructor(
    root: HTMLElement,
    private readonly pointer: Pointer,
    private readonly actions: Actions,
  ) {
    root.append(this.header, this.body);
    pointer.listen((place, origin) => this.light(place, origin !== this));
  }

  /** Without files, the sources come with the first analysis, and cannot be edited. */
  open(files: File[]): void {
    this.isEditable = files.length > 0;
    this.setTabs(files);
  }

  files(): File[] {
    return this.isEditable ? this.tabs.map(({ name, view }) => ({ name, text: view.state.doc.toString() })) : [];
  }

  setSources(sources: Source[]): void {
    if (!this.isEditable) this.setTabs(sources);
    this.tabs.forEach((tab, index) => (tab.path = sources[index]?.path));
    this.showErrors([]);
  }

  /** Learns from a view which lines make up each statement. */
  setStatements(view: View): void {
    this.statements = view.sections.flatMap(({ lines }) => lines.flatMap((line) => line.source ?? []));
  }

  showRemarks(remarks: Remark[]): void {
    for (const { path, view } of this.tabs) {
      const own = remarks.filter((remark) => remark.source?.file === path);
      view.dispatch({ effects: showInMargin(view.state.doc, own) });
    }
  }

  showErrors(errors: Failure["diagnostics"]): void {
    this.tabs.forEach(({ view, button }, index) => {
      const own = errors.filter(({ file }) => file === index).map((error) => diagnostic(view.state.doc, error));
      button.classList.toggle("failed", own.length > 0);
      view.dispatch(setDiagnostics(view.state, own));
    });
  }

  lineText({ file, line }: Place): string {
    const doc = this.tabs.find(({ path }) => path === file)?.view.state.doc;
    return doc && line <= doc.lines ? doc.line(line).text.trim() : "";
  }

  private setTabs(files: File[]): void {
    this.tabs.forEach(({ view }) => view.destroy());
    this.tabs = files.map((file) => this.makeTab(file));
    const note = this.isEditable ? "Edits are not saved to disk" : "Projects and assemblies cannot be edited here";
    this.header.replaceChildren(...this.tabs.map((tab) => tab.button), element("small", "", note));
    this.body.replaceChildren(...this.tabs.map((tab) => element("div", "file", tab.view.dom)));
    this.select(this.tabs[0]);
  }

  private makeTab({ name, text }: File): Tab {
    const pointAt = (line: number): void => this.pointer.point(this.statementAt(tab, line), this);
    const run = (): boolean => {
      this.actions.run();
      return true;
    };
    const extensions = [
      EditorState.readOnly.of(!this.isEditable),
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && this.actions.edit()),
      keymap.of([{ key: "Mod-Enter", run }, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      [language("csharp"), history(), indentUnit.of("    "), indentOnInput(), bracketMatching(), lineNumbers()],
      EditorView.lineWrapping,
      lights(pointAt),
      margin((line) => {
        pointAt(line);
        this.actions.openRemarks();
      }),
    ];
    const tab: Tab = { name, view: new EditorView({ doc: text, extensions }), button: button("", name, () => this.select(tab)) };
    return tab;
  }

  private select(chosen: Tab | undefined): void {
    for (const tab of this.tabs) {
      tab.button.ariaPressed = String(tab === chosen);
      tab.view.dom.parentElement?.toggleAttribute("hidden", tab !== chosen);
    }
  }

  /** Of the statements that cover the line, the one that starts last. */
  private statementAt({ path }: Tab, line: number): Place | null {
    const covering = this.statements.filter((place) => place.file === path && place.line <= line && line <= place.end_line);
    return covering.sort((a, b) => b.line - a.line)[0] ?? null;
  }

  private light(place: Place | null, reveals: boolean): void {
    for (const tab of this.tabs) {
      const own = place && place.file === tab.path ? place : null;
      if (own && reveals) this.select(tab);
      const lines = own ? Array.from({ length: own.end_line - own.line + 1 }, (_, index) => own.line + index) : [];
      light(tab.view, lines, reveals ? lines[0] : undefined);
    }
  }
}

/** Marks the word at the error's column, or else the whole line. */
function diagnostic(doc: Text, { line, column, message }: Failure["diagnostics"][number]): Diagnostic {
  const { from, to, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  const start = column === null ? text.search(/\S|$/) : Math.max(0, Math.min(column, text.length) - 1);
  const end = column === null ? to : from + start + (/^(\w+|.?)/.exec(text.slice(start))?.[0].length ?? 0);
  return { from: from + start, to: end, severity: "error", message };
}
