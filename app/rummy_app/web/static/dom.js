// Small helpers for the page and the server. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function tableRow(tag, heading, cells) {
  return element(
    "tr",
    {},
    element("th", {}, heading),
    ...cells.map((cell) => element(tag, {}, cell)),
  );
}

/** List the options, with `wanted` chosen if it is one of their values. */
export function fillOptions(select, labels, values = labels, wanted = undefined) {
  select.replaceChildren(...labels.map((label, place) => new Option(label, values[place])));
  select.selectedIndex = Math.max(values.map(String).indexOf(String(wanted)), 0);
  return select;
}

/** List the agents on offer, or those under another `key` of the offer. */
export function offerAgents(select, offer, wanted, key = "agents") {
  return fillOptions(
    select,
    offer[key],
    offer[key],
    offer[key].includes(wanted) ? wanted : offer.default,
  );
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export function signed(number, digits = 0) {
  const size = Math.abs(number).toFixed(digits);
  return Number(size) ? `${number > 0 ? "+" : "−"}${size}` : size;
}

let unanswered = 0;

/** The server's answer; or, if it refused or is gone, an object with `error`. */
export async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  const request = body && { method: "POST", headers, body: JSON.stringify(body) };
  document.body.classList.toggle("waiting", ++unanswered > 0);
  try {
    return await (await fetch(`/api/${path}`, request)).json();
  } catch {
    return { error: "the server does not answer: start it again, then reload this page" };
  } finally {
    document.body.classList.toggle("waiting", --unanswered > 0);
  }
}
