// The controls beside the editor: adding, naming and removing shapes, and the sensitivity.

import { h, redraw, tell } from "./dom.js";
import { kinds, nouns } from "./editor.js";

/**
 * @param {string} id
 * @param {string} text
 * @param {number} value
 * @param {(value: number) => void} change
 * @returns {HTMLElement}
 */
function slider(id, text, value, change) {
  const shown = h("output", {}, value.toFixed(2));
  const input = h("input", { id, type: "range", min: "0", max: "1", step: "0.05" });
  input.valueAsNumber = value;
  input.oninput = () => {
    shown.value = input.valueAsNumber.toFixed(2);
  };
  input.onchange = () => change(input.valueAsNumber);
  return h("label", { className: "slider", htmlFor: id }, text, input, shown);
}

/**
 * @param {import("./editor.js").Editor} editor
 * @param {() => void} apply sends the tuning
 * @returns {{tools: HTMLElement, list: HTMLElement, draw: () => void}}
 */
export function panel(editor, apply) {
  const buttons = h("div", { className: "buttons" });
  const hint = h("p", { className: "hint", role: "status" });
  const list = h("div");
  const change = () => {
    editor.draw();
    draw();
    apply();
  };

  /** @type {(kind: import("./api.js").Kind) => HTMLElement} */
  const adder = (kind) => {
    const button = h("button", { id: `add-${kind}`, ariaPressed: String(editor.drawing === kind) }, `Add ${nouns[kind]}`);
    button.onclick = (event) => {
      if (event.detail === 0) {
        editor.add(kind); // a keyboard cannot draw
        change();
        document.getElementById("move")?.focus();
        return;
      }
      editor.drawing = editor.drawing === kind ? undefined : kind;
      editor.select(undefined);
    };
    return button;
  };

  /** @type {(kind: import("./api.js").Kind, shape: import("./api.js").Shape, i: number) => HTMLElement} */
  const row = (kind, shape, i) => {
    const [id, called] = [`${kind}-${i}`, shape.name || `${nouns[kind]} ${i + 1}`];
    const name = h("input", { id: `name-${id}`, value: shape.name, placeholder: nouns[kind], ariaLabel: `Name of ${nouns[kind]} ${i + 1}`, maxLength: 80 });
    name.onchange = () => {
      shape.name = name.value.trim();
      editor.draw();
      apply();
    };
    const edit = h("button", { id: `edit-${id}`, ariaLabel: `Edit ${called}`, ariaPressed: String(shape === editor.selected) }, "Edit");
    edit.onclick = () => {
      editor.drawing = undefined;
      editor.select(shape === editor.selected ? undefined : shape);
      document.getElementById("move")?.focus();
    };
    const remove = h("button", { id: `remove-${id}`, ariaLabel: `Remove ${called}` }, "Remove");
    remove.onclick = () => {
      editor.tuning[kind].splice(i, 1);
      editor.selected = undefined;
      change();
      document.getElementById(`add-${kind}`)?.focus({ preventScroll: true });
    };
    const item = h("li", { className: kind }, h("div", { className: "buttons" }, name, edit, remove));
    if (kind === "zones" && (shape === editor.selected || shape.sensitivity !== undefined)) {
      const has = h("input", { id: `own-${id}`, type: "checkbox", checked: shape.sensitivity !== undefined });
      has.onchange = () => {
        shape.sensitivity = has.checked ? editor.tuning.sensitivity : undefined;
        change();
      };
      item.append(h("label", {}, has, " Its own sensitivity"));
    }
    if (shape.sensitivity !== undefined) {
      item.append(
        slider(`sensitivity-${id}`, "Here", shape.sensitivity, (value) => {
          shape.sensitivity = value;
          apply();
        }),
      );
    }
    if (kind === "lines" && shape === editor.selected) {
      const turn = h("button", { id: `reverse-${id}` }, "Swap forward and backward");
      turn.onclick = () => {
        shape.points.reverse();
        change();
      };
      item.append(turn);
    }
    return item;
  };

  function draw() {
    const { tuning, drawing, selected } = editor;
    redraw(buttons, kinds.map(adder));
    if (drawing) tell(hint, `Drag across the picture to draw the ${nouns[drawing]}.`);
    else if (selected) tell(hint, "Drag the shape or its corners, or use the arrow keys. A + adds a corner.");
    else tell(hint, tuning.zones.length ? "Choose a shape to move it." : "With no zone, nothing is a visit. Add one.");
    redraw(list, [
      slider("sensitivity", "Sensitivity", tuning.sensitivity, (value) => {
        tuning.sensitivity = value;
        apply();
      }),
      h("ul", { className: "shapes" }, ...kinds.flatMap((kind) => tuning[kind].map((shape, i) => row(kind, shape, i)))),
    ]);
  }
  return { tools: h("div", {}, buttons, hint), list, draw };
}
