// Ask the server for HTML. It is parsed into a document of its own, where nothing runs or loads.

export class Refusal extends Error {}

export async function request(url, form) {
  try {
    return await requestOnce(url, form);
  } catch (error) {
    if (error.status !== 403 || !form?.elements.csrf_token) throw error;
  }
  // The user has signed in again since this page was made, so its forms have the old session's token.
  const token = (await requestOnce("/")).page.querySelector('[name="csrf_token"]').value;
  for (const field of [form.elements.csrf_token, ...document.getElementsByName("csrf_token")]) field.value = token;
  return requestOnce(url, form);
}

async function requestOnce(url, form) {
  const options = form ? { method: "POST", body: new URLSearchParams(new FormData(form)) } : {};
  let reply, page;
  try {
    reply = await fetch(url, { ...options, headers: { "X-Requested-With": "fetch" } });
    page = new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch {
    throw new Error("The server does not answer. Check that it is running.");
  }
  if (reply.ok) return { page, url: reply.url };
  const message = page.getElementById("failure")?.textContent;
  if (message && reply.status < 500) throw Object.assign(new Refusal(message), { status: reply.status });
  throw new Error(message ?? `The server answered with status ${reply.status}. Its log says why.`);
}

export const element = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent }, more);

let toastTimer;

export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 8000);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Runs `work` once calls have stopped for a moment. Its argument tells whether a later call has overtaken it.
export function debounced(work) {
  let latest = 0;
  return async () => {
    const call = ++latest;
    await pause(200);
    if (call === latest) await work(() => call !== latest);
  };
}
