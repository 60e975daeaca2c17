#!/usr/bin/env bash
# Builds every package from a debug build, installs each outside the checkout, and uses it.
# With --cargo, it also installs from `cargo package` and from a git URL, which takes two more builds.
# It needs maturin, wheel, pre-commit, npm and man, and no git-scars on PATH.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$project/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

use() { PATH=$scratch/$1:$PATH "$project/.ci/first-use.sh"; }

# Git answers `git scars --help` with the page that man finds.
has_manual() { [[ $(PATH=$scratch/$1:$PATH MANPATH='' man -w git-scars) == "$scratch"/* ]]; }

python3 "$project/packaging/build.py" --debug --out dist >/dev/null
(cd dist && sha256sum --check --quiet SHA256SUMS)

python3 -m venv venv
venv/bin/pip install -q dist/*.whl
use venv/bin
has_manual venv/bin

# The manual's line, then a clean install from its lock file, here and as on another system. No registry is asked.
mkdir node
(
    cd node
    echo '{}' >package.json
    export npm_config_offline=true npm_config_cache=$scratch/npm-cache npm_config_loglevel=error npm_config_audit=false
    npm install --save-dev ../dist/*.tgz
    npm ci --os=darwin --cpu=arm64
    npm ci
) >/dev/null
use node/node_modules/.bin
test -s node/node_modules/git-scars/share/man/man1/git-scars.1

mkdir archive
tar -xzf dist/*.tar.gz -C archive --strip-components 1
test -s archive/completions/_git-scars
use archive/bin
has_manual archive/bin

# The pre-commit framework installs the wheel by the lines of the manual.
git init -q hooked
# shellcheck disable=SC2016
sed -n '/^```yaml/,/^```$/{/^```/d;p}' "$project/docs/ci.md" |
    sed "s|URL_OF_THE_WHEEL|$(echo "$scratch"/dist/*.whl)|" >hooked/.pre-commit-config.yaml
printf 'Subject\n\nWarn: mind it\nBlast: huge\n' >hooked/message
(
    cd hooked
    git add -A
    output=$(PRE_COMMIT_HOME=$scratch/cache pre-commit run --hook-stage commit-msg --commit-msg-filename message) || true
    [[ $output == *"Blast: huge"* ]] || { echo "$output" && exit 1; }
)
pre-commit validate-manifest "$project/.pre-commit-hooks.yaml"
echo "pre-commit ... ok"

[ "${1:-}" = --cargo ] || exit 0

cargo package -q --locked --allow-dirty --no-verify --manifest-path "$project/Cargo.toml"
mkdir crate
tar -xzf "$CARGO_TARGET_DIR"/package/git-scars-*.crate -C crate --strip-components 1
cargo install -q --debug --locked --path crate --root from-crate
use from-crate/bin

# A repository of its own, as the checkout may be shallow or have changes.
git init -q source
git -C "$project" ls-files -z --cached --others --exclude-standard | tar -C "$project" --null -cT - | tar -xC source
git -C source add -A
git -C source -c user.name=dev -c user.email=dev@example.com commit -qm Source
cargo install -q --debug --locked --git "file://$scratch/source" --root from-git
use from-git/bin
