#!/usr/bin/env bash
# What `make run` does: answers SQL if given, or else surveys ROOT, or else asks the demo a question.
set -euo pipefail

root=${ROOT:-demo}
root=${root/#\~\//$HOME/}
[ -n "${ROOT:-}" ] || [ -d demo ] || bin/alidade demo demo >/dev/null

if [ -n "${SQL:-}" ]; then
  exec bin/alidade sql --root "$root" -- "$SQL"
elif [ -n "${ROOT:-}" ]; then
  printf '\nWhat is in %s, and how large is it on the ground?\n\n' "$root"
  exec bin/alidade overview --root "$root"
fi

sql='SELECT t.name, t.name_zh, count(s.geom) AS schools, round(any_value(ST_Area(t.geom)) / 1e6, 1) AS km2
FROM townships t LEFT JOIN schools s ON ST_Contains(t.geom, s.geom)
GROUP BY ALL ORDER BY schools DESC, t.name'
printf '\nHow many schools has each township of the demo county, and how large is it?\n\n%s\n\n' "$sql"
exec bin/alidade sql --root demo "$sql"
