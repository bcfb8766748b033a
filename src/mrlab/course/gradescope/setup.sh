#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
umask 022

# mrlab needs Python 3.11. Ubuntu 22.04 has it as a package beside its own 3.10, and later systems' own is new enough.
apt-get update -qq
python=python3
if apt-cache show python3.11-venv >/dev/null 2>&1; then python=python3.11; fi
apt-get install -y -qq --no-install-recommends ca-certificates "$python" "$python-venv"
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  echo "This base image has no Python 3.11 or later. Choose Ubuntu 22.04 or a later one." >&2
  exit 1
fi

# Students' code can read this folder, so it gets nothing of the assignment.
mkdir -p /opt/mrlab
cd /opt/mrlab
cp -R /autograder/source/mrlab .
"$python" -m venv venv
venv/bin/python -m pip install --quiet --no-cache-dir --requirement /autograder/source/requirements.txt
venv/bin/python -m compileall -q mrlab
chmod -R u=rwX,go=rX .

# The build fails if the solution does not get full marks here.
bash /autograder/source/run_autograder --validate
