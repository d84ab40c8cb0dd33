// The part of a dialog that chooses the rules, the size of the table and each option.

import { ask, byId, counted, element, fillOptions, make, showError } from "./dom.js";
import { showRules } from "./rulebook.js";

const sizeOf = ({ players, partners }) => (partners ? `${players}, in partnerships` : `${players}`);

function inputFor({ name, low, high, choices }) {
  if (choices) return fillOptions(element("select", { name }), choices);
  if (low === undefined) return element("input", { name, type: "checkbox" });
  return element("input", { name, type: "number", min: low, max: high, required: true });
}

function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  return input.type === "number" ? Number(input.value) : input.value;
}

export class RulesForm {
  /** The last rules that the server accepted: as `chosen`, and as it describes the `table`. */
  chosen;
  table;
  #options = {};
  #size;
  #asked;

  /** `onChange` is called whenever there are such new rules. */
  constructor(offer, onChange) {
    Object.assign(this, { offer, onChange });
    this.inputs = offer.fields.map(inputFor);
    const link = { type: "button", className: "link" };
    const read = element("button", { ...link, id: "read" }, "Read these rules");
    const rows = offer.fields.map(({ label }, place) =>
      make("label", make("span", label), this.inputs[place]),
    );
    const reset = element("button", { ...link, id: "reset" });
    byId("table-choice").append(
      make("label", "Rules", fillOptions(element("select", { id: "rules" }), offer.rules)),
      make("label", "Players", element("select", { id: "players" })),
    );
    byId("option-choice").append(
      read,
      reset,
      make("details", make("summary", "Change the options"), ...rows),
    );

    read.onclick = () => this.explain();
    byId("players").onchange = () => this.#check();
    reset.onclick = () => this.set({ ...this.wanted, options: {} });
    byId("rules").onchange = () => this.set(this.wanted);
    for (const input of this.inputs) {
      input.onchange = () => {
        this.#options[input.name] = valueOf(input);
        if (valueOf(input) === this.#size.usual[input.name]) delete this.#options[input.name];
        this.#check();
      };
    }
  }

  /** What the form says now, which the server may refuse. */
  get wanted() {
    const { players, partners } = this.#size;
    return { rules: byId("rules").value, players, partners, options: { ...this.#options } };
  }

  get #tables() {
    return this.offer.tables[byId("rules").selectedIndex];
  }

  /** Fill in the form, with the nearest table that the rules allow. */
  set({ rules, players, partners = false, options = {} }) {
    fillOptions(byId("rules"), this.offer.rules, this.offer.rules, rules);
    const asLarge = this.#tables.filter((table) => table.players === players);
    const table = asLarge.find((one) => one.partners === partners) ?? asLarge[0] ?? this.#tables[0];
    const sizes = this.#tables.map(sizeOf);
    fillOptions(byId("players"), sizes, sizes, sizeOf(table));
    this.#options = { ...options };
    return this.#check();
  }

  explain() {
    if (this.table) showRules(this.table.name, this.table.rulebook);
  }

  /** Whether the server accepts the form as it stands. */
  async isAccepted() {
    return !(await this.#asked).error;
  }

  async #check() {
    this.#size = this.#tables[byId("players").selectedIndex];
    const wanted = this.wanted;
    const changes = Object.keys(wanted.options).length;
    byId("reset").hidden = !changes;
    byId("reset").textContent = `Undo your ${counted(changes, "change")} to the options`;
    const asked = ask("rules", wanted);
    this.#asked = asked;
    const table = await asked;
    if (asked !== this.#asked) return;
    showError("setup-error", table.error);
    byId("read").disabled = Boolean(table.error);
    this.#show(table.options ?? { ...this.#size.usual, ...wanted.options });
    if (table.error) return;
    Object.assign(this, { chosen: wanted, table });
    this.onChange(table);
  }

  #show(options) {
    for (const input of this.inputs) {
      const isBeingTyped = input.type === "number" && input === document.activeElement;
      if (input.type === "checkbox") input.checked = options[input.name];
      else if (!isBeingTyped) input.value = options[input.name];
    }
  }
}
