// Small helpers for the page and the server. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Such as `make("span.noun", "Deal ")`: an element that needs no more than its classes. */
export function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = element(tag, {}, ...children);
  made.classList.add(...classes);
  return made;
}

export function tableRow(tag, heading, cells) {
  const made = cells.map((cell) => element(tag, {}, cell));
  return make("tr", make("th", heading), ...made);
}

/** A table with a column for each of the names, which stand on end if there are many. */
export function headedTable(names, rows) {
  const headings = names.map((name) => element("span", { title: name }, name));
  const className = names.length > 3 ? "crowded" : "";
  return element("table", { className }, tableRow("th", "", headings), ...rows);
}

/** List the options, with `wanted` chosen if it is one of their values. */
export function fillOptions(select, labels, values = labels, wanted = undefined) {
  select.replaceChildren(...labels.map((label, place) => new Option(label, values[place])));
  select.selectedIndex = Math.max(values.map(String).indexOf(String(wanted)), 0);
  return select;
}

/** List the agents on offer, or those under another `key` of the offer. */
export function offerAgents(select, offer, wanted, key = "agents") {
  const names = offer[key];
  const labels = names.map((name) => offer.labels[offer.agents.indexOf(name)]);
  return fillOptions(select, labels, names, names.includes(wanted) ? wanted : offer.default);
}

/** As `offerAgents`, with how hard each built-in one is. */
export function offerOpponents(select, offer, wanted) {
  const labels = offer.labels.map((label, place) =>
    offer.strengths[place] ? `${label} (${offer.strengths[place]})` : label,
  );
  return offerAgents(select, { ...offer, labels }, wanted);
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export function signed(number, digits = 0) {
  const size = Math.abs(number).toFixed(digits);
  if (Number(size) === 0) return size;
  return number > 0 ? `+${size}` : `−${size}`;
}

/** Show the server's error in that element; or, without one, empty it. */
export function showError(id, error) {
  byId(id).textContent = error ? capitalised(error) : "";
}

let unanswered = 0;

/** The server's answer; or, if it refused or is gone, an object with `error`. */
export async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  const request = body && { method: "POST", headers, body: JSON.stringify(body) };
  unanswered += 1;
  document.body.classList.add("waiting");
  try {
    const response = await fetch(`/api/${path}`, request);
    return await response.json();
  } catch {
    return { error: "the server does not answer: start it again, then reload this page" };
  } finally {
    unanswered -= 1;
    document.body.classList.toggle("waiting", unanswered > 0);
  }
}
