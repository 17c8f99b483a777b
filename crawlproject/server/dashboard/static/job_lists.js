// Deleting a job leads back to the list that it was opened from, on the same page and with the same filters.

const keyOf = (address) => `list of ${new URL(address).pathname.split("/")[2]}`;

document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-job-list] a");
  if (link) sessionStorage.setItem(keyOf(link.href), location.pathname + location.search);
});
document.addEventListener("formdata", ({ target, formData }) => {
  if (/\/jobs\/\w+\/delete$/.test(target.action)) formData.set("list", sessionStorage.getItem(keyOf(target.action)) ?? "");
});
