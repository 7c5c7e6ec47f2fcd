#!/bin/sh
# Runs the demo from a wheel, in an environment that has only what the wheel asks for.
set -eu
folder=$(mktemp -d)
tgage() {
    env -i PATH="$PATH" HOME="$folder" HF_HUB_OFFLINE=1 "$folder/venv/bin/tgage" "$@"
}
trap 'tgage db stop || true; rm -r "$folder"' EXIT

.venv/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$folder" .
sh scripts/make_environment.sh "$folder/venv" --no-compile "$folder"/tgage-*.whl
cp examples/residents.csv "$folder"
cd "$folder"
tgage demo
tgage score-table residents.csv --out scored.xlsx
tgage dags dags
test -s dags/tgage_nightly.py
