// A form that takes long to send shows its progress bar, and can't be sent twice.

for (const form of document.querySelectorAll("form[data-busy]")) {
  const setBusy = (busy) => {
    form.querySelector("progress").hidden = !busy;
    form.querySelector("button").disabled = busy;
  };
  form.addEventListener("submit", () => setBusy(true));
  window.addEventListener("pageshow", () => setBusy(false));
}
