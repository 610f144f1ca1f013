// Colours for each view's syntax.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { cpp, csharp } from "@codemirror/legacy-modes/mode/clike";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";
import type { ViewName } from "./protocol";

const string = { regex: /"(?:[^\\"]|\\.)*"/, token: "string" };
const number = { regex: /-?(?:0x[\da-f]+|\d+(?:\.\d+)?L?)\b/i, token: "number" };
const word = { regex: /[\w$`]+/, token: "variableName" };

const il = simpleMode({
  start: [
    { regex: /\/\/.*/, token: "comment" },
    { regex: /(IL_[\da-f]+:)(\s+)(\S+)/, token: ["labelName", "", "keyword"] },
    { regex: /(\s*)(\.[a-z]+|catch|finally|filter|fault)\b/, token: ["", "keyword"], sol: true },
    { regex: /IL_[\da-f]+/, token: "labelName" },
    { regex: /\[[A-Z][\w.]*\]/, token: "comment" },
    { regex: /(?:void|bool|char|string|object|u?int\d*|float\d+|native|class|valuetype)\b/, token: "typeName" },
    { regex: /'[^']*'/, token: "variableName" },
    string,
    number,
    word,
  ],
});

const ir = simpleMode({
  start: [
    { regex: /;.*/, token: "comment" },
    { regex: /b\d+\b/, token: "labelName" },
    { regex: /[vs]\d+\b/, token: "variableName" },
    { regex: /(?:[iuf]\d+|ref|addr|void|struct|vector)\b/, token: "typeName" },
    string,
    number,
    { regex: /\w+/, token: "keyword" },
  ],
});

const asm = simpleMode({
  start: [
    { regex: /;.*/, token: "comment", sol: true },
    { regex: /(\s+call\s+)(?![A-Z]+ \[|r\w\w?$)(.*)/, token: ["keyword", "typeName"], sol: true },
    { regex: /\s+[a-z]\w*/, token: "keyword", sol: true },
    { regex: /L\d+\b/, token: "labelName" },
    string,
    number,
    word,
  ],
});

export function language(name: ViewName): Extension {
  return [StreamLanguage.define({ il, csharp, ir, cpp, asm }[name]), syntaxHighlighting(classHighlighter)];
}
