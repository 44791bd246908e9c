// Shows the view that the address names, and tells it the cameras' states.

import { explain, request } from "./api.js";
import { cameraView } from "./camera.js";
import { camerasView } from "./cameras.js";
import { repeat, tell } from "./dom.js";
import { visitsView } from "./visits.js";

const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));
let leaving = new AbortController();
/** @type {import("./api.js").View} */
let view;

async function refresh() {
  try {
    view.update(await (await request("cameras")).json());
    tell(trouble, "");
  } catch (error) {
    tell(trouble, explain(error));
  }
  document.body.classList.toggle("cut-off", !trouble.hidden);
}

function route() {
  leaving.abort();
  leaving = new AbortController();
  const { pathname, searchParams } = new URL(location.hash.slice(1), "http://page/");
  const name = searchParams.get("name");
  if (pathname === "/visits") view = visitsView(searchParams, leaving.signal);
  else if (pathname === "/camera" && name) view = cameraView(name, leaving.signal);
  else view = camerasView(leaving.signal);
  document.title = `${view.title} – mgvision`;
  document.querySelector("main")?.replaceChildren(view.element);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${pathname}` ? "page" : null;
  }
  repeat(1000, leaving.signal, refresh);
}

addEventListener("hashchange", () => {
  route();
  view.element.querySelector("h1")?.focus();
});
route();
