#!/bin/sh
# Builds an environment in the folder $1 from the pinned versions. The other arguments go to pip.
set -eu
folder=$1
shift
"${PYTHON:-python3}" -c 'import sys; sys.version_info >= (3, 11) or sys.exit("TGAge needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
[ -x "$folder/bin/pip" ] || "${PYTHON:-python3}" -m venv "$folder"
install() {
    "$folder/bin/pip" install --quiet --disable-pip-version-check --constraint constraints.txt "$@"
}

echo "Installing into $folder. The first time, this takes a few minutes."
if [ "$(uname)" = Linux ] && ! command -v nvidia-smi > /dev/null; then
    # The default build brings 3 GB of CUDA libraries.
    install --no-deps --retries 0 --extra-index-url https://download.pytorch.org/whl/cpu torch
fi
install "$@"
