# shellcheck shell=bash
# What the launchers share. The caller sets $root to the checkout. macOS has bash 3.2: use nothing newer.
# shellcheck disable=SC2034,SC2154

NO_PYTHON="found no Python 3.11 or newer with its venv module.
Install it from https://www.python.org/downloads/ (Debian and Ubuntu: sudo apt install python3-venv)."

# Sets $scripts to the folder that holds the environment's commands.
find_scripts() {
  if [ -d "$1/Scripts" ]; then scripts=$1/Scripts; else scripts=$1/bin; fi
}

# Every run passes through here, so it starts no process.
is_current() {
  local wanted="" installed="" checkout=""
  [ -x "$scripts/python" ] && [ -f "$1/installed.toml" ] || return 1
  IFS= read -r -d '' wanted <"$root/pyproject.toml"
  { IFS= read -r checkout; IFS= read -r -d '' installed; } <"$1/installed.toml"
  [ "$wanted" = "$installed" ] && [ "${checkout#\# }" -ef "$root" ]
}

# prepare_environment FOLDER EXTRAS: fails if there is no suitable Python, and exits if the installation fails.
prepare_environment() {
  local python
  find_scripts "$1"
  if is_current "$1"; then return; fi
  for python in python3 python py python3.14 python3.13 python3.12 python3.11; do
    if "$python" -I -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1; then
      "$python" -I "$root/run/lib/install.py" "$1" "$2" </dev/null || exit
      find_scripts "$1"
      return
    fi
  done
  return 1
}
