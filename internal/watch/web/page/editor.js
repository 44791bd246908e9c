// The zones, lines and ignored areas over a picture, drawn and dragged by pointer or keyboard.

import { own } from "./api.js";
import { h, place, redraw, svg } from "./dom.js";

/** @typedef {import("./api.js").Kind} Kind */
/** @typedef {import("./api.js").Shape} Shape */

/** @type {Record<Kind, string>} */
export const nouns = { zones: "zone", lines: "line", ignore: "ignored area" };
export const kinds = /** @type {Kind[]} */ (Object.keys(nouns));

/** @type {Record<string, number[]>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(x: number) => number} */
const tidy = (x) => Math.round(1000 * Math.min(Math.max(x, 0), 1)) / 1000;

/** @type {(points: number[][]) => number[]} */
const center = (points) => [0, 1].map((axis) => points.reduce((sum, p) => sum + p[axis], 0) / points.length);

/**
 * Moves points together, as far as all stay in the frame.
 * @param {number[][]} points
 * @param {number[]} by
 * @returns {number[][]}
 */
function moved(points, by) {
  const step = by.map((d, axis) => {
    const values = points.map((p) => p[axis]);
    return Math.min(Math.max(d, -Math.min(...values)), 1 - Math.max(...values));
  });
  return points.map((p) => p.map((x, axis) => tidy(x + step[axis])));
}

/** @type {(kind: Kind, a: number[], b: number[]) => number[][]} */
const spanned = (kind, a, b) => (kind === "lines" ? [a, b] : [a, [b[0], a[1]], b, [a[0], b[1]]]);

export class Editor {
  /** @type {import("./api.js").Tuning} */
  tuning = { zones: [], lines: [], ignore: [], sensitivity: 0.5 };
  /** @type {import("./api.js").Camera | undefined} */
  camera;
  /** @type {Shape | undefined} */
  selected;
  /** @type {Kind | undefined} what the next drag draws */
  drawing;
  dragging = false;
  outlines = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" });
  labels = h("div", { className: "layer" });
  handles = h("div", { className: "layer" });
  element = h("div", { className: "layer editor" }, this.outlines, this.labels, this.handles);

  /** @param {(changed: boolean) => void} notify is called when a shape has changed, or only the selection */
  constructor(notify) {
    this.notify = notify;
    this.element.onpointerdown = (event) => {
      if (this.drawing) this.startShape(event, this.drawing);
      else if (event.target === this.outlines) this.select(undefined);
    };
  }

  /** @param {Shape | undefined} shape */
  select(shape) {
    this.selected = shape;
    this.draw();
    this.notify(false);
  }

  /**
   * Adds a shape, by default in the middle.
   * @param {Kind} kind
   * @returns {Shape}
   */
  add(kind) {
    let number = 1;
    while (this.tuning[kind].some(({ name }) => name === `${nouns[kind]} ${number}`)) number++;
    const points = kind === "lines" ? spanned(kind, [0.3, 0.5], [0.7, 0.5]) : spanned(kind, [0.35, 0.35], [0.65, 0.65]);
    const shape = { name: kind === "ignore" ? "" : `${nouns[kind]} ${number}`, points };
    this.tuning[kind].push(shape);
    [this.selected, this.drawing] = [shape, undefined];
    return shape;
  }

  /**
   * @param {PointerEvent} event
   * @returns {number[]}
   */
  pointOf(event) {
    const frame = this.element.getBoundingClientRect();
    return [tidy((event.clientX - frame.left) / frame.width), tidy((event.clientY - frame.top) / frame.height)];
  }

  /**
   * @param {PointerEvent} event
   * @param {Kind} kind
   */
  startShape(event, kind) {
    const [shape, start] = [this.add(kind), this.pointOf(event)];
    const tapped = moved(shape.points, [start[0] - 0.5, start[1] - 0.5]);
    shape.points = tapped;
    this.drag(event, true, (by) => {
      const sides = by.map(Math.abs);
      const large = (kind === "lines" ? Math.max(...sides) : Math.min(...sides)) > 0.02;
      shape.points = large ? spanned(kind, start, moved([start], by)[0]) : tapped;
    });
  }

  /**
   * @param {PointerEvent} event
   * @param {boolean} changed already
   * @param {(by: number[]) => void} follow
   */
  drag(event, changed, follow) {
    const [start, { element }] = [this.pointOf(event), this];
    event.stopPropagation();
    event.preventDefault();
    this.dragging = true;
    element.setPointerCapture(event.pointerId);
    element.onpointermove = (move) => {
      changed = true;
      follow(this.pointOf(move).map((x, axis) => x - start[axis]));
      this.draw();
    };
    element.onpointerup = element.onpointercancel = () => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      this.dragging = false;
      this.draw();
      this.notify(changed);
    };
  }

  /**
   * A button that moves some of a shape's points.
   * @param {Shape} shape
   * @param {number} first
   * @param {number} count
   * @param {Partial<HTMLButtonElement>} properties
   * @returns {HTMLButtonElement}
   */
  handle(shape, first, count, properties) {
    const points = shape.points.slice(first, first + count);
    /** @param {number[]} by */
    const follow = (by) => shape.points.splice(first, count, ...moved(points, by));
    const button = place(h("button", properties), center(points));
    button.onpointerdown = (event) => this.drag(event, false, follow);
    button.onkeydown = (event) => {
      const removable = count === 1 && shape.points.length > (this.tuning.lines.includes(shape) ? 2 : 3);
      if (arrows[event.key]) follow(arrows[event.key].map((d) => d * (event.shiftKey ? 0.05 : 0.01)));
      else if (removable && ["Delete", "Backspace"].includes(event.key)) shape.points.splice(first, 1);
      else return;
      event.preventDefault();
      this.draw();
      this.notify(true);
    };
    return button;
  }

  /**
   * @param {Shape} shape
   * @returns {HTMLElement[]}
   */
  handlesOf(shape) {
    const { points } = shape;
    const open = this.tuning.lines.includes(shape);
    const all = [this.handle(shape, 0, points.length, { id: "move", className: "handle move", ariaLabel: "The whole shape; arrow keys move it" })];
    for (const [i, point] of points.entries()) {
      all.push(this.handle(shape, i, 1, { id: `corner-${i}`, className: "handle", ariaLabel: `Corner ${i + 1}; arrow keys move it, and Delete removes it` }));
      if (open && i === points.length - 1) break;
      // The middle of a straight line is the handle that moves it.
      const next = points[(i + 1) % points.length];
      const middle = center(open ? [point, point, point, next] : [point, next]).map(tidy);
      const add = place(h("button", { className: "handle add", ariaLabel: `Add a corner after ${i + 1}` }, "+"), middle);
      add.onpointerdown = (event) => {
        points.splice(i + 1, 0, middle);
        this.drag(event, true, (by) => points.splice(i + 1, 1, ...moved([middle], by)));
      };
      add.onclick = (event) => {
        if (event.detail > 0) return; // the pointer has added it
        points.splice(i + 1, 0, middle);
        this.draw();
        document.getElementById(`corner-${i + 1}`)?.focus();
        this.notify(true);
      };
      all.push(add);
    }
    return all;
  }

  /**
   * @param {Kind} kind
   * @param {Shape} shape
   * @returns {SVGElement}
   */
  outline(kind, shape) {
    const group = svg("g", { class: kind });
    group.classList.toggle("selected", shape === this.selected);
    group.classList.toggle("moving", kind === "zones" && Boolean(own(this.camera?.moving, shape.name)));
    const [tag, points] = [kind === "lines" ? "polyline" : "polygon", shape.points.join(" ")];
    group.append(svg(tag, { points }), svg(tag, { points, class: "grip" }));
    group.onpointerdown = (event) => {
      if (this.drawing || (event.pointerType === "touch" && shape !== this.selected)) return; // that finger may be scrolling
      const before = shape.points;
      this.selected = shape;
      this.drag(event, false, (by) => {
        shape.points = moved(before, by);
      });
    };
    group.onpointerup = () => this.select(shape);
    return group;
  }

  /**
   * @param {Kind} kind
   * @param {Shape} shape
   * @returns {HTMLElement}
   */
  label(kind, shape) {
    const corner = shape.points.reduce((a, b) => (b[0] + b[1] < a[0] + a[1] ? b : a));
    const label = place(h("span", { className: `label ${kind}` }, shape.name || "ignored"), corner);
    label.classList.toggle("left", corner[0] > 0.75);
    label.classList.toggle("above", corner[1] > 0.9);
    if (kind !== "lines") return label;
    // Forward is to the right of someone who walks along the line.
    const [a, b] = [shape.points[0], shape.points[shape.points.length - 1]];
    const eighths = Math.round((Math.atan2((b[1] - a[1]) * this.element.clientHeight, (b[0] - a[0]) * this.element.clientWidth) * 4) / Math.PI) + 8;
    const { forward, backward } = own(this.camera?.counts, shape.name) ?? { forward: 0, backward: 0 };
    label.append(`  ${"↓↙←↖↑↗→↘"[eighths % 8]} ${forward}  ${"↓↙←↖↑↗→↘"[(eighths + 4) % 8]} ${backward}`);
    return label;
  }

  /** Shows the camera's state, and leaves the handles alone. */
  drawShapes() {
    /** @type {Kind[]} */
    const order = ["zones", "ignore", "lines"];
    this.outlines.replaceChildren(...order.flatMap((kind) => this.tuning[kind].map((shape) => this.outline(kind, shape))));
    this.labels.replaceChildren(...order.flatMap((kind) => this.tuning[kind].map((shape) => this.label(kind, shape))));
  }

  draw() {
    this.element.classList.toggle("drawing", Boolean(this.drawing));
    this.element.classList.toggle("editing", Boolean(this.drawing || this.selected));
    this.drawShapes();
    redraw(this.handles, this.selected && !this.drawing ? this.handlesOf(this.selected) : []);
  }
}
