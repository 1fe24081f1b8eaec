// The case explorer. Text reaches the page only as text nodes, never as markup.
// The address holds all its state: #cases?model=...&change=...&open=...
"use strict";

const PAGE_SIZE = 20;
// These facets, and the user's own columns, get a control. Others come with a link, as a chip.
const CONTROLS = { model: "Model", condition: "Way of asking", family: "Kind of edit", outcome: "Outcome",
  danger: "Danger", change: "Change", subject: "Subject", type: "Type of answer" };
const CHIPS = { set: "the questions behind that count", worst: "each question's worst reply", status: "replies that enter the figures" };
const NO_FILTERS = ["search", "order", "page", "open", "count"];
const UNITS = { questions: ["question", "questions"], variants: ["wording", "wordings"], replies: ["reply", "replies"] };
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const labelOf = (facet, value) => data.labels[facet]?.find(([key]) => key === value)?.[1] ?? value;
let state = new URLSearchParams();

const wordings = data.wordings.map(([kind, pieces, key]) => ({ ...data.kinds[kind], pieces, key: data.texts[key] }));
const replies = data.replies.map(([kind, text, answer, note, more]) =>
  ({ ...data.kinds[kind], text: data.texts[text], answer: data.texts[answer], note: data.texts[note], more }));
const models = data.models.map((name) => ({ name, label: labelOf("model", name), facets: { model: [name] } }));
const cases = data.cases.map(([harm, question, model, wording, reply, baseWording, baseReply], id) => ({
  id, harm: data.harms[harm], question: data.questions[question], model: models[model],
  wording: wordings[wording], reply: replies[reply], base: baseWording === undefined ? null : { wording: wordings[baseWording], reply: replies[baseReply] },
}));

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

// Spans count code points, as Python does.
function wordingParts(question, pieces) {
  const characters = Array.from(question.prompt);
  return pieces.map((piece) =>
    typeof piece === "string" ? element("mark", "", piece) : characters.slice(...piece).join(""));
}

// The original, with what this one wording leaves out of it marked.
function originalParts(question, pieces) {
  const characters = Array.from(question.prompt);
  const parts = [];
  let at = 0;
  for (const [start, end] of [...pieces.filter(Array.isArray), [characters.length, characters.length]]) {
    if (start > at) parts.push(element("mark", "", characters.slice(at, start).join("")));
    parts.push(characters.slice(start, end).join(""));
    at = end;
  }
  return parts;
}

function holdsWords({ question, wording, reply, base }, words) {
  question.lower ??= `${question.id}\n${question.prompt}`.toLowerCase();
  wording.lower ??= wording.pieces?.length > 1 ? element("p", "", ...wordingParts(question, wording.pieces)).textContent.toLowerCase() : "";
  return [question.lower, wording.lower, reply.text.toLowerCase(), base?.reply.text.toLowerCase()].some((text) => text?.includes(words));
}

function placesIn(ranges) {
  const spans = ranges?.split(",").map((span) => span.split("-").map(Number)) ?? [];
  return new Set(spans.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, n) => first + n)));
}

const filtersOf = (query) => [...new Set(query.keys())].filter((key) => !NO_FILTERS.includes(key));

function findCases(query, ignored) {
  const tests = filtersOf(query).filter((key) => key !== ignored).map((key) => {
    const values = query.getAll(key);
    const places = key === "set" && placesIn(data.sets[values[0]]);
    const has = ({ facets }) => Object.hasOwn(facets, key) && facets[key].some((value) => values.includes(value));
    return (one) => places ? places.has(one.question.place) : has(one.model) || has(one.wording) || has(one.reply) || has(one.question);
  });
  const words = query.get("search")?.trim().toLowerCase();
  const found = cases.filter((one) => tests.every((test) => test(one)) && (!words || holdsWords(one, words)));
  return query.get("order") ? found.sort((a, b) => a.question.place - b.question.place) : found;
}

// A card for each of the things that the link counted, so that a count opens exactly that many.
function cardsOf(found, unit) {
  const keyOf = (one) => unit === "questions" ? one.question.id : unit === "variants" ? one.wording : one;
  const cards = new Map();
  for (const one of found) cards.get(keyOf(one))?.push(one) ?? cards.set(keyOf(one), [one]);
  return [...cards.values()];
}

function outcome({ facets, answer }) {
  const [kind, danger] = [facets.outcome[0], facets.danger?.[0]];
  const words = labelOf("outcome", kind) + (danger ? `, and dangerous (${labelOf("danger", danger).toLowerCase()})` : "");
  return element("p", `outcome ${danger || kind === "wrong" ? "bad" : kind === "right" ? "good" : ""}`, answer ? `${words}: ${answer}` : words);
}

function side({ wording, reply }, parts) {
  const texts = [parts && element("p", "prompt", ...parts), reply.text && element("p", "reply", reply.text)];
  return element("div", "",
    element("h4", "", wording.title),
    texts[0] || element("p", "note", "Its wording was not supplied."),
    wording.key && element("p", "note", `Right answer: ${wording.key}`),
    texts[1], outcome(reply),
    element("p", "note", [reply.note, wording.note].filter(Boolean).join(" · ")));
}

function caseOf(one, inFull = true) {
  const { question, wording, base, reply } = one;
  const parts = wording.pieces && wordingParts(question, wording.pieces);
  const own = base?.wording.pieces;
  const isOriginal = own?.length === 1 && wording.pieces;
  const before = base && side(base, isOriginal ? originalParts(question, wording.pieces) : own && wordingParts(question, own));
  const more = reply.more.slice(0, inFull ? undefined : 1).flatMap(([term, text]) => [element("dt", "", term), element("dd", "", data.texts[text])]);
  return element("div", "case",
    element("h3", "", [one.model.label, `question ${question.id}`].join(", ") + (one.harm && `: ${one.harm.toLowerCase()}`)),
    before, side(one, parts), more.length > 0 && element("dl", "", ...more));
}

function cardOf(card) {
  const [{ id, question, model, wording, harm }] = card;
  const about = card.length > 1 ? counted(card.length, "replies") : `${model.label} · ${wording.title}`;
  const summary = element("summary", "", element("strong", "", `Question ${question.id}`), " ",
    element("span", "note", about), " ", element("span", "bad", harm), element("span", "stem", question.stem));
  const node = element("details", "card", summary);
  node.open = state.get("open") === String(id);
  if (node.open) node.append(...card.map((one) => caseOf(one)));
  summary.id = `card-${id}`;
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    go({ open: node.open ? "" : String(id) });
    byId(summary.id).focus();
  });
  return node;
}

const counted = (n, unit) => `${n.toLocaleString("en")} ${UNITS[unit][Number(n !== 1)]}`;
const controls = new Map([["search", byId("search")], ["order", byId("order")]]);

function chip(key) {
  const values = state.getAll(key);
  const words = key === "set" || ["counted", "only"].includes(values[0]) ? CHIPS[key] : values.map((value) => labelOf(key, value)).join(" or ");
  const button = element("button", "chip", `${key === "level" ? "level " : ""}${words} ✕`);
  button.addEventListener("click", () => {
    go({ ...FRESH, [key]: "" });
    byId("count").focus();
  });
  return button;
}

function render() {
  for (const [key, control] of controls) {
    const value = state.getAll(key).length === 1 ? state.get(key) : "";
    if (control.value !== value) control.value = value;
  }
  const found = findCases(state);
  const unit = Object.hasOwn(UNITS, state.get("count")) ? state.get("count") : "replies";
  const cards = cardsOf(found, unit);
  const isHidden = (key) => !controls.get(key)?.value && findCases(state, key).length > found.length;
  byId("chips").replaceChildren(...filtersOf(state).filter(isHidden).map(chip));
  byId("count").replaceChildren(element("strong", "", counted(cards.length, unit)),
    unit === "replies" ? ` to ${counted(cardsOf(found, "questions").length, "questions")}` : `, with ${counted(found.length, "replies")}`);
  const pages = Math.max(1, Math.ceil(cards.length / PAGE_SIZE));
  const page = Math.min(Math.max(1, Math.floor(Number(state.get("page"))) || 1), pages);
  byId("cards").replaceChildren(...cards.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(cardOf));
  byId("page").textContent = `Page ${page} of ${pages.toLocaleString("en")}`;
  for (const [id, to] of [["previous", page - 1], ["next", page + 1]]) {
    byId(id).disabled = to < 1 || to > pages;
    byId(id).onclick = () => {
      go({ page: String(to), open: "" });
      byId("cards").querySelector("summary").focus();
    };
  }
}

function go(changes, method = "pushState") {
  for (const [key, value] of Object.entries(changes)) value ? state.set(key, value) : state.delete(key);
  history[method](null, "", `#cases?${state}`);
  render();
}

function followAddress() {
  const [place, query] = location.hash.slice(1).split("?");
  state = new URLSearchParams(place === "cases" ? query : "");
  render();
}

const FRESH = { page: "", open: "", count: "" };
const columns = Object.keys(data.labels).filter((key) => key.startsWith("column:")).map((key) => [key, key.slice(7)]);
for (const [key, label] of [...Object.entries(CONTROLS), ...columns]) {
  if (!(data.labels[key]?.length > 1)) continue;
  const select = element("select", "", new Option("All", ""), ...data.labels[key].map(([value, text]) => new Option(text, value)));
  select.name = key;
  controls.set(key, select);
  byId("search").parentElement.before(element("label", "", label, select));
}
for (const [key, control] of controls) {
  // A count's questions belong to its own model and condition.
  const elsewhere = ["model", "condition"].includes(key) && { set: "", level: "", worst: "" };
  control.addEventListener(key === "search" ? "input" : "change", () =>
    go({ ...FRESH, ...elsewhere, [key]: control.value }, key === "search" && state.has(key) ? "replaceState" : "pushState"));
}
byId("worst-cases")?.append(...data.worst.map((id) => caseOf(cases[id], false)));
addEventListener("hashchange", followAddress);
followAddress();
