#!/bin/sh
# Rewrites constraints.txt from what .venv holds.
set -eu
{
    echo "# The versions that the tests run on. Written by: make pin"
    .venv/bin/pip freeze --exclude-editable --exclude tgage | sed 's/+cpu$//'
} > constraints.txt
