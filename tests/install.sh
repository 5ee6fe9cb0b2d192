#!/usr/bin/env bash
# Installs a built wheel, and then this repository's git URL, each into a fresh environment outside the checkout,
# and uses the command there as a new user would. The argument is the Python to use.
set -euo pipefail
python=$1
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$python" -m pip wheel --quiet --no-deps --wheel-dir "$scratch/dist" "$checkout"
for source in "$scratch"/dist/*.whl "git+file://$checkout"; do
  cd "$(mktemp -d "$scratch/user.XXXX")"
  "$python" -m venv environment
  environment/bin/pip install --quiet --no-compile "$source"
  hcverify=environment/bin/hcverify
  cat > spec.toml <<'SPEC'
model = "gaussian"
trials = 2
seed = 1

[grid]
n = 40
k = 10
mu = [1.0, 2.5]
SPEC
  $hcverify generate gaussian --n 60 --k 12 --mu 2 --seed 1 --out case.npz
  $hcverify certify case.npz --proof proof.npz --report report.html
  $hcverify check case.npz proof.npz --exact
  $hcverify solve case.npz --k 6 --proof best.npz
  $hcverify check case.npz best.npz --expect optimal
  $hcverify sweep spec.toml --out sweep
  $hcverify selftest --examples 2
done
