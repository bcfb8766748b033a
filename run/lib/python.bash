# shellcheck shell=bash
# Sets up a Python environment for the launchers. The caller sets $root to the checkout.
# This file must work in bash 3.2, which is what macOS has.
# shellcheck disable=SC2034,SC2154

NO_PYTHON="found no Python 3.11 or newer with its venv module.
Install it from https://www.python.org/downloads/ (Debian and Ubuntu: sudo apt install python3-venv)."

# Sets $scripts to the folder that holds the environment's commands.
find_scripts() {
  if [ -d "$1/Scripts" ]; then scripts=$1/Scripts; else scripts=$1/bin; fi
}

# Succeeds if the environment was installed from this checkout's present dependencies.
# It starts no process, because every run waits for it.
is_current() {
  local project="" pins="" installed="" checkout=""
  [ -x "$scripts/python" ] && [ -f "$1/installed.toml" ] || return 1
  IFS= read -r -d '' project <"$root/pyproject.toml"
  IFS= read -r -d '' pins <"$root/constraints.txt"
  { IFS= read -r checkout; IFS= read -r -d '' installed; } <"$1/installed.toml"
  [ "$project$pins" = "$installed" ] && [ "${checkout#\# }" -ef "$root" ]
}

# prepare_environment FOLDER EXTRAS: fails if there is no suitable Python, and exits if the installation fails.
prepare_environment() {
  local python
  find_scripts "$1"
  if is_current "$1"; then return; fi
  for python in python3 python py python3.14 python3.13 python3.12 python3.11; do
    if "$python" -I "$root/run/lib/suitable.py" </dev/null >/dev/null 2>&1; then
      "$python" -I "$root/run/lib/install.py" "$1" "$2" </dev/null || exit
      find_scripts "$1"
      return
    fi
  done
  return 1
}
