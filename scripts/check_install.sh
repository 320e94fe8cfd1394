#!/usr/bin/env bash
# Installs the committed code from a wheel and from a git URL, and runs the demo outside the checkout, the second time
# with neither the install nor the home folder writable. Usage: scripts/check_install.sh [PYTHON]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"

"${1:-python3}" -m venv env
env/bin/pip wheel -q --no-deps -w wheels "$checkout"
env/bin/pip install -q wheels/*.whl
env/bin/latentsig demo --out from-wheel

env/bin/pip install -q --force-reinstall --no-deps "git+file://$checkout"
find env -name '*.nb[ci]' -delete
mkdir home
chmod -R a-w env home
# Root ignores permissions unless it gives up that capability.
restricted=()
[ "$(id -u)" != 0 ] || restricted=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
env -u XDG_CACHE_HOME -u NUMBA_CACHE_DIR HOME="$work/home" "${restricted[@]}" env/bin/latentsig demo --out read-only
cmp from-wheel/signature.tsv read-only/signature.tsv
