# shellcheck shell=bash disable=SC2154,SC2034  # sourced by launch, which sets $command and uses $run
# Adjusts the arguments of a command that a student typed from a handout for another installation.

# shellcheck source=hadoop/libexec/handouts/hdfs-user.sh
source /opt/hadoop/libexec/handouts/hdfs-user.sh

# A handout's own folder of settings does not exist here, or holds the copies that `furnish` made.
if [[ ! -d $HADOOP_CONF_DIR || $HADOOP_CONF_DIR -ef /usr/local/hadoop/etc/hadoop ]]; then
  if [[ ! -d $HADOOP_CONF_DIR ]]; then echo "There is no folder '$HADOOP_CONF_DIR'. The lab's settings apply." >&2; fi
  export HADOOP_CONF_DIR=$HADOOP_HOME/etc/hadoop
fi

# Handouts make the home folder of their user in HDFS, and rely on relative paths from then on.
choose_user_by_folder() {
  local path
  [[ ! ${MRLAB_HDFS_USER:-} && $HADOOP_USER_NAME == "$remembered_user" ]] || return 0
  for path; do
    if [[ $path =~ ^/user/(hadoop|root)(/|$) ]]; then HADOOP_USER_NAME=${BASH_REMATCH[1]}; fi
  done
  remember_user "$HADOOP_USER_NAME"
}

# Sets $local_paths to the arguments that may be a job's input, and name a file or folder in this shell.
find_local_paths() {
  local word previous=''
  local_paths=()
  for word; do
    if [[ ($previous != -* || $previous == -input) && -e $word ]]; then local_paths+=("$word"); fi
    previous=$word
  done
}

# Copies a job's log, and ends it with advice if the input that Hadoop missed in HDFS is one of $local_paths.
explain_missing_input() {
  local line path relative missing=''
  while IFS= read -r line || [[ $line ]]; do
    printf '%s\n' "$line"
    [[ $line == *"Input path does not exist: hdfs://"* ]] || continue
    for path in "${local_paths[@]%/}"; do
      relative=${path#./}
      if [[ $line == */"${relative#/}" ]]; then missing=$path; fi
    done
  done
  [[ $missing ]] || return 0
  echo "'$missing' exists in this shell, but a job reads its input from HDFS. Copy it there first:"
  if [[ ${missing#./} == */* ]]; then echo "  hdfs dfs -mkdir -p $(printf %q "${missing%/*}/")"; fi
  echo "  hdfs dfs -put $(printf '%q %q' "$missing" "$missing")"
}

# Many handouts begin in Hadoop's standalone mode, in which a job reads local files.
run_and_explain() { { "$@" 2>&1 >&3 3>&- | explain_missing_input >&2; } 3>&1; }

if [[ $command =~ ^d?fs$ && ${1:-} == -mkdir ]]; then
  choose_user_by_folder "${@:2}"
  # The lab has made these folders already, which is no reason to fail.
  if [[ $* =~ ^-mkdir(\ /user(/hadoop|/hduser|/root)?/?)+$ ]]; then set -- -mkdir -p "${@:2}"; fi
elif [[ $command == jar && $# -gt 0 ]]; then
  case ${1##*/} in
    hadoop*streaming*.jar) own_jar=${streaming_jar[0]} ;;
    hadoop*examples*.jar) own_jar=$(echo "$share"/mapreduce/hadoop-mapreduce-examples-*.jar) ;;
    *) own_jar='' ;;
  esac
  if [[ $own_jar && ! -e $1 ]]; then
    echo "There is no $1. The lab's ${own_jar##*/} takes its place." >&2
    set -- "$own_jar" "${@:2}"
  fi
  if [[ $own_jar == "${streaming_jar[0]}" ]]; then
    mapfile -d '' -t words < <(/usr/bin/python3 -IS /opt/hadoop/libexec/handouts/ship_scripts.py "${@:2}")
    wait $!
    set -- "$1" "${words[@]}"
  fi
  find_local_paths "${@:2}"
  if ((${#local_paths[@]})); then run=run_and_explain; fi
fi
