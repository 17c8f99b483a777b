// A question such as "Delete this job?" is fetched anew when it opens. An ended job's page is no longer polled,
// but its webhook events go on being delivered.

import { request, toast } from "./requests.js";

async function renewQuestion({ target, newState }) {
  if (newState !== "open" || !target.matches(".confirm")) return;
  const reply = await request(location.href).catch((error) => toast(error.message));
  const question = reply?.page.getElementById(target.id)?.querySelector("p");
  if (question) target.querySelector("p").replaceWith(question);
}

document.addEventListener("toggle", renewQuestion, true);
