// Small helpers for the page and the server. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function fillOptions(select, labels, values = labels) {
  select.replaceChildren(...labels.map((label, place) => new Option(label, values[place])));
  return select;
}

/** List the agents on offer, with `wanted` chosen if it is one of them. */
export function offerAgents(select, offer, wanted) {
  fillOptions(select, offer.agents).value = offer.agents.includes(wanted) ? wanted : offer.default;
  return select;
}

/** The server's answer; or, if it refused or is gone, an object with `error`. */
export async function ask(path, body) {
  const headers = { "Content-Type": "application/json" };
  const request = body && { method: "POST", headers, body: JSON.stringify(body) };
  try {
    return await (await fetch(`/api/${path}`, request)).json();
  } catch {
    return { error: "the server does not answer: start it again, then reload this page" };
  }
}
