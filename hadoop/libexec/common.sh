# shellcheck shell=bash
# What the start and health scripts share. They poll while five JVMs start, so nothing here forks.

# shellcheck source=hadoop/libexec/ports.sh
source "$HADOOP_HOME/libexec/ports.sh"

exec {silence}<> <(:)
pause() { read -rt "$1" -u "$silence" || true; }

listens() { { : <>"/dev/tcp/127.0.0.1/$1"; } 2>/dev/null; }

# answers METHOD PORT PATH REGEX: whether the reply to an HTTP request matches.
answers() {
  local reply=''
  {
    printf '%s %s HTTP/1.0\r\nHost: localhost:%s\r\nContent-Length: 0\r\n\r\n' "$1" "$3" "$2" >&3
    read -rd '' -t 5 -u 3 reply || true
  } 2>/dev/null 3<>"/dev/tcp/127.0.0.1/$2" || return
  [[ $reply =~ $4 ]]
}

# Each line starts with "mrlab: ", which is how `mrlab up` and `mrlab status` find it in the log.
refuse() {
  printf 'mrlab: %s\n' "$@" >&2
  exit 78
}
