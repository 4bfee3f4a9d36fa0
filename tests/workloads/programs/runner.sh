#!/bin/bash
# usage: runner.sh SECONDS
# As a CI runner's entrypoint: polls until the runner has finished its job, and only then stops it.
trap 'while [[ -e busy ]]; do sleep 0.2; done; kill $!; wait' TERM
touch busy
(
  ./job.py "$1"
  rm busy
  exec sleep infinity
) &
wait
