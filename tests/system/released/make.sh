#!/usr/bin/env bash
# make.sh CHECKOUT NAME: stores what a released mrlab leaves on a user's machine, for test_released_data.py.
# CHECKOUT is a checkout of that release. Export a free COMPOSE_PROJECT_NAME, MRLAB_PORT_PREFIX and MRLAB_IMAGE first.
set -euo pipefail
checkout=$(cd "$1" && pwd)
target=$(cd "$(dirname "$0")" && pwd)/$2
: "${COMPOSE_PROJECT_NAME:?}" "${MRLAB_PORT_PREFIX:?}" "${MRLAB_IMAGE:?}"
mrlab() { PYTHONPATH=$checkout/src python -P -m mrlab "$@"; }

mkdir -p "$target"
cd "$(mktemp -d)"
for kind in streaming mrjob java; do mrlab new "my-$kind" --kind "$kind"; done
mrlab run ./my-streaming --on local --output result
tar --create --gzip --format=posix --owner=0 --group=0 --numeric-owner --file "$target/folders.tar.gz" ./*

# With two workers and one copy of each block, each worker holds part of the files.
mrlab up --workers 2
mkdir notes
for number in {1..12}; do echo "note $number" >"notes/作业 $number.txt"; done
mrlab shell hadoop fs -put notes
mrlab run wordcount --on lab
mrlab down
mounts=()
for volume in namenode datanode datanode2; do mounts+=(--volume "${COMPOSE_PROJECT_NAME}_$volume:/volumes/$volume"); done
docker run --rm "${mounts[@]}" "$MRLAB_IMAGE" tar -czC /volumes . >"$target/volumes.tar.gz"
mrlab reset --yes
