# shellcheck shell=bash
# Decides who the shell's commands are in HDFS, and so where a relative path lies.
# That is root, as for mrlab itself, until the student becomes hadoop. MRLAB_HDFS_USER overrules this choice.

user_file=/home/hadoop/.hdfs-user
remembered_user=root
if [[ -r $user_file && $(<"$user_file") == hadoop ]]; then remembered_user=hadoop; fi
if [[ ${HADOOP_USER_NAME:-} == root ]]; then HADOOP_USER_NAME=${MRLAB_HDFS_USER:-$remembered_user}; fi

remember_user() {
  [[ $1 != "$remembered_user" && -w ${user_file%/*} ]] || return 0
  echo "$1" >"$user_file"
  echo "From now on you are $1 in HDFS, and a relative path there lies in /user/$1." \
    "'hdfs dfs -mkdir -p /user/$remembered_user' changes that back." >&2
}
