"""`rummy train`."""

import os
from argparse import Namespace
from typing import Any

from rummy_app.cli import INTERRUPTED
from rummy_app.commands.common import given
from rummy_train import TrainConfig, train
from rummy_train.overrides import changes_from
from rummy_train.run.folder import RunFolder
from rummy_train.run.processes import is_follower


def run(arguments: Namespace) -> int:
    if is_follower():  # the leader reads the settings, and prints the result
        return 0 if train().finished else INTERRUPTED
    names_folder = os.path.isdir(arguments.config or "")  # noqa: PTH112 - it never raises
    if arguments.resume and names_folder and not arguments.out:
        arguments.config, arguments.out = None, arguments.config
    if arguments.resume and not arguments.config:
        config = RunFolder.existing(arguments.out).config()
    else:
        config = TrainConfig.load(arguments.config or "default")
    settings = training_settings(arguments, config)
    result = train(arguments.config, arguments.out, resume=arguments.resume, **settings)
    print(f"\n{result}")
    return 0 if result.finished else INTERRUPTED


def training_settings(arguments: Namespace, config: TrainConfig) -> dict[str, Any]:
    changes = changes_from(arguments.set, config)
    changes |= given(arguments, "minutes", "seed", "device", "start_from")
    config.changed(**changes)  # so that no key is taken for another of `train`'s keywords
    return changes | {"processes": "auto"} | given(arguments, "processes")
