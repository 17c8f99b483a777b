// Sign in again over the page, so that a form which was refused keeps all that it holds.

import { element, request } from "./requests.js";

// Tells whether the user did sign in.
export async function signInAgain() {
  const form = (await request("/sign-in")).page.querySelector('form[action="/sign-in"]');
  if (!form) return true;
  const dialog = element("dialog", "", { className: "sign-in", ariaLabel: "Sign in" });
  const notice = element("p", "You were signed out. Sign in to go on; nothing that you typed is lost.", { className: "notice", role: "alert" });
  const cancel = element("button", "Cancel", { type: "button", onclick: () => dialog.close() });
  form.querySelector("h1").after(notice);
  form.querySelector("button").after(cancel);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await request("/sign-in", form);
      dialog.close("signed in");
    } catch (error) {
      Object.assign(notice, { textContent: error.message, className: "notice is-failed" });
    }
  });
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  return Boolean(dialog.returnValue);
}
