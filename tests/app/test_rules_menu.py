"""The rules and tables that the page may choose."""

from rummy_env import Rules


def test_every_option_can_be_set_and_is_explained(table):
    fields = table.get("options")["fields"]
    assert {field["name"] for field in fields} == Rules().to_dict().keys() - {"players", "partners"}
    table_of_four = {"rules": "classic", "players": 4}
    usual = table.post("rules", **table_of_four)
    for field in fields:
        name = field["name"]
        other = another_value(field, usual["options"][name])
        changed = table.post("rules", **table_of_four, options={name: other})
        assert changed["options"][name] == other and changed["rulebook"] != usual["rulebook"]
    assert table.post("rules", **table_of_four, partners=True)["rulebook"] != usual["rulebook"]


def another_value(field, value):
    if isinstance(value, bool):
        return not value
    if "choices" in field:
        return next(choice for choice in field["choices"] if choice != value)
    return value - 1 if value > field["low"] else value + 1


def test_other_options_are_refused(table):
    for junk in ({"target": "x"}, {"preset": "pagat"}, {"players": 3}, {"decks": None, "x": 1}):
        assert "error" in table.post("rules", rules="classic", players=4, options=junk)


def test_the_tables_on_offer(table):
    options = table.get("options")
    tables = options["tables"][options["rules"].index("pagat")]
    assert {one["players"]: one["partner"] for one in tables if one["partners"]} == {
        4: 2,
        6: 3,
        8: 4,
    }
    assert tables[0]["offer"]["default"] == "champion"
    assert "level1" in tables[0]["offer"]["agents"]
