# shellcheck shell=bash disable=SC2154
# mrlab on a host that has Docker and no suitable Python. This file starts and stops the cluster, and runs every other
# command in a one-off container. The caller sets $root to the checkout.
# It must work in bash 3.2, which is what macOS has.

# shellcheck source=run/lib/container.bash
. "$root/run/lib/container.bash"
# shellcheck source=run/lib/versions.bash
. "$root/run/lib/versions.bash"

fail() {
  printf 'Error: %s\n' "$2" >&2
  printf '%s\n' "${@:3}" >&2
  exit "$1"
}

# Runs in the checkout, so that Compose uses the lab's files and .env, and not those of the user's current project.
compose() { (cd "$root" && unset COMPOSE_FILE && docker compose "$@"); }

# Compares contents, not dates, so that an image from `docker load` serves a clone of any age.
build_if_needed() {
  if [ "$(hadoop_of "$image")" != "$MRLAB_HADOOP_MAJOR" ]; then
    fail 2 "The image $image does not hold Hadoop $MRLAB_HADOOP_RELEASE." \
      "Each version needs an image of its own: change or remove MRLAB_IMAGE."
  fi
  docker run --rm --pull never --network none --security-opt label=disable \
    --volume "$(native_path "$root/hadoop"):/now:ro" "$image" \
    diff -rq -x '.*' -x '*~' -x __pycache__ /now /usr/share/mrlab/source >/dev/null 2>&1 && return
  echo "Building the Hadoop image. This takes a few minutes." >&2
  # `docker build` works with any Buildx or with none, where Compose 5 builds only with Buildx 0.17.
  (
    for name in BASE_IMAGE APT_MIRROR MAVEN_MIRROR PIP_MIRROR; do
      export "$name=$(configured "$name")"
      set -- "$@" --build-arg "$name"
    done
    docker build --tag "$image" --build-arg "HADOOP=$MRLAB_HADOOP_MAJOR" "$@" "$(native_path "$root/hadoop")" >&2
  ) || fail 1 "The image could not be built." \
    "If the lines above name a proxy, start it, or remove it from Docker's settings and ~/.docker/config.json." \
    "If a download failed, copy .env.example to .env and set the mirrors."
}

# configured NAME: prints the first value of that name in the Compose file, with the user's settings filled in.
configured() { sed -n "/^ *$1: /{s///;s/^[\"']\(.*\).\$/\1/;p;q;}" <<<"$config"; }

# What was chosen for the lab is kept as in src/mrlab/lab/choices.py.
recall() { docker volume inspect --format '{{.Labels.value}}' "${project}_$1" 2>/dev/null || true; }
forget() { docker volume rm --force "${project}_$1" >/dev/null; }
remember() { forget "$1" && docker volume create --label "value=$2" "${project}_$1" >/dev/null; }

# Prints the port that Docker could not publish, if that is what the given output of Compose says.
refused_port() { sed -nE 's/.*(exposing port TCP|Bind for|listen tcp4?|bind host port( for)?) [0-9.]+:([0-9]+).*/\3/p' <<<"$1"; }

# setting SERVICE NAME: prints a variable of a running service.
setting() { compose exec -T "$1" printenv "$2" </dev/null 2>/dev/null; }

# A key that the user has set comes first, then the key of the running lab.
compose_with_key() {
  if [ -z "$(configured MRLAB_KEY)" ]; then
    MRLAB_KEY=$(setting network MRLAB_KEY) || true
    export MRLAB_KEY=${MRLAB_KEY:-$("$BASH" "$root/hadoop/libexec/new-key")}
  fi
  compose "$@"
}

# start_workers COUNT [OPTION...]
start_workers() {
  local profiles="" number output port tries=0
  for ((number = 2; number <= $1; number++)); do profiles=$profiles,worker$number; done
  shift
  until output=$(COMPOSE_PROFILES=${profiles#,} compose_with_key up --wait --wait-timeout 300 --no-build "$@" 2>&1); do
    port=$(refused_port "$output")
    # A prefix that the user has set never moves.
    if [ -n "$port" ] && [ -z "$(configured MRLAB_PORT_PREFIX)" ] && ((${MRLAB_PORT_PREFIX:=20} < 64)); then
      remember port-prefix $((++MRLAB_PORT_PREFIX))
      echo "Port $port is taken or reserved. From now on the lab's ports begin with $MRLAB_PORT_PREFIX." >&2
      set --
    # The first try fails if another run is creating the same containers.
    elif ((tries++ == 0)); then
      sleep 2
    else
      fail 1 "The lab did not start. ${output##*$'\n'}" \
        "$(compose logs --no-log-prefix --tail 3 | sed -n 's/^mrlab: //p')" \
        ${port:+"Stop what uses port $port, or set another MRLAB_PORT_PREFIX in $root/.env."}
    fi
  done
}

close_ide() {
  forget ide-port
  docker rm --force "$project-ide-1" >/dev/null 2>&1 || true
}

# open_ide [OPTION...]: opens HDFS's own ports, as src/mrlab/lab/ide.py does. It says why if it cannot.
open_ide() {
  local key output port
  key=$(setting network MRLAB_KEY)
  if [ "${key:-none}" != none ]; then
    close_ide
    echo "HDFS is closed to IDEs. The lab has a key that keeps out the other users of this machine, and HDFS's own" \
      "ports cannot ask for it. To let all of them read and change HDFS, set MRLAB_KEY=none in $root/.env," \
      "and run \`$MRLAB_COMMAND up --ide\`." >&2
    return 1
  fi
  port=$(configured MRLAB_IDE_PORT)
  port=${port:-$(recall ide-port)}
  if ! output=$(MRLAB_IDE_PORT=$port compose --profile ide up --wait --no-deps --no-build "$@" ide 2>&1); then
    docker rm --force "$project-ide-1" >/dev/null 2>&1
    echo "HDFS is closed to IDEs. ${output##*$'\n'}" >&2
    echo "If the NameNode's port is taken, stop what uses it, or set MRLAB_IDE_PORT in $root/.env." >&2
    return 1
  fi
  remember ide-port "${port:-9000}"
}

# start_lab WORKERS [OPTION...]: also starts each worker whose volume holds data, and sets $workers to the total.
start_lab() {
  compose unpause >/dev/null 2>&1 || true
  start_workers "$@"
  workers=$(compose exec -T namenode sh -c 'ls -d /data/datanode*/data' </dev/null | sed -n '$s/[^0-9]//gp')
  workers=${workers:-1}
  if [ "$workers" -gt "$1" ]; then start_workers "$workers" "${@:2}"; fi
}

# Prints what the lab is busy with, or nothing.
current_activity() {
  local service
  for service in submitter client network; do
    compose exec -T "$service" python3 - <"$root/hadoop/libexec/in_use.py" 2>/dev/null && break
  done || true
}

# up [WORKERS [--ide|--no-ide]]: also applies changes to hadoop/ and the settings, unless that would end someone's work.
up() {
  local activity
  build_if_needed
  stop_other_version
  activity=$(current_activity)
  if [ -n "$activity" ]; then
    echo "The lab is in use ($activity), so nothing is restarted. To apply any changes, run \`$MRLAB_COMMAND up\` later." >&2
  fi
  if [ "${2-}" = --no-ide ]; then close_ide; fi
  start_lab "${1:-1}" ${activity:+--no-recreate}
  if [ "${2-}" = --ide ]; then
    open_ide ${activity:+--no-recreate} || exit 1
  elif [ -n "$(recall ide-port)" ]; then
    open_ide ${activity:+--no-recreate} || true
  fi
  if [ "${1:-$workers}" -lt "$workers" ]; then
    fail 1 "The lab keeps its $workers workers: to move their blocks, mrlab needs Python on this machine." \
      "Install Python 3.11 or newer, or start afresh with \`$MRLAB_COMMAND reset\`, which deletes all files in HDFS."
  fi
}

ensure_running() {
  if [ -n "$(compose ps --quiet submitter)" ] && ! has_other_version; then
    start_lab 1 --no-recreate
  else
    echo "Starting the lab." >&2
    up
  fi
}

down() {
  compose unpause >/dev/null 2>&1 || true
  compose --profile '*' down >&2
}

# The other volumes hold what the user wrote in the shell, which a reset keeps.
reset() {
  has_other_version || down
  docker volume rm --force \
    "${project}_"{namenode,datanode,datanode2,datanode3,datanode4,logs,settings,cache}"$MRLAB_VOLUME_SUFFIX" >/dev/null
  echo "Only the files of Hadoop $MRLAB_HADOOP_RELEASE were deleted." >&2
}

confirm_reset() {
  local answer what="every file in HDFS and the job history of Hadoop $MRLAB_HADOOP_RELEASE"
  [ -t 0 ] || fail 2 "This would delete $what, and there is no terminal to ask on." "Add --yes to go ahead."
  read -r -p "Delete $what? [y/N]: " answer
  case $answer in [yY] | [yY][eE][sS]) ;; *) exit 1 ;; esac
}

# Puts the one-off container in the lab's network, with the volumes and the settings of `client`.
join_lab() {
  local client name
  client=$(compose ps --quiet client)
  [ -n "$client" ] || fail 1 "The lab is not running." "Start it with \`$MRLAB_COMMAND up\`."
  options+=(--network "container:$client")
  options+=(--volume "${project}_logs$MRLAB_VOLUME_SUFFIX:/var/log/hadoop:ro")
  options+=(--volume "${project}_settings$MRLAB_VOLUME_SUFFIX:/var/lib/mrlab:ro")
  # The values go through the environment, because every user of the machine can read a command line.
  for name in MRLAB_KEY MRLAB_PORT_PREFIX MRLAB_MAVEN_MIRROR PIP_INDEX_URL; do
    export "$name=$(setting client "$name")"
    options+=(--env "$name")
  done
}

# Prints which engine a command of mrlab's needs: lab, local or hadoop.
engine_of() {
  local on=${MRLAB_ON-} default=lab
  case $1 in run | streaming | logs) ;; *) echo local && return ;; esac
  while [ $# -gt 0 ] && [ "$1" != -- ]; do
    case $1 in
      --on) on=${2-} ;;
      --on=*) on=${1#*=} ;;
      --help) on=local && break ;;
      --dry-run) default=local ;;
    esac
    shift
  done
  # A script for another cluster is written without one. A script for the lab may need it, to ask mrjob for its steps.
  if [ "$default:$on" = local:hadoop ]; then on=local; fi
  echo "${on:-$default}"
}

run_mrlab() {
  case $(engine_of "${@:-list}") in
    lab) ensure_running && join_lab ;;
    hadoop)
      fail 2 "--on hadoop needs Python 3.11 or newer on this machine: a container cannot call this machine's hadoop." \
        "--dry-run prints a script of plain hadoop commands, which needs no mrlab."
      ;;
    *) build_if_needed ;;
  esac
  if [ "${1-}" = serve ]; then options+=(--network host); fi
  echo "There is no Python 3.11 or newer here, so mrlab runs in a container." \
    "It sees this folder and the paths that you name." >&2
  mrlab_in_container "$@"
}

show_status() {
  local published
  use_hadoop "$(hadoop_of "$project-network-1")"
  if published=$(docker port "$project-ide-1" 9000 2>/dev/null); then
    echo "HDFS for IDEs     hdfs://localhost:${published##*:}"
  fi
  join_lab
  mrlab_in_container status
}

without_python() {
  local version words="$*" up_words='^up( --(no-)?ide)?( --workers[ =]([1-4]))?( --(no-)?ide)?$'
  command -v docker >/dev/null || fail 1 "mrlab needs Python or Docker, and $NO_PYTHON"
  version=$(docker version 2>&1) ||
    fail 1 "The Docker engine does not answer you. Start Docker, or let your user use it: \`docker version\` says which." \
      "To run without Docker mrlab needs Python, and $NO_PYTHON"
  [[ $version != *"Podman Engine"* ]] ||
    fail 1 "The \`docker\` command here leads to Podman, which cannot run the lab." "Install Docker, or Python 3.11 or newer."
  config=$(compose --profile ide config) || fail 1 "The lab needs Docker Compose 2.20.2 or newer, and a .env that it can read."
  project=$(configured name)
  use_hadoop "$(configured MRLAB_CHOSEN_HADOOP)"
  MRLAB_PORT_PREFIX=$(configured MRLAB_PORT_PREFIX)
  export MRLAB_PORT_PREFIX=${MRLAB_PORT_PREFIX:-$(recall port-prefix)}
  if [[ $words =~ $up_words ]]; then
    words=${BASH_REMATCH[5]:-${BASH_REMATCH[1]}}
    up "${BASH_REMATCH[4]}" "${words# }"
    show_status
  fi
  case $words in
    down) down ;;
    reset) confirm_reset && reset ;;
    "reset --yes") reset ;;
    status) compose ps --all --format 'table {{.Service}}\t{{.Status}}' && show_status ;;
    "shell --help") run_mrlab "$@" ;;
    shell | "shell "*)
      # The shell opens even if the lab is not ready, because the fix may be a command to type in it.
      (ensure_running) || ! has_other_version || exit 1
      join_lab
      if [ $# = 1 ]; then shell_in_container bash -i; else shell_in_container "${@:2}"; fi
      ;;
    # This includes a mistyped option of the commands above, which mrlab itself explains.
    *) run_mrlab "$@" ;;
  esac
}
