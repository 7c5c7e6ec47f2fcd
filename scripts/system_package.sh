#!/bin/sh
# Installs a program with the system's package manager: its Debian, Fedora and Homebrew names.
set -eu
[ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
echo "Installing $1."
if command -v apt-get > /dev/null; then
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1"
elif command -v dnf > /dev/null; then
    $as_root dnf install -y "$2"
elif command -v brew > /dev/null; then
    brew install "$3"
else
    echo "Found none of apt-get, dnf and brew. Install $1, then run make again." >&2
    exit 1
fi
