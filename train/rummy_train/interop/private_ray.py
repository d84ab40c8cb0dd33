"""Starting Ray on this machine without letting it contact any other."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

__all__ = ["private_ray_environment"]


@contextmanager
def private_ray_environment() -> Iterator[None]:
    """Import and start Ray inside this. Checked against the source of Ray 2.61."""
    if "ray" in sys.modules and sys.modules["ray"]._private.ray_constants.ENABLE_RAY_CLUSTER:
        raise RuntimeError("Ray has been imported already, and would listen on the network")
    with tempfile.TemporaryDirectory() as home:
        # Without this file in HOME, Ray probes the clouds' metadata addresses whatever else is set.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "HOME": home,
            "USERPROFILE": home,  # the home folder on Windows
            "RAY_USAGE_STATS_ENABLED": "0",
            # Some clusters post one report even so; with no scheme, it fails before it is sent.
            "RAY_USAGE_STATS_REPORT_URL": "nowhere",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps it on 127.0.0.1
        }
        with mock.patch.dict(os.environ, settings):
            yield
