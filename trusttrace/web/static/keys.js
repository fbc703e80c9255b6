// Keyboard control. The list that users see is in frame.html.
import { toast } from "./dom.js";
import { open, reverseOwnLast } from "./review.js";

const rows = [...document.querySelectorAll("tr[data-subject]")];
const pageSubject = document.getElementById("subject");
const DECISIONS = { c: "confirm", x: "clear", v: "verify", u: "reverse" };

const selected = () => rows.find((row) => row.classList.contains("selected"));
const accountOf = (row) => row.querySelector("a").getAttribute("href");

// The selected row is the one with the focus, however it got there: by j and k, by Tab or by a click.
function mark(row) {
  for (const other of rows) other.classList.toggle("selected", other === row);
  // A decision reloads the page. The reviewer carries on from this row, or else the next that is still there.
  history.replaceState({ accounts: row ? rows.slice(rows.indexOf(row)).map(accountOf) : [] }, "");
}

document.addEventListener("focusin", ({ target }) => {
  if (rows.length && !target.closest("dialog")) mark(target.closest("tr[data-subject]"));
});

const focus = (row) => row?.querySelector("a").focus();
const move = (step) => focus(rows[Math.max(rows.indexOf(selected()) + step, 0)]);

function decide(decision) {
  const button = (selected() ?? pageSubject)?.querySelector(`[data-decision=${decision}]`);
  if (button) open(button);
  else if (decision === "reverse" && (pageSubject || !reverseOwnLast())) toast("There is no decision to reverse.");
}

const ACTIONS = {
  j: () => move(1),
  k: () => move(-1),
  n: () => document.querySelector("a[rel=next]")?.click(),
  Escape: () => (document.activeElement.blur(), mark()),
  "/": () => document.getElementById("search").focus(),
  "?": () => document.getElementById("keys").showModal(),
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select")?.checkVisibility() || document.querySelector("dialog[open]");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in DECISIONS) decide(DECISIONS[event.key]);
  else if (event.key in ACTIONS) ACTIONS[event.key]();
  else return;
  event.preventDefault();
});

const remembered = history.state?.accounts ?? [];
if (remembered.length) {
  const present = new Map(rows.map((row) => [accountOf(row), row]));
  focus(present.get(remembered.find((account) => present.has(account))) ?? rows.at(-1));
}
