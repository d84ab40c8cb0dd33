"""Comparing tournaments' results."""

import json


def without_times(result):
    result = result if isinstance(result, dict) else json.loads(json.dumps(result.to_dict()))
    for agent in result["agents"]:
        del agent["style"]["ms_per_move"]
    return result
