// The dialog that explains the rules in force.

import { element, make } from "./dom.js";

const dialog = element("dialog", { id: "rulebook", ariaLabel: "The rules" });
document.body.append(dialog);

/** `rulebook` has sentences under headings. */
export function showRules(name, rulebook) {
  const sections = Object.entries(rulebook).flatMap(([heading, sentences]) => [
    make("h3", heading),
    make("ul", ...sentences.map((sentence) => make("li", sentence))),
  ]);
  const title = make("h2", `The rules: ${name}`);
  const body = make("div", ...sections);
  const footer = make("footer", make("button.primary", "Close"));
  dialog.replaceChildren(element("form", { method: "dialog" }, title, body, footer));
  dialog.showModal();
  dialog.scrollTop = 0;
}
