#!/bin/bash
# nginx drops its connections on SIGTERM, and finishes them on SIGQUIT.
trap 'kill -QUIT $!; wait' TERM
"$@" &
wait
