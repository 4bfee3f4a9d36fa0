#!/bin/bash
# usage: postgres-has-table.sh TABLE
# Recovers the cluster that a container left, and succeeds if it has the table.
set -euo pipefail
rm -f "$PGDATA/postmaster.pid"
setpriv --reuid postgres --regid postgres --init-groups \
  postgres --single -F -c exit_on_error=on postgres <<<"TABLE $1"
