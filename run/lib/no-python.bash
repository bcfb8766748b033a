# shellcheck shell=bash disable=SC2154
# mrlab on a host with Docker and no suitable Python: bash looks after the cluster, and the rest runs in a one-off
# container. The caller sets $root to the checkout. macOS has bash 3.2: use nothing newer.

# Git Bash would rewrite every argument that looks like a path of the container's.
export MSYS_NO_PATHCONV=1
root=$(CDPATH='' cd -- "$root" && pwd -P)
here=$(pwd -P)
options=()
shared_paths=("$here")

fail() {
  printf 'Error: %s\n' "$2" >&2
  printf '%s\n' "${@:3}" >&2
  exit "$1"
}

native_path() { if command -v cygpath >/dev/null; then cygpath --mixed "$1"; else printf '%s\n' "$1"; fi; }

# In the checkout, where Compose finds the lab's files and .env whatever project the user has in hand.
compose() { (cd "$root" && unset COMPOSE_FILE && docker compose "$@"); }

find_image() { image=$(compose config --images client) && image=${image%%$'\n'*}; }

# Compares contents, not dates, so an image from `docker load` serves a clone of any age.
build_if_needed() {
  docker run --rm --pull never --network none --volume "$(native_path "$root/hadoop"):/now:ro" "$image" \
    diff -rq -x '.*' -x '*~' -x __pycache__ /now /usr/share/mrlab/source >/dev/null 2>&1 && return
  echo "Building the Hadoop image. This takes a few minutes." >&2
  compose build >&2 ||
    fail 1 "The image could not be built." "If a download failed, copy .env.example to .env and set the mirrors."
}

# compose_up WORKERS [OPTION...]
compose_up() {
  local profiles="" number said
  for ((number = 2; number <= $1; number++)); do profiles=$profiles,worker$number; done
  # The second try is for when another run was creating the same containers.
  for number in 1 2; do
    said=$(COMPOSE_PROFILES=${profiles#,} compose up --wait --wait-timeout 300 --no-build "${@:2}" 2>&1) && return
    sleep 2
  done
  case $said in
    *"already allocated"* | *"already in use"* | *"not available"*)
      fail 1 "A port that the lab needs is taken. ${said##*$'\n'}" \
        "Stop what uses it, or move the lab: set MRLAB_PORT_PREFIX=21 in $root/.env."
      ;;
  esac
  fail 1 "The lab did not start. ${said##*$'\n'}" "$(compose logs --no-log-prefix --tail 3 | sed -n 's/^mrlab: //p')"
}

# Sets $stored to the number of workers whose volumes may hold blocks.
count_workers() {
  stored=$(compose exec -T namenode sh -c 'ls -d /data/datanode*/data' </dev/null | sed -n '$s/[^0-9]//gp')
  stored=${stored:-1}
}

ensure_running() {
  if [ -z "$(compose ps --quiet network)" ]; then
    build_if_needed
    echo "Starting the lab." >&2
  fi
  compose unpause >/dev/null 2>&1 || true
  compose_up 1 --no-recreate
  count_workers
  [ "$stored" = 1 ] || compose_up "$stored" --no-recreate
}

up() {
  local workers
  case "$*" in
    "") workers="" ;;
    --workers[\ =][1-4]) workers=${*: -1} && workers=${workers#*=} ;;
    *) fail 2 "up takes only --workers N, with N from 1 to 4." ;;
  esac
  build_if_needed
  compose unpause >/dev/null 2>&1 || true
  compose_up "${workers:-1}"
  count_workers
  compose_up "$stored"
  if [ "${workers:-$stored}" -lt "$stored" ]; then
    fail 1 "The lab keeps its $stored workers: to move their blocks, mrlab needs Python on this machine." \
      "Install Python 3.11 or newer, or start afresh with \`$MRLAB_COMMAND reset\`, which deletes all files in HDFS."
  fi
  join_lab
  in_container /lab/run/mrlab status
}

down() {
  compose unpause >/dev/null 2>&1 || true
  COMPOSE_PROFILES=worker2,worker3,worker4 compose down "$@" >&2
}

reset() {
  local answer what="every file in HDFS and the job history"
  if [ "$*" != --yes ]; then
    [ -t 0 ] || fail 2 "This would delete $what, and there is no terminal to ask on." "Add --yes to go ahead."
    read -r -p "Delete $what? [y/N]: " answer
    case $answer in [yY] | [yY][eE][sS]) ;; *) exit 1 ;; esac
  fi
  down --volumes
}

join_lab() {
  local client variable
  client=$(compose ps --quiet client)
  [ -n "$client" ] || fail 1 "The lab is not running." "Start it with \`$MRLAB_COMMAND up\`."
  options+=(--network "container:$(compose ps --quiet network)")
  while IFS= read -r variable; do
    [ -z "$variable" ] || options+=(--env "$variable")
  done <<<"$(docker inspect --format '{{range .Config.Env}}{{println .}}{{end}}' "$client")"
}

# mount SOURCE TARGET [,readonly]. The option is read as a line of CSV, so it takes any name.
mount() {
  local source quote='"'
  source=$(native_path "$1")
  options+=(--mount "type=bind,\"source=${source//$quote/$quote$quote}\",\"target=${2//$quote/$quote$quote}\"${3-}")
}

# Sets $path to an absolute path with no links or dots among the folders that exist.
resolve() {
  local folder=$1 rest=""
  while [ ! -d "$folder" ]; do
    rest=/${folder##*/}$rest
    folder=$(dirname -- "$folder")
  done
  folder=$(CDPATH='' cd -P -- "$folder" && pwd -P)
  path=${folder%/}$rest
  path=${path:-/}
}

belongs_to_the_image() {
  case $1/ in
    // | /opt/ | /usr/ | /usr/local/ | /usr/share/ | /var/ | /var/tmp/) return 0 ;;
    /bin/* | /dev/* | /etc/* | /lab/* | /lib*/* | /proc/* | /sbin/* | /sys/* | /opt/hadoop/* | /opt/java/*) return 0 ;;
    /usr/bin/* | /usr/lib/* | /usr/sbin/* | /usr/local/bin/* | /usr/local/lib/*) return 0 ;;
  esac
  return 1
}

# Each path has the same name inside as outside, so that arguments and messages need no translating.
share() {
  local shared
  for shared in "${shared_paths[@]}"; do
    case $1/ in "$shared"/*) return ;; esac
  done
  shared_paths+=("$1")
  mount "$1" "$1" "${2-}"
}

# Places to write come first, so that an input which lies in one of them leaves it writable.
share_named_paths() {
  local pass word previous
  for pass in outputs inputs; do
    previous=""
    for word in "$@"; do
      case $word in --*=*) previous=${word%%=*} word=${word#*=} ;; esac
      case $pass:$previous in
        outputs:--output | outputs:-output | outputs:new) share_output "$word" ;;
        inputs:*) if [ -e "$word" ] && resolve "$word" && ! belongs_to_the_image "$path"; then share "$path" ,readonly; fi ;;
      esac
      previous=$word
    done
  done
}

# mrlab writes a result beside its place, and then renames it.
share_output() {
  resolve "$1"
  path=$(dirname "$path")
  while [ ! -d "$path" ]; do path=$(dirname "$path"); done
  if ! belongs_to_the_image "$path"; then
    share "$path"
  elif [ "$path" != "$here" ] || [[ $1 == /* ]]; then
    fail 2 "Without Python on this machine, mrlab cannot write in $path." "Choose a place in your home folder."
  fi
}

in_container() {
  local folder=$here
  if belongs_to_the_image "$here"; then folder=/work; fi
  mount "$here" "$folder"
  mount "$root" /lab ,readonly
  # Files written to the folder must belong to the user. Docker Desktop and a rootless engine see to that themselves.
  case $(docker info --format '{{.OperatingSystem}} {{.SecurityOptions}}') in
    *"Docker Desktop"* | *rootless*) ;;
    *) options+=(--user "$UID:$(id -g)") ;;
  esac
  # Git Bash's own window is no terminal to Docker.
  if [ -t 0 ] && [ -t 1 ] && [ -t 2 ] && [ "${TERM_PROGRAM-}" != mintty ]; then options+=(--tty); fi
  # The volume keeps mrlab's libraries and cache. It takes from /var/tmp the mode that lets any user write.
  exec docker run --rm --init --interactive --security-opt no-new-privileges --workdir "$folder" "${options[@]}" \
    --volume "${COMPOSE_PROJECT_NAME:-mrlab}-launcher:/var/tmp" --env "HOME=/var/tmp/mrlab-$UID" \
    --env MRLAB_COMMAND --env MRLAB_ON --env MRLAB_PIP_MIRROR "$image" "$@"
}

run_mrlab() {
  local on=${MRLAB_ON:-lab} word previous=""
  for word in "$@"; do
    case "$previous $word" in
      *" --") break ;;
      "--on "*) on=$word ;;
      *" --on="*) on=${word#*=} ;;
      *" --dry-run" | *" --help") on=local && break ;;
    esac
    previous=$word
  done
  share_named_paths "$@"
  case ${1-}:$on in
    run:hadoop | streaming:hadoop)
      fail 2 "--on hadoop needs Python 3.11 or newer on this machine: a container cannot call this machine's hadoop." \
        "--dry-run prints a script of plain hadoop commands, which needs no mrlab."
      ;;
    run:lab | streaming:lab | logs:lab) ensure_running && join_lab ;;
    serve:*) build_if_needed && options+=(--network host) ;;
    *) build_if_needed ;;
  esac
  echo "There is no Python 3.11 or newer here, so mrlab runs in a container." \
    "It sees this folder and the paths that you name." >&2
  in_container /lab/run/mrlab "$@"
}

without_python() {
  command -v docker >/dev/null || fail 1 "mrlab needs Python or Docker, and $NO_PYTHON"
  docker version >/dev/null 2>&1 ||
    fail 1 "The Docker engine does not answer you. Start Docker, or let your user use it: \`docker version\` says which." \
      "To run without Docker mrlab needs Python, and $NO_PYTHON"
  find_image || fail 1 "The lab needs Docker Compose 2.20.2 or newer, and a .env that it can read."
  case "${1-}:${2-}" in
    *:--help) run_mrlab "$@" ;;
    up:*) up "${@:2}" ;;
    down:) down ;;
    reset:*) reset "${@:2}" ;;
    status:)
      compose ps --all --format 'table {{.Service}}\t{{.Status}}'
      join_lab
      in_container /lab/run/mrlab status
      ;;
    shell:*)
      # The fix for a lab that is not ready may well be a command to type here.
      (ensure_running) || true
      join_lab
      if [ $# = 1 ]; then in_container bash -i; else in_container "${@:2}"; fi
      ;;
    *) run_mrlab "$@" ;;
  esac
}
