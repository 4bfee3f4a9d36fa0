#!/bin/bash
# The usual way to pass SIGTERM on to a command.
trap 'kill $!; wait' TERM
"$@" &
wait
