// Puts the page together, and keeps it in step with the source.

import { CodePane } from "./code-pane";
import { DiagramPane } from "./diagram";
import { byId, element } from "./dom";
import { Editor } from "./editor";
import { Outputs } from "./outputs";
import { Pointer } from "./pointer";
import { type Event, type Failure, type File, type Setup, failure, fetchSetup, work } from "./protocol";
import { RemarkList } from "./remarks";
import { Tabs } from "./tabs";
import { TraceList } from "./trace";
import { SizePane } from "./treemap";

/** Milliseconds without a keystroke before the program is compiled. */
const TYPING_PAUSE = 200;

const pointer = new Pointer();
const editor = new Editor(byId("source", HTMLElement), pointer, {
  edit: () => refresh(TYPING_PAUSE),
  run: () => void run("run"),
  openRemarks() {
    results.select("Remarks");
    remarks.light(true);
  },
});
const views = {
  il: new CodePane("il", "IL", "IL", true, pointer),
  csharp: new CodePane("csharp", "C#", "Lowered C#", true, pointer),
  ir: new CodePane("ir", "IR", "IR", false, pointer),
  cpp: new CodePane("cpp", "C++", "C++", true, pointer),
  asm: new CodePane("asm", "Assembly", "Assembly", true, pointer),
};
const diagram = new DiagramPane(pointer, (place) => editor.lineText(place));
const sizes = new SizePane();
const panes = [...Object.values(views), diagram, sizes];

const remarks = new RemarkList(pointer, (place) => editor.lineText(place));
const outputs = new Outputs();
const trace = new TraceList(diagram);
const errors = element("pre", "errors");
const results = new Tabs(byId("results", HTMLElement), [
  ["Remarks", remarks.root],
  ["Output", outputs.root],
  ["Trace", trace.root],
  ["Errors", errors],
]);
const stage = element("select", "");
const status = byId("status", HTMLOutputElement);

let analysis = new AbortController();
let running = new AbortController();
let pause: number | undefined;

/** Drops the work on the previous version of the program, and starts on this one. */
function refresh(delay: number): void {
  [analysis, running].forEach((controller) => controller.abort());
  window.clearTimeout(pause);
  panes.forEach((pane) => pane.setStale(true));
  pointer.point(null, null);
  outputs.clear();
  trace.clear();
  pause = window.setTimeout(() => void analyse(), delay);
  setStatus("busy", "Compiling…");
}

async function analyse(): Promise<void> {
  analysis.abort();
  const { signal } = (analysis = new AbortController());
  setStatus("busy", "Compiling…");
  await work({ goal: "analyse", files: editor.files(), after: stage.value || null }, signal, receive);
  if (!signal.aborted && status.className === "busy") {
    setStatus("ready", "Up to date");
  }
}

async function run(goal: "run" | "trace"): Promise<void> {
  running.abort();
  const { signal } = (running = new AbortController());
  const waiting = "Building and running…";
  outputs.clear(waiting);
  if (goal === "trace") trace.clear(waiting);
  results.select(goal === "run" ? "Output" : "Trace");
  await work({ goal, files: editor.files(), after: null }, signal, receive);
}

function receive(event: Event): void {
  switch (event.event) {
    case "sources":
      results.setOffered("Errors", false);
      if (results.current === "Errors") results.select("Remarks");
      return editor.setSources(event.files);
    case "view":
      if (event.name === "il") editor.setStatements(event.view);
      return views[event.name].show(event.view);
    case "machines":
      return diagram.show(event.machines);
    case "remarks":
      editor.showRemarks(event.remarks);
      return remarks.show(event.remarks);
    case "size":
      return sizes.show(event.size);
    case "output":
      return outputs.add(event);
    case "trace":
      return trace.show(event.steps);
    case "failure":
      return fail(event);
  }
}

function fail({ message, diagnostics }: Failure): void {
  editor.showErrors(diagnostics);
  errors.textContent = message;
  outputs.clear();
  trace.clear();
  results.setOffered("Errors", true);
  results.select("Errors");
  setStatus("failed", diagnostics[0] ? `Error at line ${diagnostics[0].line}` : "Failed");
}

function setStatus(state: "busy" | "ready" | "failed", text: string): void {
  status.className = state;
  status.value = text;
}

function start({ examples, input, stages }: Setup): void {
  stage.append(new Option("after all passes", ""), ...stages.map((name) => new Option(`after ${name}`, name)));
  const programs = examples.map((file) => ({ title: /^\/\/ ([^:\n]+):/.exec(file.text)?.[1] ?? file.name, files: [file] }));
  if (input) programs.unshift({ title: input[0]?.name ?? "Your program", files: input });

  const menu = byId("programs", HTMLSelectElement);
  menu.append(...programs.map(({ title }) => new Option(title)));
  let current: { files: File[] } | undefined;
  const open = (): void => {
    // Coming back to a program finds it as it was left.
    if (current) current.files = editor.files();
    current = programs[menu.selectedIndex];
    editor.open(current?.files ?? []);
    Object.values(views).forEach((view) => view.scrollToTop());
    refresh(0);
  };
  menu.addEventListener("change", open);
  open();
}

byId("panes", HTMLElement).append(...panes.map((pane) => pane.root));
byId("toggles", HTMLElement).append(...panes.map((pane) => pane.toggle));
byId("run", HTMLElement).addEventListener("click", () => void run("run"));
byId("trace", HTMLElement).addEventListener("click", () => void run("trace"));
stage.ariaLabel = "Pass";
stage.addEventListener("change", () => {
  views.ir.setStale(true);
  void analyse();
});
views.ir.header.append(stage);
results.setOffered("Errors", false);
results.select("Remarks");
fetchSetup().then(start, (error) => receive(failure(error)));
