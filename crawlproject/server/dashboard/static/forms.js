// Forms are sent from here, so that a refusal shows beside its field and nothing typed is lost.

import { element, request, toast } from "./requests.js";
import { signInAgain } from "./sign_in.js";

// The server's messages start with the name of the parameter at fault.
const FIELD_OF = { schema: "extract", prompt: "extract" };

export function blame(form, message) {
  const [, name, rest] = message.match(/^(\w+): (.*)$/s) ?? [];
  const named = (each) => form.querySelector(`.field [name="${each}"]:not([type="hidden"])`);
  const field = name && (named(name) ?? named(FIELD_OF[name]));
  const text = field || name === "extract" ? rest : message;
  return { field, sentence: `${text[0].toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}` };
}

function showProblem(form, message) {
  const { field, sentence } = blame(form, message);
  if (!field) return toast(sentence);
  const problem = element("p", sentence, { className: "problem", role: "alert" });
  field.closest(".field").append(problem);
  field.closest("details")?.setAttribute("open", "");
  field.ariaInvalid = "true";
  field.focus({ preventScroll: true });
  problem.scrollIntoView({ block: "center" });
}

function clearProblems(form) {
  for (const problem of form.querySelectorAll(".field > .problem")) problem.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
}

async function requestSignedIn(url, form) {
  try {
    return await request(url, form);
  } catch (error) {
    if (error.status !== 401) throw error;
    if (await signInAgain()) return request(url, form);
  }
}

// Gives the reply, or nothing if it was refused or the button is busy already.
export async function send(form, button, url) {
  if (button.ariaBusy) return;
  clearProblems(form);
  button.ariaBusy = "true";
  try {
    return await requestSignedIn(url, form);
  } catch (error) {
    showProblem(form, error.message);
  } finally {
    button.ariaBusy = null;
  }
}

// The remedy may be in another field than the one that was blamed.
document.addEventListener("input", ({ target }) => target.closest("form") && clearProblems(target.closest("form")));

let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));

export async function sendAndFollow(form, button, url) {
  const reply = !isLeaving && (await send(form, button, url));
  if (!reply) return;
  isLeaving = true;
  location.assign(reply.url);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || "native" in form.dataset) return;
  event.preventDefault();
  sendAndFollow(form, form.querySelector("button:not([type])"), form.action);
});
