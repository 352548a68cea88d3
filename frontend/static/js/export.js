// A workbook is made whole before its first byte is sent, so the browser would show no download.

const preparing = document.querySelector("#preparing");

document.querySelector("#workbook").addEventListener("click", async (event) => {
  event.preventDefault();
  if (!preparing.hidden) return;
  const { href } = event.currentTarget;
  preparing.hidden = false;
  try {
    const answer = await fetch(href);
    const [, name] = answer.headers.get("Content-Disposition").match(/filename="(.+)"/);
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(await answer.blob()), download: name }).click();
  } catch {
    location.assign(href); // Which shows what went wrong, or asks them to sign in again.
  } finally {
    preparing.hidden = true;
  }
});
