#!/bin/sh
# A new user's first day, with the git-scars on PATH. It needs only git, a POSIX shell, awk and sed, on any system.
set -eu
scratch=$(mktemp -d)
# On Windows, the folder cannot go while work in the background is still in it.
trap 'cd / && rm -rf "$scratch" || true' EXIT
cd "$scratch"
export GIT_CONFIG_GLOBAL="$scratch/gitconfig" GIT_CONFIG_NOSYSTEM=1
git config --global user.name dev
git config --global user.email dev@example.com
git config --global init.defaultBranch main
# As Git for Windows is installed.
git config --global core.autocrlf true
git config --global core.safecrlf false
# A busy machine must not turn an answer into "later".
git config --global scars.agentWait 8000
git config --global scars.timeout 60

fail() {
    echo "$1" >&2
    exit 1
}

# The command must succeed, or report a finding, and print these words.
says() {
    expected=$1
    shift
    output=$("$@" 2>&1) || [ $? = 1 ] || fail "\`$*\` fails: $output"
    case $output in
    *"did not finish"* | *"Could not"*) fail "\`$*\` complains: $output" ;;
    *"$expected"*) ;;
    *) fail "\`$*\` does not say \"$expected\": $output" ;;
    esac
}

# For what a push leaves to the background.
soon_says() {
    tries=0
    until (says "$@") 2>/dev/null || [ $((tries += 1)) = 30 ]; do sleep 1; done
    says "$@"
}

# A thousand commits to forty files, of which every fifth is a fix, as `git fast-import` reads them.
history() {
    awk 'function commit(subject, file) {
        printf "commit refs/heads/main\ncommitter dev <dev@example.com> %d +0000\n", 1600000000 + 3600 * ++made
        printf "data <<END\n%s\nEND\nM 644 inline %s\ndata <<END\n%s\nEND\n", subject, file, text[file]
    }
    BEGIN {
        for (n = 1; n <= 998; n++) {
            file = "shop/part_" n % 40 ".py"
            text[file] = text[file] "def price_" n "(order):\n    return order.total * rate_of(" n ")\n"
            commit(n % 5 ? "Add price " n : "Fix a wrong total in price " n " (#" n ")", file)
        }
        start = "def find_member(rows, number):\n"
        end = "    row = rows.fetch(number)\n    return row.name"
        text["shop/members.py"] = start end
        commit("Look members up", "shop/members.py")
        text["shop/members.py"] = start "    if rows.is_closed():\n        rows = reopen_cursor(rows)\n" end
        commit("Fix a crash on a closed cursor (#1000)", "shop/members.py")
    }' | tr -d '\r'
}

git init -q --bare server.git
history | git -C server.git fast-import --quiet
git clone -q --no-local server.git "my project"
cd "my project"

# An earlier hook, which reads a file beside itself.
mkdir -p .git/hooks
echo 'echo "the house rules hold"' >.git/hooks/rules.sh
# shellcheck disable=SC2016
printf '#!/bin/sh\n. "$(dirname "$0")/rules.sh"\n' >.git/hooks/commit-msg
chmod +x .git/hooks/commit-msg
hooks_before=$(ls -A .git/hooks && cat .git/hooks/commit-msg)

says "8 of 8" git scars init --trust-me --agent claude
says "Indexed 1000 commits" git scars index

# Questions, which the history alone answers.
says "closed cursor" git scars why shop/members.py:2
says "closed cursor" git scars recall --task "It crashes when the cursor is closed"
git show HEAD~:shop/members.py >shop/members.py
says "closed cursor" git scars guard
git checkout -q shop/members.py

# A record, committed by an editor that does not have the program on its PATH.
git switch -q -c pool
echo "size = 1" >pool.py
git add pool.py
git scars record --ruled-out Redis --because "nobody is on call" >/dev/null
editors_path=$(echo "$PATH" | sed "s|$(dirname "$(command -v git-scars)")|/nowhere|g")
says "the house rules hold" env PATH="$editors_path" git commit -qm "Keep the pool in the process"
says "Ruled-out: Redis" git log -1
says "nobody is on call" git scars guard --proposal "Let's add Redis"
says 'grade="directive"' git scars inject pool.py

# A second one in a note. Both outlast an amendment and a rebase.
git scars record --commit HEAD --warn "keep the pool small" >/dev/null
echo 'echo "the new rules hold"' >.git/hooks/rules.sh
says "the new rules hold" git commit -q --amend -m "Keep one pool in each process"
git switch -q main
echo "days = 7" >cache.py
git add cache.py
says "" git commit -qm "Cache prices for a week"
says "" git rebase -q main pool
says "nobody is on call" git scars query pool.py
says "keep the pool small" git scars query pool.py

# The notes follow a real push, and no other.
says "" git push -q --dry-run origin pool:main
[ -z "$(git -C ../server.git for-each-ref refs/notes)" ] || fail "a dry run has published the notes"
says "published the notes" git push -q origin pool:main
git scars record --commit HEAD~ --warn "prices change on Mondays" >/dev/null
git tag v1
says "" git push -q origin v1
soon_says "Mondays" git -C ../server.git notes --ref scars show v1~

# A colleague gets them.
git clone -q ../server.git ../second
says "8 of 8" git -C ../second scars init
says "keep the pool small" git -C ../second scars query pool.py

# An agent's hook, by the line in its settings.
line=$(sed -n 's/.*"command": "\(.* hook agent .*\)",*$/\1/p' .claude/settings.json | sed 1q)
echo '{"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "pool.py"}}' >../payload
says "keep the pool small" sh -c "$line" <../payload

git gc -q
says "in order" git scars

says "Every record is kept" git scars init --remove
[ "$(ls -A .git/hooks && cat .git/hooks/commit-msg)" = "$hooks_before" ] || fail "hooks are left: $(ls -A .git/hooks)"
[ ! -e .git/hooks.before-scars ] || fail "the folder of earlier hooks is left"
[ -z "$(git status --short)" ] || fail "files are left: $(git status --short)"
says "keep the pool small" git notes --ref scars show HEAD
echo "$(command -v git-scars) ... ok"
