# shellcheck shell=bash
# Helpers for the start and health scripts. They poll while five JVMs start, so they avoid starting processes.

# shellcheck source=hadoop/libexec/ports.sh
source "$HADOOP_HOME/libexec/ports.sh"

# pause SECONDS: sleeps by reading from a pipe that nothing writes to.
exec {silence}<> <(:)
pause() { read -rt "$1" -u "$silence" || true; }

listens() { { : <>"/dev/tcp/127.0.0.1/$1"; } 2>/dev/null; }

# answers METHOD PORT PATH REGEX: succeeds if the reply to that HTTP request matches the regex.
answers() {
  local reply=''
  {
    printf '%s %s HTTP/1.0\r\nHost: localhost:%s\r\nContent-Length: 0\r\n\r\n' "$1" "$3" "$2" >&3
    read -rd '' -t 5 -u 3 reply || true
  } 2>/dev/null 3<>"/dev/tcp/127.0.0.1/$2" || return
  [[ $reply =~ $4 ]]
}

# In safe mode this fails even if the folder exists, so it also shows that HDFS is writable.
make_hdfs_home() { answers PUT "$namenode_port" "/webhdfs/v1/user/$1?op=MKDIRS&user.name=$1" '"boolean":true'; }

# Exits with a message for the user. `mrlab up` and `mrlab status` find its lines in the log by their prefix.
refuse() {
  printf 'mrlab: %s\n' "$@" >&2
  exit 78
}
