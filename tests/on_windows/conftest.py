"""These tests need Windows, or Wine: make test-windows."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["*.py"]
