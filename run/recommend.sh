#!/usr/bin/env bash
# Runs the job and keeps its result for the service. --serve [--port N] then starts the service.
set -eu
mrlab=$(dirname "$0")/mrlab
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

output=${root#"$PWD"/}/output/recommend
[ "$root" != "$PWD" ] || output=output/recommend
serve=false
makes_result=true
run_arguments=()
serve_arguments=()
while [ $# -gt 0 ]; do
  case $1 in
    --) break ;;
    --serve) serve=true ;;
    --port | --output)
      [ $# -gt 1 ] || { echo "Error: $1 needs a value." >&2; exit 2; }
      option=$1=$2
      shift 2
      set -- "$option" "$@"
      continue
      ;;
    --port=*) serve_arguments=(--port "${1#*=}") ;;
    --output=*) output=${1#*=} ;;
    --dry-run | --help) makes_result=false; run_arguments+=("$1") ;;
    *) run_arguments+=("$1") ;;
  esac
  shift
done

# In bash 3.2, `set -u` takes an empty array for an unset one.
"$mrlab" run recommend --output "$output" ${run_arguments[@]+"${run_arguments[@]}"} "$@"
$makes_result || exit 0

service=("$mrlab" serve "$output" ${serve_arguments[@]+"${serve_arguments[@]}"})
if $serve; then
  exec "${service[@]}"
fi
printf '\nTo serve this result:%s\n' "$(printf ' %q' "${service[@]}")" >&2
