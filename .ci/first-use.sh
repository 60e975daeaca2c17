#!/usr/bin/env bash
# What a new user does first, with the git-scars on PATH, on any system.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_CONFIG_GLOBAL=$scratch/gitconfig GIT_CONFIG_NOSYSTEM=1
git config --global user.name dev
git config --global user.email dev@example.com
git init -q "$scratch/my project"
cd "$scratch/my project"

says() {
    local expected=$1 output
    shift
    output=$("$@" 2>&1) || true
    [[ $output == *"$expected"* ]] || { echo "\`$*\` does not say \"$expected\": $output" && exit 1; }
}

says "8 of 8" git scars init --trust-me
echo "size = 1" >pool.py
git add -A
git scars record --ruled-out Redis --because "nobody is on call" >/dev/null
# An editor that knows of no virtual environment, and of no Node.
git=$(command -v git)
PATH=/usr/bin:/bin "$git" commit -qm "Keep the pool in the process"
says "Ruled-out: Redis" git log -1
says "nobody is on call" git scars guard --proposal "Let's add Redis"
says 'grade="directive"' git scars inject pool.py
echo "$(command -v git-scars) ... ok"
