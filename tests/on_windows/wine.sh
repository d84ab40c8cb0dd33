#!/usr/bin/env bash
# Runs a Windows program under the Wine of `make test-windows`, and then ends all that it started.
set -euo pipefail
windows=$(cd "$(dirname "$0")/../../.venv-windows" && pwd)

export WINEPREFIX=$windows/wine WINEDEBUG=-all
export WINEPATH=Z:$windows/python  # for node
# Wine's own C library lacks functions that numpy calls. The other two would ask for downloads.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="

# Through pipes, since Python under Wine cannot start with a file as a standard stream.
{
    trap 'wineserver -k || true' EXIT
    wine "$@"
} </dev/null 2>&1 | cat
