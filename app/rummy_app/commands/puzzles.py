from typing import Literal

from rummy_app.commands import flags
from rummy_app.commands.results import print_result


def puzzles(
    file: flags.File | None = None,
    /,
    *,
    count: flags.Integer | None = None,
    seed: flags.Integer | None = None,
    kind: Literal["last-turn", "open-ending"] | None = None,
    out: flags.File | None = None,
    agent: flags.AgentName | None = None,
    seconds_per_move: flags.SecondsPerMove = 10,
    json: flags.Json = False,
) -> None:
    """Make puzzles whose answers are proven, or mark an agent on them.

    For example: `rummy puzzles --out p.jsonl`, and then `rummy puzzles p.jsonl --agent expert`

    Args:
        file: The puzzles to mark an agent on.
        count: How many to make: by default 1,000, and at most 100,000.
        seed: Decides the puzzles, and is 0 by default. No two seeds share any.
        kind: Make only this kind, in place of each in turn.
        out: A new file for them.
        agent: The agent to mark.
    """
    from rummy_agents import arena, text
    from rummy_env import InputError
    from rummy_env.errors import printable

    if file is not None and agent is not None and out is None:
        flags.warn_if_given("--out, to make puzzles", count=count, seed=seed, kind=kind)
        print_result(
            arena.mark_puzzles(agent, file, seconds_per_move=seconds_per_move, progress=True), json
        )
    elif out is not None and file is None and agent is None:
        flags.warn_if_given("--agent", json=json)
        count = 1000 if count is None else count
        text.write_puzzles(out, text.make_puzzles(count, seed or 0, kind))
        print(f"{count:,} puzzles are in {printable(out)}")
    else:
        raise InputError("give --out FILE to make puzzles, or FILE --agent AGENT to mark an agent")
