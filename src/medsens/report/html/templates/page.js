
// Opens what a link points to, unfolds the short parts for printing, and copies tables.

function reveal() {
  const target = byId(location.hash.slice(1).split("?")[0]);
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  // The keyboard goes where the eye does.
  const next = target?.querySelector(".card[open] summary") ?? target?.querySelector("#count") ?? target?.querySelector("summary");
  next?.focus({ preventScroll: true });
  (target?.querySelector(".card[open]") ?? target)?.scrollIntoView();
}
addEventListener("hashchange", reveal);
reveal();

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll(".printed:not([open])")];
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
});

// With its title and notes: as markup for a word processor, and tab-separated for anything else.
function copy(button) {
  const plain = button.previousElementSibling.cloneNode(true);
  for (const link of plain.querySelectorAll("a")) link.replaceWith(link.textContent);
  for (const cell of plain.querySelectorAll("th, td")) cell.textContent = cell.textContent.replace(/^(?=\s*([=+@]|-\D))/, "'");
  const lines = [...plain.querySelectorAll("caption, tr, p")].map((part) =>
    [...(part.cells ?? [part])].map((cell) => cell.textContent.replace(/\s+/g, " ")).join("\t"));
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/html", [...plain.querySelectorAll("table, p")].map((part) => part.outerHTML).join(""));
    event.clipboardData.setData("text/plain", lines.join("\n"));
    event.preventDefault();
    button.textContent = "Copied";
  }, { once: true });
  document.execCommand("copy");
}
for (const button of document.querySelectorAll("button.copy")) button.addEventListener("click", () => copy(button));
