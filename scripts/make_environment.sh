#!/bin/sh
# Builds .venv from the pinned versions, with the extras named in $1.
set -eu
"${PYTHON:-python3}" -c 'import sys; sys.version_info >= (3, 11) or sys.exit("TGAge needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
install=".venv/bin/pip install --quiet --disable-pip-version-check --constraint constraints.txt"

echo "Installing into .venv. The first time, this takes a few minutes."
if [ "$(uname)" = Linux ] && ! command -v nvidia-smi > /dev/null; then
    # The default build brings 3 GB of CUDA libraries.
    $install --no-deps --retries 0 --extra-index-url https://download.pytorch.org/whl/cpu torch
fi
$install --editable ".[$1]"
