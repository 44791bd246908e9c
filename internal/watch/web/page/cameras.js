// All cameras, live.

import { h } from "./dom.js";
import { armSwitch, badges, livePicture } from "./live.js";

/**
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {{element: HTMLElement, update: (camera: import("./api.js").Camera) => void}}
 */
function card(name, signal) {
  const picture = livePicture(name, 1000, signal);
  const armed = armSwitch("Armed", `${name} is armed`);
  const state = h("p", { className: "badges" });
  const href = `#/camera?${new URLSearchParams({ name })}`;
  return {
    element: h(
      "li",
      { className: "card" },
      h("a", { href, tabIndex: -1 }, picture.element),
      h("div", { className: "bar" }, h("h2", {}, h("a", { href }, name)), armed.element),
      state,
    ),
    update(camera) {
      picture.update(camera);
      armed.update([camera]);
      state.replaceChildren(...badges(camera));
    },
  };
}

/**
 * @param {AbortSignal} signal
 * @returns {import("./api.js").View}
 */
export function camerasView(signal) {
  const all = armSwitch("All armed", "All cameras are armed");
  const list = h("ul", { className: "grid" });
  const empty = h(
    "p",
    { className: "empty", hidden: true },
    "This process has no camera. Add one to the configuration and send it SIGHUP, or open another shard's page.",
  );
  /** @type {ReturnType<typeof card>[]} */
  let cards = [];
  let [names, replaced] = ["", new AbortController()];
  signal.addEventListener("abort", () => replaced.abort());
  return {
    title: "Cameras",
    element: h("section", {}, h("div", { className: "bar" }, h("h1", { tabIndex: -1 }, "Cameras"), all.element), empty, list),
    update(cameras) {
      const latest = JSON.stringify(cameras.map(({ name }) => name));
      if (latest !== names) {
        replaced.abort();
        [names, replaced] = [latest, new AbortController()];
        cards = cameras.map(({ name }) => card(name, replaced.signal));
        list.replaceChildren(...cards.map(({ element }) => element));
      }
      for (const [i, camera] of cameras.entries()) cards[i].update(camera);
      all.update(cameras);
      all.element.hidden = cameras.length < 2;
      empty.hidden = cameras.length > 0;
    },
  };
}
