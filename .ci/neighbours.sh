#!/usr/bin/env bash
# Checks git-scars beside the real tools that share a repository with it: Git LFS, git-filter-repo,
# jj, libgit2, the pre-commit framework and lefthook. They and git-scars have to be on PATH.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_CONFIG_GLOBAL=$scratch/gitconfig GIT_CONFIG_NOSYSTEM=1 XDG_CONFIG_HOME=$scratch PRE_COMMIT_HOME=$scratch/cache
export JJ_USER=dev JJ_EMAIL=dev@example.com
git config --global user.name dev
git config --global user.email dev@example.com
git config --global init.defaultBranch main
git config --global scars.trustedAuthor dev@example.com

# A new repository with a remote, as the current directory.
start() {
    git init -q --bare "$scratch/$1.git"
    git init -q "$scratch/$1"
    cd "$scratch/$1"
    git remote add origin "file://$scratch/$1.git"
    seq 3 >base.txt
    git add .
    git commit -qm Start
}

# Commits the file NAME.py, with the record r-NAME in a note.
noted() {
    seq -f "$1_value_%g = compute()" 9 >"$1.py"
    git add "$1.py"
    git commit -qm "Add $1"
    git scars record --commit HEAD --id "r-$1" --warn "mind $1"
}

# Runs a command, whatever its exit status, and requires a text in what it prints.
says() {
    local output
    output=$("${@:2}" 2>&1 || true)
    [[ $output == *"$1"* ]] || { printf 'no "%s" from %s:\n%s\n' "$1" "${*:2}" "$output" && return 1; }
}

has() {
    says "r-$1  directive" git scars query "$1.py"
    says '1 record.' git scars query "$1.py"
}

published() { says "r-$2" git -C "$scratch/$1.git" log --notes=scars main; }

lfs_uploads() {
    git lfs track '*.bin'
    echo "$1" >image.bin
    git add .
    noted assets
    git push -q origin main
    says objects/ find "$scratch/$1.git/lfs" -type f
    published "$1" assets
}

lfs_first() {
    git lfs install --local
    git scars init
    lfs_uploads lfs_first
}

lfs_later() {
    git scars init
    git lfs install --local --skip-repo
    lfs_uploads lfs_later
}

filter_repo() {
    git scars init
    noted parser
    git filter-repo --force --invert-paths --path base.txt
    says stranded git scars query
    git commit --allow-empty -m Next
    has parser
}

jujutsu() {
    git scars init
    noted parser
    noted writer
    noted reader
    jj git init --colocate
    echo rewritten >parser.py
    jj squash --into 'description(glob:"Add parser*")' -u
    says stranded git scars query
    git scars doctor --fix
    has parser
    has writer
    has reader
    jj squash -r @- -u
    git scars doctor --fix
    has parser
    has writer
    has reader
}

libgit2() {
    git scars init
    noted parser
    python3 -c 'import pygit2; r = pygit2.Repository("."); r.amend_commit(r.head.target, "HEAD", message="Other")'
    says stranded git scars query
    git push -q origin main
    has parser
    published libgit2 parser
}

# A hook manager's own jobs and ours all run, and a dry run through it publishes nothing.
managed() {
    git scars record --id r-parser --warn w
    seq 9 >parser.py
    git add .
    git commit -qm 'Add the parser'
    says 'Record-Id: r-parser' git log -1
    git push -qn origin main
    [ -z "$(git ls-remote origin)" ]
    git push -q origin main
    published "$1" parser
    says pushed cat .git/log
    says committed cat .git/log
    says 'all in place' git scars doctor
}

pre_commit_settings() {
    cat >.pre-commit-config.yaml <<'END'
default_install_hook_types: [pre-commit, commit-msg, pre-push]
repos:
  - repo: local
    hooks:
      - {id: a, name: a, language: system, entry: sh -c 'echo committed >>.git/log', stages: [pre-commit]}
      - {id: b, name: b, language: system, entry: sh -c 'echo pushed >>.git/log', stages: [pre-push]}
END
    pre-commit install
}

pre_commit_first() {
    pre_commit_settings
    git scars init
    managed pre_commit_first
}

pre_commit_later() {
    git scars init
    pre_commit_settings
    managed pre_commit_later
}

lefthook_later() {
    git scars init
    printf '%s:\n  commands:\n    own:\n      run: echo %s >>.git/log\n' pre-commit committed pre-push pushed >lefthook.yml
    lefthook install
    says 'not set up: pre-commit, ' git scars doctor
    git scars hook status --json |
        python3 -c 'import json, sys; print(*(hook["lines"] or "" for hook in json.load(sys.stdin)["hooks"]), sep="\n")' >lefthook-local.yml
    lefthook install
    managed lefthook_later
}

for check in lfs_first lfs_later filter_repo jujutsu libgit2 pre_commit_first pre_commit_later lefthook_later; do
    set +e
    (
        set -e
        start "$check"
        "$check"
    ) >"$scratch/log" 2>&1
    status=$?
    set -e
    [ "$status" = 0 ] || { cat "$scratch/log" && echo "$check ... FAILED" && exit 1; }
    echo "$check ... ok"
done
