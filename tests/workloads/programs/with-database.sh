#!/bin/bash
# usage: with-database.sh COMMAND...
# Starts a PostgreSQL of 100,000 rows as a daemon, leaves an older backup in `latest`, and becomes the command.
set -euo pipefail
PATH=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1):$PATH
export PGDATA=$PWD/data PGHOST=$PWD PGUSER=postgres
as_postgres=(/usr/bin/setpriv --reuid postgres --regid postgres --init-groups)

"${as_postgres[@]}" initdb --auth trust --no-sync >/dev/null
"${as_postgres[@]}" pg_ctl --silent --wait --log log --options "-k $PGHOST -c listen_addresses= -F" start
psql --no-psqlrc --quiet --command 'CREATE TABLE orders AS SELECT n, md5(n::text) FROM generate_series(1, 100000) n'
echo older | gzip >latest
exec "$@"
