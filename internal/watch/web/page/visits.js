// The visits, by day, camera and zone.

import { explain, request } from "./api.js";
import { h, repeat, tell } from "./dom.js";
import { fileOf, play } from "./player.js";

/** @typedef {import("./api.js").Visit} Visit */

const pageSize = 48;

/**
 * @param {Visit} visit
 * @returns {string}
 */
function lengthOf(visit) {
  if (!visit.end) return "now";
  const seconds = Math.round((Date.parse(visit.end) - Date.parse(visit.start)) / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} any
 * @param {string[]} names
 * @param {string} chosen
 */
function offer(select, any, names, chosen) {
  const values = [...new Set(["", ...names, chosen])];
  if (values.join("\n") !== [...select.options].map(({ value }) => value).join("\n") || !select.length) {
    select.replaceChildren(...values.map((value) => new Option(value || any, value)));
    select.value = chosen;
  }
}

/**
 * @param {URLSearchParams} filter day, camera and zone
 * @param {AbortSignal} signal
 * @returns {import("./api.js").View}
 */
export function visitsView(filter, signal) {
  const fields = { day: h("input", { type: "date", value: filter.get("day") ?? "" }), camera: h("select"), zone: h("select") };
  const list = h("div");
  const empty = h("p", { className: "empty", role: "status", hidden: true });
  const older = h("button", { hidden: true }, "Show older visits");
  const labels = Object.entries(fields).map(([key, field]) => h("label", {}, key[0].toUpperCase() + key.slice(1), Object.assign(field, { id: key })));
  const element = h("section", {}, h("h1", { tabIndex: -1 }, "Visits"), h("div", { className: "filters" }, ...labels), empty, list, older);
  /** @type {Visit[]} */
  let visits = [];
  /** @type {Map<string, HTMLElement>} by the visit's JSON, so that a picture is fetched once */
  let cards = new Map();
  let generation = 0;

  /** @type {(visit: Visit) => HTMLElement} */
  const card = (visit) =>
    h(
      "li",
      { className: "card" },
      h(
        "button",
        { id: `visit-${visit.id}`, className: "visit", onclick: () => play(visit, element) },
        // The picture gets better when the visit ends.
        h(
          "div",
          { className: "picture" },
          visit.snapshot ? h("img", { loading: "lazy", alt: "", src: fileOf(visit, `snapshot.jpg${visit.end ? "" : "?first"}`) }) : "",
        ),
        h("span", { className: "bar" }, h("strong", {}, new Date(visit.start).toLocaleTimeString()), h("span", {}, lengthOf(visit))),
        h("span", { className: "where" }, `${visit.camera} · ${visit.zone}`),
      ),
    );

  function draw() {
    const keys = visits.map((visit) => JSON.stringify(visit));
    if (keys.join() === [...cards.keys()].join()) return;
    cards = new Map(keys.map((key, i) => [key, cards.get(key) ?? card(visits[i])]));
    /** @type {Map<string, HTMLElement[]>} */
    const days = new Map();
    for (const [i, item] of [...cards.values()].entries()) {
      const day = new Date(visits[i].start).toLocaleDateString(undefined, { dateStyle: "full" });
      days.set(day, [...(days.get(day) ?? []), item]);
    }
    const focused = document.activeElement?.id;
    list.replaceChildren(...[...days].flatMap(([day, items]) => [h("h2", {}, day), h("ul", { className: "grid small" }, ...items)]));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  /** @param {boolean} more asks for those after the last one shown, and not for the newest */
  async function load(more) {
    const asked = generation;
    const query = new URLSearchParams({ camera: filter.get("camera") ?? "", zone: filter.get("zone") ?? "", limit: String(pageSize) });
    if (fields.day.value) {
      const day = new Date(`${fields.day.value}T00:00`);
      query.set("after", day.toISOString());
      day.setDate(day.getDate() + 1);
      query.set("before", day.toISOString());
    }
    if (more) query.set("before", visits[visits.length - 1].start);
    /** @type {Visit[]} */
    const page = await (await request(`visits?${query}`)).json();
    if (asked !== generation) return;
    const joint = page.length < pageSize ? -1 : visits.findIndex(({ id }) => id === page[pageSize - 1].id);
    if (more || joint < 0) older.hidden = page.length < pageSize;
    visits = more ? [...visits, ...page] : [...page, ...(joint < 0 ? [] : visits.slice(joint + 1))];
    const narrowed = Object.keys(fields).some((key) => filter.get(key));
    const why = narrowed ? "No visit fits. Choose another day, camera or zone." : "No visits yet. Walk past an armed camera, and yours shows here.";
    tell(empty, visits.length ? "" : why);
    draw();
  }
  /** @type {(more: boolean) => Promise<void>} */
  const tryLoad = (more) => load(more).catch((error) => tell(empty, explain(error)));

  older.onclick = () => {
    generation++;
    tryLoad(true);
  };
  for (const [key, field] of Object.entries(fields)) {
    field.onchange = () => {
      filter.set(key, field.value);
      history.replaceState(null, "", `#/visits?${filter}`);
      generation++;
      visits = [];
      tryLoad(false);
    };
  }
  repeat(2000, signal, async () => {
    if (!element.querySelector("dialog")) await tryLoad(false);
  });
  return {
    title: "Visits",
    element,
    update(cameras) {
      const [camera, zone] = [filter.get("camera") ?? "", filter.get("zone") ?? ""];
      const zones = cameras.flatMap((c) => (!camera || c.name === camera ? c.zones : []));
      offer(
        fields.camera,
        "All cameras",
        cameras.map(({ name }) => name),
        camera,
      );
      offer(fields.zone, "All zones", zones, zone);
    },
  };
}
