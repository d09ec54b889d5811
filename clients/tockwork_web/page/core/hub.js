// Requests to the Hub, and the session that they are made in.

import { redraw } from "./dom.js";
import { parseJson } from "./json.js";

const KEY = "tockwork.session";
const PATIENCE_AT_SIGN_OUT = 2000;
const ROLES = ["read", "operate", "admin"];

export const session = {
  /** @type {{name: string, role: Role} | null} */
  user: null,
  /** Why the last session ended, or the last sign-in failed. */
  trouble: "",
  isReachable: true,
  isReadOnly: false,
};

export class Refusal extends Error {
  /** @param {{message: string, data?: {kind?: string, field?: string, actions?: Action[]}}} error */
  constructor({ message, data }) {
    super(message);
    this.kind = data?.kind;
    this.field = data?.field;
    this.actions = data?.actions ?? [];
  }
}

export const hasSession = () => localStorage.getItem(KEY) !== null;

/** @param {string | null} key of a change to the browser's storage; null is all */
export const isSessionKey = (key) => key === null || key === KEY;

/** @param {Role} role */
export const hasRole = (role) => ROLES.indexOf(session.user?.role ?? "") >= ROLES.indexOf(role);

/** Whether to show a control that needs this role. @param {Role} role */
export const may = (role) => hasRole(role) && !session.isReadOnly;

/**
 * The Hub's answer, if it is a success. Anything else is thrown as a Refusal.
 * @param {string} path @param {RequestInit & {headers?: Record<string, string>}} [init]
 */
export async function request(path, init = {}) {
  const key = localStorage.getItem(KEY) ?? "";
  const headers = { "Content-Type": "application/json", "Tockwork-Session": key, ...init.headers };
  const response = await fetch(path, { ...init, headers }).catch(unreachable);
  if (response.ok) return response;
  const { error } = await response.json().catch(unreachable);
  if (response.status === 401 && !init.headers && key === (localStorage.getItem(KEY) ?? "")) {
    forget("The session has ended. Sign in again.");
  }
  throw new Refusal(error);
}

/** @returns {never} */
function unreachable() {
  throw new Refusal({ message: "The Hub did not answer.", data: { kind: "unreachable" } });
}

/** @param {Parameters<typeof request>} given */
async function resultOf(...given) {
  const answer = parseJson(await (await request(...given)).text().catch(unreachable));
  if (answer.error) throw new Refusal(answer.error);
  return answer.result;
}

/**
 * @template {Task} T
 * @param {T} task @param {Args<T>} args @returns {Promise<Result<T>>}
 */
export function call(task, args) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: task, params: args });
  return resultOf("rpc", { method: "POST", body });
}

export async function identify() {
  session.user = await resultOf("session");
}

/** @param {string} code */
export async function signInWithCode(code) {
  const headers = { "Tockwork-Code": encodeURIComponent(code) };
  const { key } = await resultOf("session", { method: "POST", headers });
  localStorage.setItem(KEY, key);
  session.trouble = "";
}

/** @param {string} token */
export async function signInWithToken(token) {
  if (!/^[!-~]+$/.test(token)) {
    throw new Refusal({ message: "That is no token: a token is one word, such as tw_Ab3…" });
  }
  const headers = { Authorization: `Bearer ${token}` };
  await signInWithCode((await resultOf("session/code", { method: "POST", headers })).code);
}

/** Go on with the session of another node on this base folder. @param {string} key */
export async function joinSession(key) {
  const headers = { "Tockwork-Session": encodeURIComponent(key) };
  await resultOf("session/join", { method: "POST", headers });
  localStorage.setItem(KEY, key);
}

/** Open a node of this machine in this session. @param {string} origin @param {string} place */
export function takeSessionTo(origin, place) {
  location.assign(`${origin}/#session=${localStorage.getItem(KEY)}${place}`);
}

/** A session is of no use without its key, so it ends also if the Hub does not hear of it. */
export async function signOut() {
  const signal = AbortSignal.timeout(PATIENCE_AT_SIGN_OUT);
  await resultOf("session", { method: "DELETE", signal }).catch(() => {});
  forget("");
}

/** @param {string} why */
function forget(why) {
  if (hasSession()) session.trouble = why;
  localStorage.removeItem(KEY);
  session.user = null;
  redraw();
}
