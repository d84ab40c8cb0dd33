from rummy_app.commands import flags
from rummy_app.commands.results import print_result


def cross_play(
    agents: list[flags.Name],
    /,
    *,
    against: flags.AgentName = "expert",
    matches: flags.Integer = 400,
    rules: flags.RulesName = "classic:partners=true",
    seed: flags.Integer = 0,
    workers: flags.Workers = "auto",
    seconds_per_move: flags.SecondsPerMove = 10,
    json: flags.Json = False,
) -> None:
    """Show how well each pair of agents plays as partners.

    For example: `rummy cross-play runs/a runs/b champion --rules pagat:partners=true`

    Args:
        agents: The agents. Each partners every other one, and itself.
        against: The agent that plays both seats of the other side.
        matches: How many matches each pair plays.
        seed: Decides the deals. The same seed gives the same result.
    """
    from rummy_agents import arena

    result = arena.cross_play(
        agents,
        against,
        matches=matches,
        rules=rules,
        seed=seed,
        workers=workers,
        seconds_per_move=seconds_per_move,
        progress=True,
    )
    print_result(result, json)
