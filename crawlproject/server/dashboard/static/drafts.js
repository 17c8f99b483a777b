// What is typed into a data-draft form comes back after Back, a reload or signing in. Secrets are never kept.

const form = document.querySelector("form[data-draft]");
const LATEST = `latest draft of ${location.href}`;
const wasSigningIn = sessionStorage.getItem("signing in");
sessionStorage.removeItem("signing in");

const fields = () => [...form.elements].filter((field) => field.name && field.type !== "hidden");
const isBox = (field) => field.type === "checkbox";
const isSecret = (field) => "secret" in field.dataset;
const keyOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.name);

function save(name) {
  const values = fields().filter((field) => !isSecret(field)).map((field) => [keyOf(field), isBox(field) ? field.checked : field.value]);
  const hadSecrets = fields().some((field) => isSecret(field) && field.value);
  sessionStorage.setItem(name, JSON.stringify({ values: Object.fromEntries(values), hadSecrets }));
}

function restore({ values, hadSecrets }) {
  for (const field of fields().filter((each) => keyOf(each) in values)) field[isBox(field) ? "checked" : "value"] = values[keyOf(field)];
  if (hadSecrets) form.querySelector("[data-lost-secrets]").hidden = false;
}

// Each entry of the history has a draft of its own, so that "New crawl" always gives an empty form.
function draftName() {
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  return (isReturn && history.state?.draft) || (wasSigningIn && sessionStorage.getItem(LATEST)) || `draft ${Math.random()}`;
}

if (form) {
  const name = draftName();
  history.replaceState({ draft: name }, "");
  sessionStorage.setItem(LATEST, name);
  if (sessionStorage.getItem(name)) restore(JSON.parse(sessionStorage.getItem(name)));
  // On the document, it comes after the form's own listeners, which may change other fields.
  document.addEventListener("input", () => save(name));
}
if (location.pathname === "/sign-in") sessionStorage.setItem("signing in", "yes");
document.querySelector('form[action="/sign-out"]')?.addEventListener("submit", () => sessionStorage.clear());
