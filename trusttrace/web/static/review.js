// Decisions: a button or a key opens the dialog, and Enter records it.
// Each names the state that the page showed, and the server refuses it if that has changed since.
import { request, showProblem, toast } from "./dom.js";

const dialog = document.getElementById("review");
const form = dialog.querySelector("form");
const { note, reviewer, record, cancel, reload } = form.elements;

const WORDING = {
  confirm: { verb: "Confirm as spam", done: "Confirmed as spam", tone: "spam" },
  clear: { verb: "Clear as honest", done: "Cleared", tone: "honest" },
  verify: { verb: "Verify", done: "Verified", tone: "accent" },
  reverse: { verb: "Reverse the decision", done: "Decision reversed", tone: "accent" },
};
const STALE = 409;

let pending;
let isSaving = false;

const recall = (key) => JSON.parse(sessionStorage.getItem(key));
const keep = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));

function about({ subject, id }) {
  return { review: "", ring: `: ${id}` }[subject] ?? `: ${subject} ${id}`;
}

function ask(asked, effect) {
  if (isSaving) return dialog.showModal(); // one decision at a time: this shows the one under way
  pending = asked;
  const { verb, tone } = WORDING[asked.decision];
  dialog.querySelector("h2").textContent = `${verb}${about(asked)}`;
  dialog.querySelector(".effect").textContent = effect;
  Object.assign(record, { textContent: verb, className: `solid ${tone}`, hidden: false, disabled: false });
  reload.hidden = true;
  const draft = recall("draft");
  note.value = draft?.about === about(asked) ? draft.note : "";
  reviewer.value = localStorage.getItem("reviewer") ?? "";
  showProblem(dialog);
  dialog.showModal();
  (reviewer.value ? note : reviewer).focus();
}

export function open(button) {
  ask({ ...JSON.parse(button.closest("[data-subject]").dataset.subject), decision: button.dataset.decision }, button.title);
}

// A decided row leaves the queue, so the last decision in this tab is remembered.
export function reverseOwnLast() {
  const last = recall("last");
  if (last) ask({ ...last, decision: "reverse" }, "Your last decision is taken back.");
  return Boolean(last);
}

function setSaving(value) {
  isSaving = record.disabled = cancel.disabled = value;
  record.textContent = value ? "Saving…" : WORDING[pending.decision].verb;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { decision, ...subject } = pending;
  localStorage.setItem("reviewer", reviewer.value);
  setSaving(true);
  try {
    const answer = await (await request("/api/reviews", { ...pending, note: note.value, reviewer: reviewer.value })).json();
    const seen = subject.seen && decision !== "reverse" && { verdict: answer.verdict, reviews: subject.seen.reviews + 1 };
    keep("last", seen ? { ...subject, seen } : null);
    keep("draft", null);
    keep("done", `${WORDING[decision].done}${about(subject)}`);
    location.reload();
  } catch (error) {
    setSaving(false);
    keep("draft", { about: about(subject), note: note.value });
    dialog.showModal(); // a browser closes it at a second Esc, whatever we say
    showProblem(dialog, error);
    if (error.status === STALE) {
      record.hidden = record.disabled = true;
      reload.hidden = false;
      reload.focus();
    }
  }
});

// A request that was sent can't be called back, so Esc must not seem to do that.
dialog.addEventListener("cancel", (event) => isSaving && event.preventDefault());
reload.addEventListener("click", () => location.reload());

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-decision]");
  if (button) open(button);
});

if (recall("done")) toast(recall("done"));
keep("done", null);
