from typing import Any

from rummy_env.game.view import View


def view_as_json(view: View, **others: Any) -> str:
    return view.to_json(**others)
