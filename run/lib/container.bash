# shellcheck shell=bash disable=SC2154
# The one-off container of no-python.bash, and the host's folders that it sees.
# The caller sets $root, $project, $image and $MRLAB_VOLUME_SUFFIX.
# A folder has the same path inside as outside, so arguments and messages need no translating.

# Git Bash would rewrite every argument that looks like a path in the container.
export MSYS_NO_PATHCONV=1
root=$(CDPATH='' cd -- "$root" && pwd -P)
here=$(pwd -P)
options=()
mounted=()

native_path() { if command -v cygpath >/dev/null; then cygpath --mixed "$1"; else printf '%s\n' "$1"; fi; }

# mount SOURCE TARGET [,readonly]. Docker reads the option as a line of CSV, so quoting lets it take any name.
mount() {
  local source quote='"'
  source=$(native_path "$1")
  options+=(--mount "type=bind,\"source=${source//$quote/$quote$quote}\",\"target=${2//$quote/$quote$quote}\"${3-}")
}

# Fails for a path at which a mount would hide something that the container needs.
can_mount() {
  case $1/ in
    /dev/shm/*) ;;
    / | // | /opt/ | /run/ | /var/run/* | /usr/ | /usr/local/ | /usr/share/ | /var/ | /var/cache/ | /var/lib/ | /var/log/) return 1 ;;
    /bin/* | /dev/* | /etc/* | /lab/* | /lib*/* | /proc/* | /sbin/* | /sys/* | /opt/hadoop/* | /opt/java/*) return 1 ;;
    /usr/bin/* | /usr/lib/* | /usr/sbin/* | /usr/local/bin/* | /usr/local/lib/*) return 1 ;;
  esac
}

# Mounts a folder at its own path, unless the container sees it already.
share() {
  local folder
  can_mount "$1" || return
  for folder in ${mounted[@]+"${mounted[@]}"}; do
    case $1/ in "$folder"/*) return 0 ;; esac
  done
  mounted+=("$1")
  mount "$(cd -P -- "$1" && pwd -P)" "$1"
}

# Makes an absolute path mean in the container what it means on the host, whether or not it exists yet.
# It shares the last folder on the path, and each folder in which the path passes through a symbolic link.
share_path() {
  local folder="" rest=$1/ name links=0
  while [ -n "$rest" ]; do
    name=${rest%%/*} rest=${rest#*/}
    case $name in "" | .) continue ;; ..) folder=${folder%/*} && continue ;; esac
    # A link in a folder that cannot be shared, such as /tmp on macOS, is mounted as the folder that it points to.
    if [ -L "$folder/$name" ] && ((links++ < 40)) && share "$folder"; then
      rest=$(PATH=$PATH:/usr/bin:/bin readlink "$folder/$name")/$rest
      case $rest in /*) folder="" ;; esac
    elif [ -d "$folder/$name" ]; then
      folder=$folder/$name
    else
      break
    fi
  done
  share "$folder" || true
}

# Prints the IDs that make the files written to a folder belong to the user. Docker Desktop and a rootless engine
# give root's files to the user.
owner() {
  case $(docker info --format '{{.OperatingSystem}} {{.SecurityOptions}}') in
    *"Docker Desktop"* | *rootless*) echo 0:0 ;;
    *) echo "$UID:$(id -g)" ;;
  esac
}

# in_container FOLDER COMMAND...: runs the command with the current folder at FOLDER, or else at /work.
in_container() {
  local folder=$1
  shift
  if [ "$folder" != "$here" ] || ! share "$here"; then folder=/work && mount "$here" /work; fi
  mount "$root" /lab ,readonly
  # Docker cannot use Git Bash's own window as a terminal.
  if [ -t 0 ] && [ -t 1 ] && [ -t 2 ] && [ "${TERM_PROGRAM-}" != mintty ]; then options+=(--tty); fi
  # SELinux would deny the host's folders to the container.
  options+=(--security-opt label=disable)
  # The volume keeps mrlab's libraries, cache and scratch files.
  exec docker run --rm --init --interactive --security-opt no-new-privileges --workdir "$folder" "${options[@]}" \
    --volume "$project-launcher:/var/cache/mrlab" --env TMPDIR=/var/cache/mrlab \
    --env MRLAB_COMMAND --env MRLAB_ON --env MRLAB_PIP_MIRROR "$image" "$@"
}

shell_in_container() {
  local folder=$here
  # The shell's lasting folders are at these paths, and the host's files must not mix with theirs.
  case $here/ in /home/ | /home/hadoop/* | /home/hduser/* | /usr/local/hadoop/*) folder=/work ;; esac
  options+=(--volume "${project}_hadoop-folder$MRLAB_VOLUME_SUFFIX:/usr/local/hadoop")
  options+=(--volume "${project}_home$MRLAB_VOLUME_SUFFIX:/home/hadoop" --env HOME=/home/hadoop)
  in_container "$folder" /opt/hadoop/libexec/as-hadoop "$(owner)" "$@"
}

# Treats every argument as a possible path, so that it need not know mrlab's options.
mrlab_in_container() {
  local word path
  for word in "$@"; do
    for path in "$word" "${word#*=}"; do
      case $path in /*) share_path "$path" ;; *) share_path "$here/$path" ;; esac
    done
  done
  # A write outside the shared folders must fail, because it would vanish with the container.
  options+=(--read-only --user "$(owner)" --env "HOME=/var/cache/mrlab/user-$UID")
  in_container "$here" /lab/run/mrlab "$@"
}
