#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, where one can be made.
set -eu
for flags in "--net" "--net --map-root-user"; do
    if unshare $flags ip link set lo up 2>/dev/null; then
        exec unshare $flags bash -c 'ip link set lo up && exec "$@"' isolated "$@"
    fi
done
echo "No network namespace can be made here; Ray's own settings keep it on 127.0.0.1." >&2
exec "$@"
