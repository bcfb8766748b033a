#!/usr/bin/env bash
# Runs the tests in an environment of their own. The arguments go to pytest.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

# shellcheck source=run/lib/python.bash
. "$root/run/lib/python.bash"

if ! prepare_environment "$root/.venv-test" dev; then
  echo "test.sh: $NO_PYTHON" >&2
  exit 1
fi
cd "$root"
PATH=$scripts:$PATH exec "$scripts/python" -P -m pytest "$@"
