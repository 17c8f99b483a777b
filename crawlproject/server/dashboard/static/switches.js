// A data-switches element shows the one data-case that its radio buttons choose, and can copy it.

import { toast } from "./requests.js";

export function showChosen(box) {
  const chosen = box.querySelector("[data-switch] :checked").value;
  for (const part of box.querySelectorAll("[data-case]")) part.hidden = part.dataset.case !== chosen;
}

// For each button that says "Copied": its own label, and the timer that brings it back.
const confirming = new Map();

async function copy(box, button) {
  const source = box.querySelector("[data-original]") ?? box.querySelector("[data-case]:not([hidden]) pre");
  if (!source) return toast("There is nothing to copy.");
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    return toast("This browser allows copying only on https or localhost. Select the text and copy it instead.");
  }
  endConfirming(button);
  confirming.set(button, { label: button.textContent, timer: setTimeout(() => endConfirming(button), 1500) });
  button.textContent = "Copied";
}

function endConfirming(button) {
  if (!confirming.has(button)) return;
  clearTimeout(confirming.get(button).timer);
  button.textContent = confirming.get(button).label;
  confirming.delete(button);
}

for (const box of document.querySelectorAll("[data-switches]")) {
  const button = box.querySelector("[data-copy]");
  button.addEventListener("click", () => copy(box, button));
  box.addEventListener("change", () => {
    endConfirming(button);
    showChosen(box);
  });
  showChosen(box);
}
