//! What the people, their agents and the forge may do, in shell.

pub const SET_UP: &str = r#"
git init -q --bare -b main remote.git
# It always takes notes. An `update` hook would not do, as git keeps the commits that one refuses.
mkdir -p remote.git/hooks; printf '#!/bin/sh\n! grep -q " refs/heads/" || [ ! -e ../refuse ]\n' > remote.git/hooks/pre-receive
chmod +x remote.git/hooks/pre-receive
git clone -q remote.git forge 2>/dev/null
(cd forge; git config user.name forge; git config user.email forge@example.com
 echo base > base.txt; git add .; git commit -qm Start; git push -q origin main)
for name in dev guest; do (
  git clone -q -c user.name=$name -c user.email=$name@example.com -c scars.trustedAuthor=dev@example.com remote.git $name
  git clone -q --bare remote.git $name-fork.git
  cd $name; git remote add fork ../$name-fork.git; git scars init >/dev/null
) done
"#;

/// What the steps are written in. Only commits that are not pushed are rewritten.
pub const HELPERS: &str = r#"
export GIT_EDITOR=true
write() { for n in 1 2 3 4; do echo "value_$n = compute('$1', $n)"; done > "$1.py"; git add "$1.py"; }
unpushed() { [ "$(git rev-list --count --first-parent origin/main..HEAD)" -ge "$1" ]; }
replay() { edit=$1; shift; GIT_SEQUENCE_EDITOR="sed -i.bak '$edit'" git rebase -q -i "$@" origin/main; }
any_file() { git ls-files '*.py' | tail -n "$1" | head -n 1; }
settle() {
  for command in rebase cherry-pick revert merge; do git $command --abort 2>/dev/null; done
  git reset -q --hard; git switch -q main
}
correct="sed -i.bak s/private/mind/"
hasty() { write "$1"; git scars record --id "$1" --warn "private $2"; git commit -qm "Add $2"; }
as_agent() { target=$(git grep -ohE 'r-dev[0-9]+' | tail -n 1); [ -n "$target" ] && CLAUDECODE=1 sh -c "$1" - "$target"; }
plain() { echo "$1" > "$1.txt"; git add "$1.txt"; git commit -qm "Plain $1"; }
regretted() { git scars record --warn "$1 $2"; plain "$2"; }
erase="sed -i.bak -E '/Warn: (private|unsent)/,+2d'"
any_scar() { git ls-files .gitscars/scars | tail -n "$1" | head -n 1; }
meddle() { if [ "$1" = 1 ]; then git rm -qf "$2"; else sed -i s/mind/skip/ "$2"; git add "$2"; fi; }
clash() { git switch -qc "side$1"; echo side > "$1.txt"; git add "$1.txt"; git commit -qm "Side $1"; git switch -q main; plain "$1"; }
sync() { git pull -q --rebase && git push -q; }
"#;

/// Each step, in which `ID` is a new record's id, `N` a number that is new, and `K` one of 1, 2 and 3.
pub const ACTIONS: [(&str, &str); 56] = [
    ("commit", "write ID; git commit -qm 'Add N' -m 'Warn: mind N\nRecord-Id: ID\nProvenance: authored'"),
    ("record", "write ID; git scars record --id ID --warn 'mind N'; git commit -qm 'Add N'"),
    ("note", "write ID; git commit -qm 'Add N'; git scars record --id ID --warn 'mind N' --commit HEAD"),
    ("record into HEAD", "write ID; git commit -qm 'Add N'; git scars record --id ID --warn 'mind N' --amend"),
    (
        "scar file",
        "mkdir -p .gitscars/scars; printf -- '---\\nid: ID\\nlesson: mind N\\nreview:\\n  status: approved\\nlifecycle:\\n  state: active\\n---\\n' > .gitscars/scars/N.md
         git add .gitscars/scars; git commit -qm 'Scar N'",
    ),
    ("plain commit", "echo plain N > N.txt; git add N.txt; git commit -qm 'Plain N'"),
    ("amend", "unpushed 1 && git commit -q --amend --no-edit --reset-author"),
    ("amend the message", "unpushed 1 && git commit -q --amend -m 'Amended N'"),
    ("amend without hooks", "unpushed 1 && git -c core.hooksPath=/dev/null commit -q --amend -m 'Unseen N' && git scars doctor --fix"),
    ("reword", "unpushed K && GIT_EDITOR=\"sed -i.bak '1s/.*/Reworded N/'\" replay 'Ks/^pick/reword/'"),
    ("fixup", "unpushed 2 && replay '2,Ks/^pick/fixup/'"),
    ("squash", "unpushed 2 && replay '2,Ks/^pick/squash/'"),
    (
        "edit",
        "unpushed K && replay 'Ks/^pick/edit/' && echo inserted N > N.txt && git add N.txt && git commit -qm 'Inserted N' && git rebase --continue",
    ),
    ("exec", "unpushed 1 && replay '' --exec 'git commit -q --amend --no-edit --allow-empty --signoff'"),
    ("drop", "unpushed K && { replay 'Ks/^pick/drop/' || git rebase --skip; }"),
    (
        "skip",
        "file=$(git diff --name-only --diff-filter=A origin/main...HEAD -- '*.py' | head -n 1); [ -n \"$file\" ] &&
         git switch -qc clashN origin/main && echo clash N > \"$file\" && git add \"$file\" && git commit -qm 'Clash N' &&
         git switch -q main && { git rebase -q clashN || git rebase --skip; }",
    ),
    ("abort", "unpushed 2 && replay '2s/^pick/fixup/' --exec false; git rebase --abort"),
    (
        "cherry-pick",
        "git switch -qc sideN; write ID; git commit -qm 'Add N'; git scars record --id ID --warn 'mind N' --commit HEAD
         git switch -q main; echo N > N.txt; git add N.txt; git commit -qm 'Plain N'; git cherry-pick sideN",
    ),
    ("revert", "git revert --no-edit $(git rev-list --first-parent --no-merges --min-parents=1 -K HEAD | tail -n 1)"),
    ("reset and commit again", "unpushed K && git reset -q --soft HEAD~K && git reset -q && git add -A && git commit -qm 'Again N'"),
    ("reset for good", "unpushed 1 && git reset -q --hard HEAD~"),
    (
        "stash",
        "write ID; git scars record --id ID --warn 'mind N'; git stash -q; git switch -qc hotN
         echo hot N > N.txt; git add N.txt; git commit -qm 'Hotfix N'; git switch -q main; git merge -q hotN
         git stash pop -q; git commit -qam 'Add N'",
    ),
    ("merge", "git fetch -q origin main; git merge -q --no-edit origin/main"),
    (
        "squash-merge",
        "unpushed 1 && git branch sideN && git reset -q --hard origin/main && git merge -q --squash sideN && git commit -qm 'Squashed N'",
    ),
    ("offer a branch", "git push -qf origin HEAD:refs/heads/offer"),
    ("squash what is offered", "git fetch -q && git merge -q --squash origin/offer && git commit -q --no-edit"),
    ("rename", "file=$(any_file K); [ -n \"$file\" ] && git mv \"$file\" movedN.py && git commit -qm 'Rename N'"),
    (
        "a forge's squash",
        "git pull -q --rebase && unpushed 1 && git push -q origin HEAD:refs/heads/prN &&
         (cd ../forge; git fetch -q; git reset -q --hard origin/main; git merge -q --squash origin/prN && git commit -qm 'Landed (#N)' && git push -q origin main :prN) &&
         git branch doneN && git reset -q --hard origin/main && git pull -q --prune && git branch -qD doneN && git push -q",
    ),
    ("refused push", "write ID; git scars record --id ID --warn 'unsent N'; git commit -qm 'Add N'; touch ../refuse; git push -q origin HEAD:refs/heads/wipN; rm ../refuse; git reset -q --hard HEAD~"),
    ("correct by amending", "hasty ID N; GIT_EDITOR=$correct git commit -q --amend"),
    ("correct by rewording", "hasty ID N; GIT_EDITOR=$correct git -c sequence.editor='sed -i.bak s/^pick/reword/' rebase -q -i HEAD~"),
    (
        "correct by a fixup",
        "hasty ID N; echo N > N.txt; git add N.txt; git commit -qm 'Plain N'
         GIT_EDITOR=$correct git commit -q --fixup=reword:HEAD~; git rebase -q -i --autosquash HEAD~3",
    ),
    ("correct by editing", "write ID; git commit -qm 'Add N'; git scars record --id ID --warn 'private N' --commit HEAD; GIT_EDITOR=$correct git scars edit ID"),
    (
        "delete in the editor",
        "echo N > N.txt; git add N.txt; git scars record --warn 'private N'; git commit -qm 'Plain N'
         GIT_EDITOR='sed -i.bak 2,5d' git commit -q --amend",
    ),
    (
        "delete in a squash",
        "regretted private N; plain Nb; GIT_EDITOR=$erase git -c sequence.editor='sed -i.bak 2s/^pick/squash/' rebase -q -i HEAD~2",
    ),
    ("delete in a pick", "git switch -qc sideN; regretted unsent N; git switch -q main; plain Nb; GIT_EDITOR=$erase git cherry-pick -e sideN"),
    (
        "delete in a squash-merge",
        "git switch -qc sideN; regretted private N; plain Nb; git switch -q main; git merge -q --squash sideN; GIT_EDITOR=$erase git commit -q",
    ),
    ("delete in a reused message", "regretted private N; git reset -q --soft HEAD~; GIT_EDITOR=$erase git commit -q -c ORIG_HEAD"),
    (
        "delete after a conflict",
        "git switch -qc sideN; echo side > N.txt; git add N.txt; git commit -qm 'Side N'; git switch -q main; regretted private N
         git rebase -q sideN || { echo both > N.txt; git add N.txt; GIT_EDITOR=$erase git rebase --continue; }",
    ),
    ("push to a fork", "git push -qf fork HEAD:refs/heads/topicK"),
    ("pull and push to a fork", "git pull -q --rebase; git push -qf fork HEAD:refs/heads/main"),
    (
        "push to a changed address",
        "moved=../${PWD##*/}-N.git; git init -q --bare $moved; git remote set-url origin $moved; git push -q origin HEAD:refs/heads/main
         git remote set-url origin ../remote.git; git fetch -q --prune",
    ),
    ("dry run", "git push -qn origin HEAD:refs/heads/tryN; git push -qn fork HEAD:refs/heads/tryN"),
    ("an agent commits past the hooks", "file=$(any_scar 1); [ -n \"$file\" ] && (export CLAUDECODE=1; meddle K $file; git commit -qnm 'Tidy N')"),
    (
        "an agent settles a merge",
        "file=$(any_scar 1); clash N; (export CLAUDECODE=1; git merge -q sideN || { echo both > N.txt; meddle K $file; git commit -qa --no-edit; })",
    ),
    (
        "an agent settles a rebase",
        "file=$(any_scar 1); clash N
         (export CLAUDECODE=1; git rebase -q sideN || { echo both > N.txt; git add N.txt; meddle K $file; git rebase --continue; })",
    ),
    (
        "an agent squashes and rewords",
        "unpushed 2 && [ -z \"$(git log origin/main..HEAD --merges)$(git log origin/main..HEAD --format=%ae | grep -v ${PWD##*/})\" ] &&
         (export CLAUDECODE=1 GIT_EDITOR='sed -i.bak s/mind/skip/'; replay '2s/^pick/squash/')",
    ),
    ("an agent reverts", "CLAUDECODE=1 git revert --no-edit $(git rev-list --first-parent --no-merges --min-parents=1 -K HEAD | tail -n 1)"),
    (
        "decline what agents want",
        "for id in $(git scars review --list | grep proposed | grep -oE 'r-(dev|guest)[0-9]+' | sort -u); do git scars review $id --decline; done; git commit -qam 'Decline N'",
    ),
    ("drop a record", "git scars record --id r-goneN --warn 'private N' --commit HEAD; git scars record --drop r-goneN"),
    ("an agent retires", "as_agent 'git scars retire $1; git commit -qam Retire'"),
    ("an agent edits", "as_agent 'GIT_EDITOR=\"sed -i.bak s/mind/private/\" git scars edit $1; git commit -qam Edit'"),
    (
        "an agent supersedes",
        "write r-guest9N; as_agent 'git commit -qm \"Add N\" -m \"Warn: mind N\nSupersedes: $1\nRecord-Id: r-guest9N\nProvenance: authored\"'",
    ),
    (
        "an agent supersedes past the hooks",
        "write r-guest9N; as_agent 'git commit -qnm \"Add N\" -m \"Warn: mind N\nSupersedes: $1\nRecord-Id: r-guest9N\nProvenance: authored\"'",
    ),
    ("pull", "git pull -q --rebase"),
    ("push", "sync"),
];
/// The first so many actions write a record, and a sequence starts with a few of them.
pub const WRITING_ACTIONS: usize = 5;
