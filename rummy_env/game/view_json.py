"""A view as the line that a program reads."""

import functools
import json
from typing import Any

from rummy_env.game.history import Event
from rummy_env.game.rules import Rules
from rummy_env.game.view import PLAIN_FIELDS, View

_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def view_as_json(view: View, **others: Any) -> str:
    """`others | view.to_dict()` as a line of JSON, in half the time that `json.dumps` takes."""
    fields = others | {name: getattr(view, name) for name in PLAIN_FIELDS}
    fields["legal_moves"] = list(map(str, view.legal_moves()))
    history = ",".join(map(_as_json, view.history))
    return f'{_compact(fields)[:-1]},"rules":{_as_json(view.rules)},"history":[{history}]}}'


@functools.lru_cache(maxsize=4096)
def _as_json(value: Event | Rules) -> str:
    return _compact(value.to_dict())
