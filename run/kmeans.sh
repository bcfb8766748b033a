#!/usr/bin/env bash
exec "$(dirname "$0")/mrlab" run kmeans "$@"
