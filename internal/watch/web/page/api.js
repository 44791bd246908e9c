// The routes of docs/page.md.

/**
 * @typedef {object} Camera
 * @property {string} name
 * @property {boolean} online
 * @property {string} reason
 * @property {boolean} armed
 * @property {boolean} clips
 * @property {boolean} unsaved
 * @property {string[]} zones
 * @property {Record<string, boolean>} moving
 * @property {Record<string, boolean>} alarms
 * @property {Record<string, string>} labels
 * @property {Record<string, {forward: number, backward: number}>} counts
 *
 * @typedef {{name: string, points: number[][], sensitivity?: number}} Shape
 * @typedef {"zones" | "lines" | "ignore"} Kind
 * @typedef {Record<Kind, Shape[]> & {sensitivity: number}} Tuning
 *
 * @typedef {{part: number, start: string, whole: boolean}} Part
 * @typedef {{id: string, camera: string, zone: string, start: string, end: string | null, snapshot: boolean, clips: Part[]}} Visit
 *
 * @typedef {{element: HTMLElement, title: string, update: (cameras: Camera[]) => void}} View
 */

/** What the server has refused, in its own words. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} text to paste into the configuration, if any
   */
  constructor(message, text) {
    super(message);
    this.text = text;
  }
}

/**
 * @param {unknown} error
 * @returns {string} a sentence that says what to do
 */
export function explain(error) {
  if (!(error instanceof Refusal)) return "mgvision watch does not answer. Check that it is running; this page keeps trying.";
  return `${error.message[0]?.toUpperCase()}${error.message.slice(1)}.`;
}

/**
 * @param {string} route after /api/
 * @param {string} method
 * @param {unknown} [body]
 * @returns {Promise<Response>}
 */
export async function request(route, method = "GET", body = undefined) {
  // The address is spelled out, since one with a login in it cannot be fetched.
  const url = new URL(`api/${route}`, location.origin + location.pathname);
  const response = await fetch(url, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(20000) });
  if (response.ok) return response;
  const type = response.headers.get("Content-Type") ?? "";
  if (type.startsWith("text/plain")) throw new Refusal((await response.text()).trim() || `status ${response.status}`, "");
  if (type !== "application/json") throw new Error(response.statusText); // a proxy's own page
  const { error, text } = await response.json();
  throw new Refusal(error, text ?? "");
}

/**
 * @param {string} name
 * @param {string} rest
 * @returns {string}
 */
export const cameraRoute = (name, rest) => `cameras/${encodeURIComponent(name)}/${rest}`;

/**
 * Reads a key of a map whose keys users choose.
 * @template T
 * @param {Record<string, T> | undefined} map
 * @param {string} key
 * @returns {T | undefined}
 */
export const own = (map, key) => (map && Object.hasOwn(map, key) ? map[key] : undefined);
