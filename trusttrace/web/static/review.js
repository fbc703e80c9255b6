// Decisions: a button or a key opens the dialog, and Enter records it.
import { request, showProblem, toast } from "./dom.js";

const dialog = document.getElementById("review");
const form = dialog.querySelector("form");

const WORDING = {
  confirm: { verb: "Confirm as spam", done: "Confirmed as spam", tone: "spam" },
  clear: { verb: "Clear as honest", done: "Cleared", tone: "honest" },
  verify: { verb: "Verify", done: "Verified", tone: "accent" },
  reverse: { verb: "Reverse the decision", done: "Decision reversed", tone: "accent" },
};

let pending;

function about({ subject, id }) {
  return { review: "", ring: `: ${id}` }[subject] ?? `: ${subject} ${id}`;
}

function open(button) {
  const { subject, id, membership } = button.closest("[data-subject]").dataset;
  const { decision } = button.dataset;
  pending = { subject, id: JSON.parse(id), decision, membership };
  const { verb, tone } = WORDING[decision];
  dialog.querySelector("h2").textContent = `${verb}${about(pending)}`;
  dialog.querySelector(".effect").textContent = button.title;
  Object.assign(form.elements.record, { textContent: verb, className: `solid ${tone}` });
  form.elements.note.value = "";
  form.elements.reviewer.value = localStorage.getItem("reviewer") ?? "";
  showProblem(dialog);
  dialog.showModal();
  form.elements[form.elements.reviewer.value ? "note" : "reviewer"].focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { note, reviewer, record } = form.elements;
  record.disabled = true;
  try {
    await request("/api/reviews", { ...pending, note: note.value, reviewer: reviewer.value });
    localStorage.setItem("reviewer", reviewer.value);
    sessionStorage.setItem("done", `${WORDING[pending.decision].done}${about(pending)}`);
    location.reload();
  } catch (error) {
    showProblem(dialog, error);
    record.disabled = false;
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-decision]");
  if (button) open(button);
});

if (sessionStorage.getItem("done")) toast(sessionStorage.getItem("done"));
sessionStorage.removeItem("done");
