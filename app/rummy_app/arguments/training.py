"""The grammar of the commands that train."""

from rummy_app.arguments.common import AGENTS, Parser, add_rules


def _training(command: Parser) -> None:
    command.add_argument(
        "--out", metavar="DIR", help="the run's folder (default: a new one in runs/)"
    )
    command.add_argument("--minutes", type=float, metavar="M", help="the whole run's training time")
    command.add_argument("--seed", type=int, metavar="S")
    command.add_argument("--device", metavar="D", help="auto (default), cpu, cuda or cuda:1")
    command.add_argument(
        "--start-from",
        metavar="AGENT",
        help="begin with this agent's weights if they fit; else imitate it, or a .jsonl of games",
    )
    command.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change any setting, as in ppo.entropy=0.01; may be repeated",
    )
    command.add_argument(
        "--processes", type=int, metavar="N", help="to train in (default: one a core, or a GPU)"
    )


def _train(command: Parser) -> None:
    """train an agent with PPO"""
    command.add_argument(
        "config", nargs="?", metavar="CONFIG", help="a TOML file, or the name of a shipped config"
    )
    _training(command)
    command.add_argument(
        "--resume", action="store_true", help="continue the run that is named, or else the latest"
    )


def _compare(command: Parser) -> None:
    """compare training runs across their seeds"""
    command.add_argument("runs", nargs="+", metavar="RUN", help="the folder of a finished run")
    command.add_argument(
        "--out", default="comparison.png", metavar="FILE", help="the plot (default: comparison.png)"
    )
    command.add_argument("--matches", type=int, metavar="N", help="between two runs (default: 200)")
    command.add_argument("--json", action="store_true", help="print one JSON object, not tables")


def _exploit(command: Parser) -> None:
    """train a best response, to see how far an agent can be beaten"""
    command.add_argument("agent", metavar="AGENT")
    command.epilog = AGENTS
    add_rules(command, default=None)
    command.add_argument(
        "--search-matches",
        type=int,
        default=200,
        metavar="N",
        help="for a search that knows the agent's policy (default: 200; 0 leaves it out)",
    )
    _training(command)


def _convert(command: Parser) -> None:
    """turn your own MaskablePPO .zip into an agent file"""
    command.add_argument("model", metavar="MODEL.zip")
    command.add_argument("--out", metavar="FILE", help="(default: MODEL.onnx)")
    add_rules(command)
    command.add_argument(
        "--vec-normalize",
        metavar="FILE",
        help="the saved VecNormalize that the model was trained under, if there was one",
    )
    command.add_argument(
        "--allow-pickle",
        action="store_true",
        help="required: opening such a file runs code in it, so it must be one that you trust",
    )


COMMANDS = (_train, _compare, _exploit, _convert)
