// Keyboard control. The list that users see is in frame.html.

const rows = [...document.querySelectorAll("tr[data-subject]")];
const DECISIONS = { c: "confirm", x: "clear", v: "verify", u: "reverse" };

function select(index) {
  if (!rows.length) return;
  const row = rows[Math.min(Math.max(index, 0), rows.length - 1)];
  for (const other of rows) other.classList.toggle("selected", other === row);
  row.querySelector("a").focus();
  // A decision reloads the page, and the reviewer carries on from the same place.
  history.replaceState({ row: rows.indexOf(row) }, "");
}

const selected = () => rows.findIndex((row) => row.classList.contains("selected"));

const ACTIONS = {
  j: () => select(selected() + 1),
  k: () => select(selected() - 1),
  n: () => document.querySelector("a[rel=next]")?.click(),
  "/": () => document.getElementById("search").focus(),
  "?": () => document.getElementById("keys").showModal(),
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select") || document.querySelector("dialog[open]");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in DECISIONS) {
    const subject = rows.length ? rows[selected()] : document;
    subject?.querySelector(`[data-decision=${DECISIONS[event.key]}]`)?.click();
  } else if (event.key in ACTIONS) {
    ACTIONS[event.key]();
  } else {
    return;
  }
  event.preventDefault();
});

if (history.state?.row !== undefined) select(history.state.row);
