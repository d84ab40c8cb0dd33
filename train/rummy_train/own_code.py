"""A user's own code in a config: named as `file.py:Name`, or given as an object."""

import re
from pathlib import Path
from typing import Any

from rummy_agents import import_bot, resolve
from rummy_env import InputError
from rummy_env.errors import describe_failure, printable, unknown
from rummy_env.inputs import error_context

_NAME = re.compile(r"(.+\.py):(\w+)", re.IGNORECASE | re.DOTALL)


def names_code(text: Any) -> bool:
    """Whether it names something in a Python file, or stands for an object."""
    return isinstance(text, str) and bool(_NAME.fullmatch(text.strip()) or is_stand_in(text))


def is_stand_in(text: str) -> bool:
    return text.startswith("<") and text.endswith(">")


def stored_name(code: Any) -> str:
    """What a run's config holds: a name that works from any folder, or a stand-in for an object."""
    if not isinstance(code, str):
        return f"<{getattr(code, '__name__', type(code).__name__)}>"
    found = _NAME.fullmatch(code)
    return f"{Path(found[1]).expanduser().absolute()}:{found[2]}" if found else code


def beside(code: Any, folder: Path) -> Any:
    """A file that is not in the working folder may be in that of the config which names it."""
    found = _NAME.fullmatch(code) if isinstance(code, str) else None
    if found and not Path(found[1]).exists() and (folder / found[1]).exists():
        return f"{folder / found[1]}:{found[2]}"
    return code


def refuse_stand_in(code: Any) -> None:
    if isinstance(code, str) and is_stand_in(code):
        raise InputError(
            f"{printable(code)} was given as an object: resume from Python, and give it again"
        )


def load_code(code: Any) -> Any:
    """The class or function of that name, which runs its file. An object is its own."""
    refuse_stand_in(code)
    if not isinstance(code, str):
        return code
    recipe = resolve(code)
    with error_context(code):
        home = recipe.home()
        try:
            with home.own_modules():
                module = import_bot(recipe.path, recipe.content)
            home.share()  # torch calls the code, and may import or pickle its parts by name
        except (Exception, SystemExit) as error:
            reason = describe_failure(error, recipe.path)
            raise InputError(f"could not be loaded: {reason}") from None
        if not callable(found := getattr(module, recipe.class_name, None)):
            names = [name for name, value in vars(module).items() if callable(value)]
            raise unknown("class or function", recipe.class_name, names or ["(the file has none)"])
        return found
