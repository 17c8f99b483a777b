// "See its pages first", and the summary of the patterns that narrow the crawl.

import { send } from "./forms.js";
import { linesBeside, linesOf, showTicks, watchBoxes } from "./picker.js";
import { element, pause, request, toast } from "./requests.js";

const form = document.getElementById("crawl");
const preview = document.getElementById("preview");
const patterns = document.getElementById("patterns");
const button = document.getElementById("see-pages");
const { url, keep, include, exclude } = form.elements;
const MEANINGS = new Map([[keep, "Only returning"], [include, "Only fetching"], [exclude, "Never fetching"]]);
// What the form held when the preview in view was asked for.
let asked;

function settings() {
  const data = new FormData(form);
  return JSON.stringify(JSON.parse(preview.dataset.fields).map((name) => data.getAll(name)));
}

// A preview and its ticks belong to one site.
function dropPreview() {
  keep.value = linesBeside(keep, preview.querySelectorAll("input")).join("\n");
  asked = undefined;
  preview.replaceChildren();
}

function showPatterns() {
  const entries = [...MEANINGS].filter(([field]) => linesOf(field).length);
  patterns.hidden = !entries.length;
  const parts = entries.flatMap(([field, meaning]) => [element("dt", meaning), element("dd", linesOf(field).join(", "))]);
  patterns.firstElementChild.replaceChildren(...parts);
}

export function renewPreview() {
  if (asked && asked.url !== url.value) dropPreview();
  preview.querySelector("[data-outdated]")?.toggleAttribute("hidden", asked.settings === settings());
  showTicks(keep, preview);
  showPatterns();
}

async function showPreview() {
  if (preview.querySelector("[data-pending]")) return;
  const own = { url: url.value, settings: settings() };
  let reply = await send(form, button, "/previews");
  if (!reply) return;
  asked = own;
  try {
    for (let isFirst = true; asked === own; isFirst = false) {
      preview.replaceChildren(...reply.page.body.children);
      renewPreview();
      if (isFirst) preview.scrollIntoView({ block: "nearest" });
      if (!preview.querySelector("[data-pending]")) return announce();
      await pause(300);
      reply = await request(reply.url);
    }
  } catch (error) {
    if (asked === own) preview.replaceChildren();
    toast(error.message);
  }
}

// The focus moves only if the user has not gone on to type elsewhere.
function announce() {
  const heading = preview.querySelector("h2");
  document.getElementById("preview-status").textContent = (heading ?? preview).textContent;
  if (document.activeElement === button) heading?.focus();
}

button.addEventListener("click", showPreview);
patterns.querySelector("button").addEventListener("click", () => {
  for (const field of MEANINGS.keys()) field.value = "";
  form.dispatchEvent(new Event("input", { bubbles: true }));
  button.focus();
});
watchBoxes(keep, preview);
