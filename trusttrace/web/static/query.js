// The query page: parameters follow the text, and a result is a table or a graph.
import { element, pageOf, request, showProblem } from "./dom.js";
import { draw } from "./graph.js";

const MAX_TABLE_ROWS = 1000;
const form = document.getElementById("query");
const editor = form.elements.cypher;
const fields = document.getElementById("parameters");
const result = document.getElementById("result");
const saving = document.getElementById("save");
let answer;

const parameters = () =>
  Object.fromEntries([...fields.querySelectorAll("input")].filter((i) => i.value).map((i) => [i.dataset.name, i.value]));

editor.addEventListener("input", () => {
  const names = new Set([...editor.value.matchAll(/\$(\w+)/g)].map((match) => match[1]));
  for (const input of fields.querySelectorAll("input")) {
    if (!names.delete(input.dataset.name)) input.parentElement.remove();
  }
  for (const name of names) {
    const input = element("input");
    input.dataset.name = name;
    fields.append(element("label", { className: "field" }, name, input));
  }
});

function cell(value, column) {
  const role = column.match(/(?:^|_)(worker|requester|ring)(?:_ids)?$/)?.[1];
  const link = (id) => element("a", { href: pageOf(role, id), className: "name" }, String(id));
  if (value === null) return element("td", { className: "soft" }, "–");
  if (role && typeof value !== "object") return element("td", {}, link(value));
  if (role && Array.isArray(value)) return element("td", {}, ...value.flatMap((id) => [link(id), " "]));
  if (typeof value === "number") return element("td", { className: "number" }, String(Number.isInteger(value) ? value : +value.toPrecision(6)));
  if (typeof value === "object") return element("td", {}, element("code", {}, JSON.stringify(value, null, 1)));
  const isVerdict = ["spam", "grey", "distrusted", "honest", "unknown"].includes(value);
  return element("td", {}, element("span", { className: isVerdict ? `badge ${value}` : "" }, String(value)));
}

function fillTable({ columns, rows }) {
  const cells = rows.slice(0, MAX_TABLE_ROWS).map((row) => row.map((value, i) => cell(value, columns[i])));
  const align = (i) => (cells.some((row) => row[i].className === "number") ? "number" : "");
  const headings = columns.map((name, i) => element("th", { className: align(i) }, name));
  for (const row of cells) row.forEach((td, i) => align(i) && td.classList.add("number"));
  result.querySelector("thead").replaceChildren(element("tr", {}, ...headings));
  result.querySelector("tbody").replaceChildren(...cells.map((row) => element("tr", {}, ...row)));
}

function show(view) {
  for (const tab of result.querySelectorAll("[data-tab]")) tab.ariaPressed = tab.dataset.tab === view;
  for (const pane of result.querySelectorAll("[data-view]")) pane.hidden = pane.dataset.view !== view;
  if (view === "graph") draw(result.querySelector(".graph"), answer.graph);
}

function summary({ rows, cut, seconds, graph }) {
  const parts = [`${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"} in ${seconds.toFixed(2)} s`];
  if (cut) parts.push("more were cut: raise the row limit to see them");
  if (rows.length > MAX_TABLE_ROWS) parts.push(`the table shows the first ${MAX_TABLE_ROWS}, and the CSV has all`);
  if (graph.more) parts.push(`the graph shows the first ${graph.nodes.length} nodes`);
  return parts.join(" · ");
}

function asked() {
  const { timeout, limit } = form.elements;
  return { query: editor.value, parameters: parameters(), timeout: timeout.valueAsNumber, limit: limit.valueAsNumber };
}

async function run() {
  const isUnchanged = form.dataset.name && editor.value === editor.defaultValue;
  const link = new URLSearchParams(isUnchanged ? { name: form.dataset.name } : { cypher: editor.value });
  for (const [name, value] of Object.entries(parameters())) link.set(`param.${name}`, value);
  history.replaceState(null, "", `/query?${link}`);
  form.elements.run.disabled = true;
  showProblem(form);
  try {
    answer = await (await request("/api/query", asked())).json();
    result.hidden = false;
    result.querySelector(".summary").textContent = summary(answer);
    result.querySelector(".tabs").hidden = !answer.graph.nodes.length;
    fillTable(answer);
    show(answer.graph.edges.length ? "graph" : "table");
  } catch (error) {
    result.hidden = true;
    showProblem(form, error);
  }
  form.elements.run.disabled = false;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
for (const tab of result.querySelectorAll("[data-tab]")) tab.addEventListener("click", () => show(tab.dataset.tab));

document.getElementById("download").addEventListener("click", async () => {
  try {
    const file = await (await request("/api/query", { ...asked(), format: "csv" })).blob();
    element("a", { href: URL.createObjectURL(file), download: `${form.dataset.name || "query"}.csv` }).click();
  } catch (error) {
    showProblem(form, error);
  }
});

form.elements.save.addEventListener("click", () => saving.showModal());
saving.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { called, replace } = event.target.elements;
  try {
    await request("/api/queries", { name: called.value, cypher: editor.value, replace: replace.checked });
    location.assign(`/query?${new URLSearchParams({ name: called.value })}`);
  } catch (error) {
    showProblem(saving, error);
  }
});

document.querySelector(".library [aria-current]")?.scrollIntoView({ block: "nearest" });
if ("run" in form.dataset) run();
