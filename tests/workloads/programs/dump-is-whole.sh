#!/bin/bash
# Succeeds if `latest` is a whole dump of the database that with-database.sh makes.
set -euo pipefail
[[ $(zcat latest | grep -cP '^\d+\t[0-9a-f]{32}$') == 100000 ]]
zcat latest | grep 'database dump complete'
