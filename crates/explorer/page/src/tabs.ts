// A pane that shows one of several contents.

import { button, element } from "./dom";

export class Tabs<Name extends string> {
  current: Name | undefined;
  private readonly tabs: { name: Name; button: HTMLButtonElement; content: HTMLElement }[];

  constructor(root: HTMLElement, contents: [Name, HTMLElement][]) {
    this.tabs = contents.map(([name, content]) => ({ name, content, button: button("", name, () => this.select(name)) }));
    root.append(element("header", "tabs", ...this.tabs.map((tab) => tab.button)));
    root.append(element("div", "body", ...this.tabs.map((tab) => tab.content)));
  }

  select(chosen: Name): void {
    this.current = chosen;
    for (const { name, button, content } of this.tabs) {
      button.ariaPressed = String(name === chosen);
      content.hidden = name !== chosen;
    }
  }

  setOffered(name: Name, isOffered: boolean): void {
    this.tabs.find((tab) => tab.name === name)?.button.toggleAttribute("hidden", !isOffered);
  }
}
