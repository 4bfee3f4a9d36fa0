#!/bin/bash
# usage: postgres-first-run.sh early|late
# The steps of the official image's entrypoint: leave root, make a cluster, run the user's script against a temporary
# server, and become the real one. A later start finds the cluster, and never runs the script again.
set -euo pipefail
((EUID != 0)) || exec setpriv --reuid postgres --regid postgres --init-groups "$0" "$@"

initdb --auth trust --no-sync >/dev/null
pg_ctl --wait --options "-k $PGHOST -c listen_addresses=" start
# A late stop finds that psql has run for most of this script's life.
if [[ $1 == late ]]; then lead=$((2 * (SECONDS + 1))); else lead=0; fi
psql --no-psqlrc --set ON_ERROR_STOP=1 --set "lead=$lead" --file first-run.sql
pg_ctl --wait --mode fast stop
exec postgres -k "$PGHOST"
