// The statement that is pointed at, which every pane lights up.

import type { Place } from "./protocol";

/** `origin` is the pane in which it was pointed at. That one must not scroll under the mouse. */
type Listener = (place: Place | null, origin: object | null) => void;

export class Pointer {
  place: Place | null = null;
  private readonly listeners: Listener[] = [];

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  point(place: Place | null, origin: object | null): void {
    if (place === null ? this.place === null : this.isAt(place)) return;
    this.place = place;
    this.listeners.forEach((listener) => listener(place, origin));
  }

  isAt(place: Place | null | undefined): boolean {
    return !!place && place.line === this.place?.line && place.file === this.place.file;
  }

  /** Makes an element point at a place when the mouse is over it. */
  link(target: Element, place: Place | null, origin: object): void {
    if (place) target.addEventListener("mousemove", () => this.point(place, origin));
  }
}
