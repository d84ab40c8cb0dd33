// The dialog that explains the rules in force.

import { element } from "./dom.js";

const dialog = document.body.appendChild(
  element("dialog", { id: "rulebook", ariaLabel: "The rules" }),
);

/** `rulebook` has sentences under headings. */
export function showRules(name, rulebook) {
  const sections = Object.entries(rulebook).flatMap(([heading, sentences]) => [
    element("h3", {}, heading),
    element("ul", {}, ...sentences.map((sentence) => element("li", {}, sentence))),
  ]);
  dialog.replaceChildren(
    element(
      "form",
      { method: "dialog" },
      element("h2", {}, `The rules: ${name}`),
      element("div", {}, ...sections),
      element("footer", {}, element("button", { className: "primary" }, "Close")),
    ),
  );
  dialog.showModal();
  dialog.scrollTop = 0;
}
