// What every page can do by attribute: confirm, copy, print, shortcut keys, and report lost requests.

const dialog = document.querySelector("#confirm");
const toast = document.querySelector("#connection");
let confirmed = null;

// Captured, so that the question comes before htmx sees the event.
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (!question || confirmed === form) return;
  event.preventDefault();
  event.stopPropagation();
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("[value=yes]").textContent = submitter?.textContent.trim() || "Go ahead";
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    confirmed = form;
    form.requestSubmit(submitter);
    confirmed = null;
  };
  dialog.showModal();
}, true);

document.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-print]")) window.print();
  const copier = target.closest("[data-copy]");
  if (copier) {
    await navigator.clipboard.writeText(document.querySelector(copier.dataset.copy).textContent.trim());
    copier.textContent = "Copied";
  }
});

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=range], [type=file])";
const PRESSED_BY_SPACE = "button, summary, input:not([type=radio])";

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || dialog.open) return;
  const key = event.key === " " ? "space" : event.key.toLowerCase();
  if (event.target.matches(TYPING)) {
    if (key === "escape") event.target.blur();
    return;
  }
  if (key === "space" && event.target.matches(PRESSED_BY_SPACE)) return;
  const controls = document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`);
  const control = [...controls].find((candidate) => candidate.checkVisibility());
  if (!control) return;
  event.preventDefault();
  if (control.matches(TYPING)) control.focus();
  else control.click();
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => { toast.hidden = false; });
}
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) toast.hidden = true;
});

htmx.onLoad((content) => {
  content.querySelector("[aria-invalid=true]")?.focus();
  // On a phone a list has no row of headings, so each cell shows its own, unless a badge says it all.
  for (const table of content.querySelectorAll(".records table")) {
    const headings = [...table.tHead.rows[0].cells].map((cell) => !cell.querySelector(".visually-hidden") && cell.textContent);
    for (const cell of table.querySelectorAll("td")) {
      const heading = headings[cell.cellIndex];
      if (heading && cell.textContent.trim() && cell.colSpan === 1 && !cell.querySelector(".badge:not(.synthetic)")) cell.dataset.label = heading;
    }
  }
  // A table wider than the screen has to take the focus, or the keyboard can't scroll it.
  for (const table of content.querySelectorAll(".table")) {
    if (table.scrollWidth > table.clientWidth) table.tabIndex = 0;
  }
});
