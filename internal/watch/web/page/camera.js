// One camera, with its tuning.

import { cameraRoute, explain, Refusal, request } from "./api.js";
import { h, tell } from "./dom.js";
import { Editor } from "./editor.js";
import { armSwitch, badges, livePicture } from "./live.js";
import { panel } from "./panel.js";

/**
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {import("./api.js").View}
 */
export function cameraView(name, signal) {
  const picture = livePicture(name, 100, signal);
  const armed = armSwitch("Armed", `${name} is armed`);
  const state = h("p", { className: "badges" });
  const failure = h("p", { className: "error", role: "alert", hidden: true });
  const status = h("p", { className: "hint", role: "status" });
  const paste = h("textarea", { readOnly: true, rows: 6, ariaLabel: "Text to paste", hidden: true, wrap: "off" });
  const [save, revert] = [h("button", { id: "save", className: "main" }, "Save"), h("button", { id: "revert" }, "Undo changes")];
  const editor = new Editor((changed) => {
    controls.draw();
    if (changed) apply();
  });
  const controls = panel(editor, apply);
  const body = h(
    "div",
    { className: "camera", hidden: true },
    h("div", {}, h("div", { className: "stage" }, picture.element), state, controls.tools),
    h("div", {}, controls.list, h("div", { className: "buttons" }, save, revert), status, paste),
  );
  picture.element.append(editor.element);

  // Requests go one after the other, so that the last change wins.
  let [queue, waiting, edits] = [Promise.resolve(), 0, 0];
  let known = ""; // the server's last answer

  /**
   * @param {string} method
   * @param {string} route
   * @param {string} done what to say afterwards
   */
  function send(method, route, done) {
    const edit = method === "GET" || method === "POST" ? edits : ++edits;
    waiting++;
    queue = queue.then(async () => {
      try {
        if (method === "PUT" && edit !== edits) return;
        if (method === "POST" && !failure.hidden) return failure.scrollIntoView({ block: "center" });
        const answer = await (await request(cameraRoute(name, route), method, method === "PUT" ? editor.tuning : undefined)).text();
        const elsewhere = method === "GET" && answer !== known && edit === edits;
        if (elsewhere && editor.dragging) return;
        if (elsewhere || method === "DELETE") {
          editor.tuning = JSON.parse(answer);
          editor.select(undefined);
        }
        known = answer;
        if (method === "GET") return;
        tell(failure, "");
        tell(status, done);
        paste.hidden = true;
      } catch (error) {
        if (method !== "GET") refuse(error);
      } finally {
        waiting--;
      }
    });
  }

  /** @param {unknown} error */
  function refuse(error) {
    paste.value = error instanceof Refusal ? error.text : "";
    paste.hidden = !paste.value;
    tell(failure, paste.value ? "" : `Not applied. ${explain(error)}`);
    if (!paste.value) return;
    tell(status, `Not saved. ${explain(error)} The changes last until a restart. To keep them, put these keys under the camera in a configuration file:`);
    paste.focus();
    paste.select();
  }

  function apply() {
    send("PUT", "tuning", "Applied. Save it to keep it after a restart.");
  }
  save.onclick = () => send("POST", "tuning/save", "Saved.");
  revert.onclick = () => send("DELETE", "tuning", "Back at what is saved.");
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Escape") return;
      editor.drawing = undefined;
      editor.select(undefined);
    },
    { signal },
  );

  const missing = h("p", { className: "empty", hidden: true }, "There is no such camera here. Choose one under Cameras.");
  const visits = h("a", { href: `#/visits?${new URLSearchParams({ camera: name })}` }, "Its visits");
  return {
    title: name,
    element: h("section", {}, h("div", { className: "bar" }, h("h1", { tabIndex: -1 }, name), visits, armed.element), missing, failure, body),
    update(cameras) {
      const camera = cameras.find((c) => c.name === name);
      missing.hidden = Boolean(camera);
      body.hidden = armed.element.hidden = !camera;
      if (!camera) return;
      picture.update(camera);
      armed.update([camera]);
      state.replaceChildren(...badges(camera), ...(camera.unsaved ? [h("span", { className: "badge" }, "Unsaved changes")] : []));
      editor.camera = camera;
      if (editor.dragging) return;
      editor.drawShapes();
      if (!waiting) send("GET", "tuning", ""); // a reload, or someone else, may have changed it
    },
  };
}
