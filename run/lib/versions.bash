# shellcheck shell=bash disable=SC2154,SC2034  # part of no-python.bash
# Chooses between the versions of Hadoop, as src/mrlab/lab/versions.py and lifecycle.py do.

# use_hadoop VERSION: exports what sets that version apart, and sets $config and $image to match.
use_hadoop() {
  local file=$root/hadoop/versions/${1%%.*}.env
  if [ -f "$file" ]; then
    set -a
    # shellcheck source=hadoop/versions/2.env
    . "$file"
    set +a
  fi
  if [ "$1" != "${MRLAB_HADOOP_MAJOR-}" ] && [ "$1" != "${MRLAB_HADOOP_RELEASE-}" ]; then
    fail 2 "MRLAB_HADOOP must be 2 or 3, not '$1'."
  fi
  config=$(compose --profile ide config)
  image=$(configured image)
}

# Prints the version in an image or a container, or the chosen version if there is no such thing.
hadoop_of() {
  local variables
  variables=$(docker inspect --format '{{.Config.Env}}' "$1" 2>/dev/null) || variables=MRLAB_HADOOP=$MRLAB_HADOOP_MAJOR
  if [[ $variables =~ MRLAB_HADOOP=([0-9]) ]]; then echo "${BASH_REMATCH[1]}"; else echo 2; fi
}

has_other_version() { [ "$(hadoop_of "$project-network-1")" != "$MRLAB_HADOOP_MAJOR" ]; }

stop_other_version() {
  local activity
  has_other_version || return 0
  activity=$(current_activity)
  if [ -n "$activity" ]; then
    fail 1 "The lab cannot change to Hadoop $MRLAB_HADOOP_RELEASE, because it is in use ($activity)." \
      "Wait for that to end, or end it with \`$MRLAB_COMMAND down\`."
  fi
  echo "Changing to Hadoop $MRLAB_HADOOP_RELEASE. Each version keeps its own files in HDFS." >&2
  down
}
