#!/usr/bin/env bash
# Installs the wheel from dist/ in a temporary folder, and runs Python there, outside the checkout.
# usage: tools/with-wheel.sh PYTHON ARGUMENT...
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT

PIP_ROOT_USER_ACTION=ignore "$1" -m pip install --quiet --no-index --no-deps --target "$site" "$root"/dist/scoria-*.whl
cd "$site"
PYTHONPATH=$site PYTHONDONTWRITEBYTECODE=1 "$@"
