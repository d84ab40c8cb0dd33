from rummy_app.commands.flags import Json, Name
from rummy_app.commands.results import print_result


def info(agent: Name, /, *, json: Json = False) -> None:
    """Show an agent's hash, and how it was trained.

    Args:
        agent: The agent, such as a run's folder or an `.onnx` file.
    """
    import rummy_agents

    print_result(rummy_agents.agent_info(agent), json)
