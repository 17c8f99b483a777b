// Renew the elements marked data-live: each second while the body has data-poll, and as a search is typed.

import { followMore } from "./more.js";
import { Refusal, debounced, pause, request, toast } from "./requests.js";

const FOCUSABLE = "a, button, input, summary, [tabindex]";
// What the server last sent for each, which opening a folder does not change.
const sent = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.innerHTML]));

function renew(fresh) {
  const region = document.getElementById(fresh.id);
  if (!region || sent.get(fresh.id) === fresh.innerHTML) return;
  const focused = region.contains(document.activeElement) && document.activeElement;
  const place = [...region.querySelectorAll(FOCUSABLE)].indexOf(focused);
  const scrolled = region.querySelector(".scrolls")?.scrollLeft;
  sent.set(fresh.id, fresh.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  region.querySelector(".scrolls")?.scrollTo(scrolled, 0);
  if (focused) {
    const candidates = [...region.querySelectorAll(FOCUSABLE)];
    const same = candidates.find((candidate) => focused.href && candidate.href === focused.href);
    (same ?? candidates[place])?.focus({ preventScroll: true });
  }
  followMore();
}

function renewFrom(page) {
  page.querySelectorAll("[data-live]").forEach(renew);
  Object.assign(document.body.dataset, page.body.dataset);
}

// Replacing an element under a click or a selection would undo it.
function isInUse() {
  const { isCollapsed, anchorNode } = getSelection();
  const isSelected = !isCollapsed && anchorNode.parentElement?.closest("[data-live]");
  return isSelected || document.querySelector("[data-live]:active, :popover-open");
}

async function pollOnce() {
  const { body } = document;
  const address = location.href;
  let { page } = await request(body.dataset.poll);
  // The answer may have only the top of the page. All of it is renewed when the work ends.
  const { poll, idle } = page.body.dataset;
  if (!poll || idle !== body.dataset.idle) ({ page } = await request(address));
  if (isInUse() || address !== location.href) return;
  renewFrom(page);
}

async function poll() {
  while (document.body.dataset.poll) {
    await pause(document.body.dataset.idle ? 3000 : 1000);
    if (document.hidden || !document.body.dataset.poll) continue;
    try {
      await pollOnce();
    } catch (error) {
      toast(error.message);
      if (error instanceof Refusal) return;
    }
  }
}

for (const form of document.querySelectorAll("form[data-instant]")) {
  const search = debounced(async (isOvertaken) => {
    const address = `${form.action}?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`;
    try {
      const { page } = await request(address);
      if (isOvertaken()) return;
      history.replaceState(null, "", address);
      renewFrom(page);
    } catch (error) {
      toast(error.message);
    }
  });
  form.addEventListener("input", search);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  // Words may have been typed before this script loaded.
  const isChanged = (field) => (field.matches("option") ? field.selected && field.value && !field.defaultSelected : field.value !== field.defaultValue);
  if ([...form.querySelectorAll("input, select option")].some(isChanged)) search();
}

poll();
