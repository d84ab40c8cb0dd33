from rummy_app.commands.flags import Json, Memory, Name, RulesName, SecondsPerMove
from rummy_app.commands.results import CHECK_FAILED, print_result


def check(
    agent: Name,
    /,
    *,
    rules: RulesName = "classic",
    seconds_per_move: SecondsPerMove = 10,
    memory: Memory = 4096,
    json: Json = False,
) -> int:
    """See whether a bot loads, copes with rare positions and is fast enough.

    The exit status is 1 if the bot has a fault.

    Args:
        agent: The bot to check, such as `my_bot.py`.
    """
    from rummy_agents import arena

    result = arena.check(agent, rules=rules, seconds_per_move=seconds_per_move, memory=memory)
    print_result(result, json)
    return 0 if result.ok else CHECK_FAILED
