// Counts of each line's remarks, beside the source.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { GutterMarker, gutter } from "@codemirror/view";
import { element } from "./dom";
import type { Remark } from "./protocol";
import { byLine, describe } from "./remarks";

class Counts extends GutterMarker {
  constructor(private readonly remarks: Remark[]) {
    super();
  }

  override toDOM(): HTMLElement {
    const own = this.remarks.filter((remark) => !remark.in_library);
    const gains = own.filter((remark) => remark.is_gain).length;
    const badge = (kind: string, text: string, count: number): HTMLElement =>
      element("span", count > 0 ? `badge ${kind}` : "badge", count > 0 ? text + count : "");
    const costs = own.length - gains;
    const rest = costs > 0 ? badge("cost", "−", costs) : badge("library", "−", this.remarks.length - own.length);
    const counts = element("span", "counts", badge("gain", "+", gains), rest);
    counts.title = own.map(describe).join("\n") || "Costs in the class library's inlined code";
    return counts;
  }
}

const setMarkers = StateEffect.define<RangeSet<GutterMarker>>();

const markers = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty as RangeSet<GutterMarker>,
  update: (old, transaction) =>
    transaction.effects.find((effect) => effect.is(setMarkers))?.value ?? old.map(transaction.changes),
});

export function margin(onClick: (line: number) => void): Extension {
  return [
    markers,
    gutter({
      class: "margin",
      markers: (view) => view.state.field(markers),
      domEventHandlers: {
        click(view, line) {
          onClick(view.state.doc.lineAt(line.from).number);
          return true;
        },
      },
    }),
  ];
}

export function showInMargin(doc: Text, remarks: Remark[]): StateEffect<unknown> {
  const groups = byLine(remarks).filter(({ place }) => place.line <= doc.lines);
  const ranges = groups.map(({ place, remarks }) => new Counts(remarks).range(doc.line(place.line).from));
  return setMarkers.of(RangeSet.of<GutterMarker>(ranges, true));
}
