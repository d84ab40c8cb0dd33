"""Reading and checking what users give: files, settings and names."""

from rummy_env.inputs.files import (
    PathLike,
    check_format,
    error_context,
    find_config,
    parse_json,
    read_bytes,
    read_text,
    read_toml,
    write_atomically,
)
from rummy_env.inputs.options import split_options
from rummy_env.inputs.validate import (
    MAX_SEED,
    MAX_TEXT,
    boolean,
    check_settings,
    checked_seed,
    choice,
    integer,
    known_keys,
    real,
    setting,
    settings_from,
)

__all__ = [
    "MAX_SEED",
    "MAX_TEXT",
    "PathLike",
    "boolean",
    "check_format",
    "check_settings",
    "checked_seed",
    "choice",
    "error_context",
    "find_config",
    "integer",
    "known_keys",
    "parse_json",
    "read_bytes",
    "read_text",
    "read_toml",
    "real",
    "setting",
    "settings_from",
    "split_options",
    "write_atomically",
]
