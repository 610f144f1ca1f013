// What the server sends and takes: the page's side of ../../src/protocol.rs.

export interface File {
  name: string;
  text: string;
}

export interface Source extends File {
  path: string;
}

export interface Setup {
  examples: File[];
  input: File[] | null;
  stages: string[];
}

export interface Request {
  goal: "analyse" | "run" | "trace";
  files: File[];
  after: string | null;
}

export interface Place {
  file: string;
  line: number;
  end_line: number;
}

export interface Line {
  text: string;
  source?: Place[];
}

export type ViewName = "il" | "csharp" | "ir" | "cpp" | "asm";

export interface View {
  comment: string;
  notes: string[];
  sections: { title: string; lines: Line[] }[];
}

export interface Remark {
  source: Place | null;
  kind: string;
  is_gain: boolean;
  text: string;
  in_library: boolean;
  within: string[];
}

export interface State {
  number: number;
  kind: "start" | "yield" | "await" | "end";
  source: Place | null;
}

export interface Machine {
  token: number;
  method: string;
  states: State[];
  transitions: { from: number; to: number; skips_await: boolean }[];
}

export interface Step {
  machine: number;
  thread: number;
  from: number;
  to: number;
}

export interface Size {
  name: string;
  bytes: number;
  parts?: Size[];
}

export interface Output {
  title: string;
  text: string;
  milliseconds: number;
  succeeded: boolean;
  ending: string;
}

export interface Failure {
  message: string;
  diagnostics: { file: number; line: number; column: number | null; message: string }[];
}

export type Event =
  | { event: "sources"; files: Source[] }
  | { event: "view"; name: ViewName; view: View }
  | { event: "machines"; machines: Machine[] }
  | { event: "remarks"; remarks: Remark[] }
  | { event: "size"; size: Size }
  | ({ event: "output" } & Output)
  | { event: "trace"; steps: Step[] }
  | ({ event: "failure" } & Failure);

export async function fetchSetup(): Promise<Setup> {
  return (await (await accepted(fetch("setup"))).json()) as Setup;
}

/** Hands over each event as it comes. A refusal or a lost connection is one too; nothing follows an abort. */
export async function work(request: Request, signal: AbortSignal, handle: (event: Event) => void): Promise<void> {
  try {
    const response = await accepted(fetch("work", { method: "POST", body: JSON.stringify(request), signal }));
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk = await reader?.read(); chunk?.value && !signal.aborted; chunk = await reader?.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      lines.forEach((line) => handle(JSON.parse(line) as Event));
    }
  } catch (error) {
    if (!signal.aborted) handle(failure(error));
  }
}

export function failure(error: unknown): Event {
  return { event: "failure", message: error instanceof Error ? error.message : String(error), diagnostics: [] };
}

async function accepted(pending: Promise<Response>): Promise<Response> {
  const response = await pending.catch(() => {
    throw new Error("kiln explore is not running. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
