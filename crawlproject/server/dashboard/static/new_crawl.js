import "./drafts.js";
import { blame } from "./forms.js";
import { renewPreview } from "./preview.js";
import { debounced, element, request } from "./requests.js";
import { showChosen } from "./switches.js";

const form = document.getElementById("crawl");
const snippets = document.getElementById("snippets");

const renewSnippets = debounced(async (isOvertaken) => {
  let parts;
  try {
    parts = (await request("/snippets", form)).page.body.children;
  } catch (error) {
    const { field, sentence } = blame(form, error.message);
    const label = field?.closest(".field").querySelector("label, legend").textContent;
    parts = [element("p", label ? `Check “${label}” to see the code. ${sentence}` : sentence, { className: "inset quiet" })];
  }
  if (isOvertaken()) return;
  snippets.replaceChildren(...parts);
  showChosen(snippets.closest("[data-switches]"));
});

function renew() {
  renewPreview();
  const count = [...form.querySelectorAll(".group :is(textarea, input:not([type]))")].filter((field) => field.value.trim()).length;
  document.getElementById("options-set").textContent = count ? `· ${count} filled in` : "";
  document.getElementById("submit").textContent = form.elements.repeats.checked ? "Save schedule" : "Start crawl";
  renewSnippets();
}

// Records and chunks would each repeat their page's Markdown, so it is not theirs by default.
form.elements.rows.addEventListener("input", ({ target }) => {
  form.querySelector('[name="formats"][value="markdown"]').checked = target.value === "pages";
});
form.elements.repeats.addEventListener("change", () => document.getElementById("schedule").scrollIntoView({ block: "nearest" }));
form.addEventListener("input", renew);
form.elements.time_zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
renew();
