#!/bin/bash
# psql reads a pipe, as a log filter does, and root may not see whether the server writes to that pipe.
# After SIGTERM, the server waits for psql to leave.
set -euo pipefail
as_postgres=(setpriv --reuid postgres --regid postgres --init-groups)

"${as_postgres[@]}" initdb --auth trust --no-sync >/dev/null
"${as_postgres[@]}" postgres -k "$PGHOST" &
until pg_isready --quiet --username postgres; do sleep 0.1; done
psql --no-psqlrc --username postgres <<'END'
\out ready
SELECT now() \watch 1
END
echo ended
