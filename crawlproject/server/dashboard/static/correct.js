// A click in the stored page fills in the right value. The frame may run no script, so this one listens from outside.

const form = document.getElementById("correction");
const frame = document.getElementById("stored");
const choices = document.getElementById("choices");
const { value: input, box: boxInput } = form.elements;
const isList = input.localName === "textarea";
const wantsAddress = "wantsAddress" in form.dataset;

// What the element may stand for, the likeliest first, each with the element that has it.
function valuesOf(element) {
  const text = element.innerText.trim();
  const shown = [isList ? text.replace(/\s*\n\s*/g, "\n") : text.replace(/\s+/g, " "), element];
  const near = [element, element.parentElement, element.parentElement?.parentElement].filter(Boolean);
  const [words, addresses] = ["words", "address"].map((name) => near.map((each) => [each.dataset[name], each]));
  // A title that the page has cut short is often whole in an attribute.
  const texts = /(\.\.\.|…)$/.test(text) ? [...words, shown] : [shown, ...words];
  const found = wantsAddress ? [...addresses, ...texts] : [...texts, ...addresses];
  return found.filter(([value], index) => value && found.findIndex(([other]) => other === value) === index);
}

function choose([value, element], isAdded) {
  input.value = isAdded ? `${input.value.trim()}\n${value}` : value;
  if (!isAdded) boxInput.value = element.dataset.box;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function pick({ target }) {
  const element = target.closest("[data-box]");
  const values = element ? valuesOf(element) : [];
  if (!values.length) return;
  const isAdded = isList && Boolean(input.value.trim());
  if (!isAdded) for (const each of frame.contentDocument.querySelectorAll(".chosen")) each.classList.remove("chosen");
  element.classList.add("chosen");
  choose(values[0], isAdded);
  const selected = frame.contentWindow.getSelection().toString().trim();
  if (selected && !isAdded) input.value = selected;
  const buttons = values.map((each) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "small", textContent: each[0] });
    button.addEventListener("click", () => choose(each, false));
    return button;
  });
  choices.replaceChildren(choices.firstElementChild, ...buttons);
  choices.hidden = values.length < 2 || isAdded;
  // On a phone the form is above the page. A list takes several clicks, so there the page stays in view.
  if (!isList) form.scrollIntoView({ block: "nearest" });
}

// Menus come first in a page without its styles, so start at the record or at the heading.
function scrollToContent(page) {
  const { near } = form.dataset;
  const isNear = (each) => !each.children.length && [each.textContent.trim(), each.dataset.words].includes(near);
  const start = (near && [...page.querySelectorAll("[data-box]")].find(isNear)) || page.querySelector("h1");
  if (start) frame.contentWindow.scrollBy(0, start.getBoundingClientRect().top - 100);
}

function listen() {
  const page = frame.contentDocument;
  if (page.URL === "about:blank" || page.readyState !== "complete" || frame.dataset.ready) return;
  page.addEventListener("click", pick);
  scrollToContent(page);
  frame.dataset.ready = "true";
}

frame.addEventListener("load", listen);
listen();
