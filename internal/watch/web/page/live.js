// What both views show of a camera: its picture, its state and its switch.

import { cameraRoute, explain, request } from "./api.js";
import { h, place, repeat, tell } from "./dom.js";

/** @typedef {import("./api.js").Camera} Camera */

/**
 * @param {string} header
 * @returns {HTMLElement[]}
 */
function boxesOf(header) {
  return [...new URLSearchParams(header)].map(([type, numbers]) => {
    const [id, left, top, right, bottom] = numbers.split(" ").map(Number);
    const box = place(h("div", { className: "box" }, h("span", {}, type === "motion" ? `${id}` : `${type} ${id}`)), [left, top]);
    box.style.width = `${100 * (right - left)}%`;
    box.style.height = `${100 * (bottom - top)}%`;
    return box;
  });
}

/**
 * A picture that asks for frames only while it is on the screen.
 * @param {string} name
 * @param {number} milliseconds between frames
 * @param {AbortSignal} signal
 * @returns {{element: HTMLElement, update: (camera: Camera) => void}}
 */
export function livePicture(name, milliseconds, signal) {
  const image = h("img", { alt: `${name}, live`, draggable: false, hidden: true });
  const boxes = h("div", { className: "layer" });
  const note = h("p", { className: "note" }, "Connecting…");
  const element = h("div", { className: "picture" }, image, boxes, note);
  let [inView, online] = [false, false];
  const observer = new IntersectionObserver((entries) => {
    inView = entries[entries.length - 1].isIntersecting;
  });
  observer.observe(element);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    URL.revokeObjectURL(image.src);
  });

  async function show() {
    const width = Math.min(Math.max(Math.round(element.clientWidth * devicePixelRatio), 160), 1280);
    const response = await request(cameraRoute(name, `snapshot.jpg?width=${width}`));
    const [before, blob] = [image.src, await response.blob()];
    if (signal.aborted) return;
    image.src = URL.createObjectURL(blob);
    await image.decode().finally(() => URL.revokeObjectURL(before));
    element.style.setProperty("--shape", String(image.naturalWidth / image.naturalHeight));
    boxes.replaceChildren(...boxesOf(response.headers.get("Mgvision-Objects") ?? ""));
    image.hidden = false;
    tell(note, "");
  }
  let dueAt = 0;
  repeat(Math.min(milliseconds, 100), signal, async () => {
    if (!inView || !online || performance.now() < dueAt) return;
    dueAt = performance.now() + milliseconds - 50;
    await show().catch((error) => tell(note, explain(error)));
  });
  return {
    element,
    update(camera) {
      if (camera.online && !online) tell(note, "");
      online = camera.online;
      element.classList.toggle("offline", !online);
      if (online) return;
      boxes.replaceChildren();
      const advice = camera.reason.includes(";") ? "" : "; check its power and its network"; // else it has its own
      tell(note, camera.reason ? `Offline: ${camera.reason}${advice}. It is tried again by itself.` : "Connecting…");
    },
  };
}

/**
 * @param {Camera} camera
 * @returns {HTMLElement[]}
 */
export function badges(camera) {
  /** @type {(kind: string, text: string) => HTMLElement} */
  const badge = (kind, text) => h("span", { className: `badge ${kind}` }, text);
  if (!camera.online) return [badge("bad", "Offline")];
  return [
    badge("good", "Online"),
    ...Object.keys(camera.moving).map((zone) => badge("moving", `Motion: ${zone}`)),
    ...Object.keys(camera.alarms).map((alarm) => badge("bad", `Alarm: ${alarm}`)),
    ...Object.values(camera.labels).flatMap((label) => (label ? [badge("", label)] : [])),
  ];
}

/**
 * A switch for some cameras, which is on while all are armed.
 * @param {string} text
 * @param {string} spoken
 * @returns {{element: HTMLElement, update: (cameras: Camera[]) => void}}
 */
export function armSwitch(text, spoken) {
  const input = h("input", { type: "checkbox", role: "switch", ariaLabel: spoken });
  const failure = h("span", { className: "error", role: "alert", hidden: true });
  /** @type {Camera[]} */
  let cameras = [];
  let quietUntil = 0; // a list that was already on its way would flip it back
  input.onchange = async () => {
    quietUntil = Infinity;
    try {
      await Promise.all(cameras.map(({ name }) => request(cameraRoute(name, "armed"), "PUT", input.checked)));
      tell(failure, "");
    } catch (error) {
      input.checked = !input.checked;
      tell(failure, `Not switched. ${explain(error)}`);
    }
    quietUntil = performance.now() + 500;
  };
  return {
    element: h("label", { className: "switch" }, input, text, failure),
    update(latest) {
      cameras = latest;
      if (performance.now() > quietUntil) input.checked = cameras.every((camera) => camera.armed);
    },
  };
}
