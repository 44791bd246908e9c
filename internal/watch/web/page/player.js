// Plays a visit's clips in a dialog.

import { h, tell } from "./dom.js";

/** @typedef {import("./api.js").Visit} Visit */

/** @type {(visit: Visit, file: string) => string} */
export const fileOf = (visit, file) => `api/visits/${encodeURIComponent(visit.id)}/${file}`;

/**
 * @param {Visit} visit
 * @param {HTMLElement} parent
 */
export function play(visit, parent) {
  const note = h("p", { className: "hint", role: "status", hidden: true });
  const links = h("div", { className: "buttons" });
  const dialog = h("dialog", { ariaLabel: "Visit" });
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const title = `${visit.camera}, ${visit.zone}, ${new Date(visit.start).toLocaleString()}`;
  const video = h("video", { controls: true, autoplay: true, playsInline: true });
  const poster = visit.snapshot ? fileOf(visit, "snapshot.jpg") : "";

  /** @param {number} i */
  function playPart(i) {
    const part = visit.clips[i];
    // A clip that is shared may have begun long before this visit.
    const offset = (Date.parse(visit.start) - Date.parse(part.start)) / 1000;
    const file = fileOf(visit, `clip.mp4?part=${part.part}`);
    video.src = offset > 15 ? `${file}#t=${offset - 5}` : file;
    video.onended = i + 1 < visit.clips.length ? () => playPart(i + 1) : null;
    tell(note, part.whole ? "" : "This clip is still being recorded; open it again later for the rest.");
    const parts = visit.clips.map((_, k) => h("button", { onclick: () => playPart(k), ariaPressed: String(k === i) }, `Part ${k + 1}`));
    links.replaceChildren(h("a", { href: file, download: "" }, "Download the clip"), ...pictureLink, ...(parts.length > 1 ? parts : []));
  }
  const pictureLink = poster ? [h("a", { href: poster, download: "" }, "Download the picture")] : [];
  video.onerror = () => tell(note, "This browser cannot play the clip, or it has expired. Download it; for H.265, setting the camera to H.264 also helps.");
  video.onloadedmetadata = () => {
    if (!video.videoWidth) video.dispatchEvent(new Event("error")); // it would play the sound alone
  };
  if (poster) video.poster = poster;
  if (visit.clips.length) playPart(0);
  else {
    links.append(...pictureLink);
    tell(note, "This visit has no clip. To record them, give the camera clips: {} in the configuration.");
  }
  const shown = visit.clips.length ? [video] : poster ? [h("img", { src: poster, alt: title })] : [];
  dialog.append(h("div", { className: "bar" }, h("h2", {}, title), close), ...shown, note, links);
  dialog.onclose = () => dialog.remove();
  parent.append(dialog);
  dialog.showModal();
}
