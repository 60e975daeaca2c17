//! Random work in two clones and a remote, held against a simple model.
//!
//! Each record comes with a file of its own, whose text has the record's id. So the tree alone says
//! which records must exist and on which path, whatever was done to the history. The id also says who
//! wrote the record, and only `dev` is trusted.
//!
//! Wording that is taken back, or whose push is refused, has the word "private". The remote must never
//! hold that. What an agent does must leave every directive as it was.
//!
//! `MODEL_SEEDS=100..2100` plays other sequences, and `MODEL_PROGRAM` names another build to play them on.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{BINARY, Repo};

const STEPS: usize = 14;
const PEOPLE: [&str; 2] = ["dev", "guest"];

const SET_UP: &str = r#"
git init -q --bare -b main remote.git
# It always takes notes. An `update` hook would not do, as git keeps the commits that one refuses.
mkdir -p remote.git/hooks; printf '#!/bin/sh\n! grep -q " refs/heads/" || [ ! -e ../refuse ]\n' > remote.git/hooks/pre-receive
chmod +x remote.git/hooks/pre-receive
git clone -q remote.git forge 2>/dev/null
(cd forge; git config user.name forge; git config user.email forge@example.com
 echo base > base.txt; git add .; git commit -qm Start; git push -q origin main)
for name in dev guest; do (
  git clone -q -c user.name=$name -c user.email=$name@example.com -c scars.trustedAuthor=dev@example.com remote.git $name
  cd $name; git scars init >/dev/null; echo .gitscars/config.yaml >> .git/info/exclude
) done
"#;

/// What the steps are written in. Only commits that are not pushed are rewritten.
const HELPERS: &str = r#"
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
sync() { git pull -q --rebase && git push -q; }
"#;

/// Each step, in which `ID` is a new record's id, `N` a number that is new, and `K` one of 1, 2 and 3.
const ACTIONS: [(&str, &str); 41] = [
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
    ("refused push", "hasty ID N; touch ../refuse; git push -q origin HEAD:refs/heads/wipN; rm ../refuse; git reset -q --hard HEAD~"),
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
const WRITING_ACTIONS: usize = 5;

/// SplitMix64, so that a seed means the same sequence everywhere.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }
}

struct Play {
    root: Repo,
    program: String,
    /// All that was run, for a person to run again.
    script: String,
    /// The records whose file a revert has taken out at some time.
    reverted: BTreeSet<String>,
}

impl Play {
    fn new() -> Self {
        let program = std::env::var("MODEL_PROGRAM").unwrap_or(BINARY.to_owned());
        let folder = std::path::Path::new(&program).parent().unwrap().display().to_string();
        let root = Repo::nowhere().env("PATH", &format!("{folder}:{}", std::env::var("PATH").unwrap()));
        root.exec("sh", "-e", SET_UP).code(0);
        Self {
            root,
            program,
            script: format!("cd \"$(mktemp -d)\"{SET_UP}{HELPERS}"),
            reverted: BTreeSet::new(),
        }
    }

    /// Runs a step, and returns the path of each record's file afterwards.
    fn run(&mut self, who: &str, name: &str, lines: &str) -> BTreeMap<String, String> {
        let step = format!("# {name}\n(cd {who}\n{lines}\nsettle)\n");
        self.script += &step;
        let listing = "git grep -oE -m 1 'r-(dev|guest)[0-9]+' HEAD";
        let done =
            self.root.exec("sh", "", format!("{HELPERS}{{ {step} }} </dev/null >&2; cd {who}; {listing}"));
        assert!(!done.err.contains("did not finish"), "{}\n{}", done.err, self.script);
        let entry = |line: &str| {
            line.strip_prefix("HEAD:")?.split_once(':').map(|(file, id)| (id.to_owned(), file.to_owned()))
        };
        done.out.lines().filter_map(entry).collect()
    }

    fn records(&self, who: &str, options: &str) -> Value {
        self.root.cd(who).exec(&self.program, &format!("query --json {options}"), "").json()
    }

    /// What each directive says, by its id.
    fn directives(&self, who: &str) -> BTreeMap<String, Value> {
        let answer = self.records(who, "");
        let directives = answer["records"].as_array().unwrap().iter().filter(|it| it["grade"] == "directive");
        directives.map(|record| (record["record_id"].to_string(), record["trailers"].clone())).collect()
    }

    fn check(&self, who: &str, files: &BTreeMap<String, String>) -> Result<(), String> {
        if self.root.cd("remote.git").everything().out.contains("private") {
            return Err("the remote holds withdrawn text".into());
        }
        let answer = self.records(who, "");
        if answer != self.records(who, "--no-index") {
            return Err("the index and a plain reading disagree".into());
        }
        if answer["stranded"].get(0).is_some() {
            return Err(format!("stranded: {}", answer["stranded"]));
        }
        let records = answer["records"].as_array().unwrap();
        if let Some(id) = files.keys().find(|id| !records.iter().any(|record| record["record_id"] == **id)) {
            return Err(format!("{id} is lost"));
        }
        records.iter().try_for_each(|record| self.check_record(record, files))
    }

    fn check_record(&self, record: &Value, files: &BTreeMap<String, String>) -> Result<(), String> {
        let id = record["record_id"].as_str().unwrap();
        let is_flagged = |flag: &str| record["flags"].as_array().unwrap().contains(&flag.into());
        if record["grade"] == "directive" && !id.starts_with("r-dev") {
            return Err(format!("{id} is a directive"));
        }
        match files.get(id) {
            Some(file) if file.ends_with(".py") && record["paths"] != serde_json::json!([file]) => {
                Err(format!("{id} applies to {}, and not to {file}", record["paths"]))
            }
            Some(_) if is_flagged("reverted") => Err(format!("{id} is flagged as reverted")),
            None if !self.reverted.contains(id) => Err(format!("{id} has outlived its commit")),
            None if !is_flagged("reverted") && !is_flagged("contested") => {
                Err(format!("{id} has outlived its revert"))
            }
            _ => Ok(()),
        }
    }
}

fn play(seed: u64) -> Result<(), String> {
    let (mut dice, mut play) = (Dice(seed), Play::new());
    let (mut who, mut trees) = (dice.below(2), [BTreeMap::new(), BTreeMap::new()]);
    for number in 100..100 + STEPS {
        // People do a few things in a row, which gives the rewrites something to work on.
        who = if dice.below(4) == 0 { 1 - who } else { who };
        let has_little = trees[who].len() < 2;
        let (name, template) = ACTIONS[dice.below(if has_little { WRITING_ACTIONS } else { ACTIONS.len() })];
        let lines = template
            .replace("ID", &format!("r-{}{number}", PEOPLE[who]))
            .replace('K', &(1 + dice.below(3)).to_string())
            .replace('N', &number.to_string());
        let directives = name.starts_with("an agent").then(|| play.directives(PEOPLE[who]));
        let files = play.run(PEOPLE[who], name, &lines);
        if directives.is_some_and(|before| before != play.directives(PEOPLE[who])) {
            return Err(format!("seed {seed}: {name}, and a directive has changed\n{}", play.script));
        }
        if name == "revert" {
            play.reverted.extend(trees[who].keys().filter(|id| !files.contains_key(*id)).cloned());
        }
        play.check(PEOPLE[who], &files)
            .map_err(|fault| format!("seed {seed}, after {name}: {fault}\n{}", play.script))?;
        trees[who] = files;
    }
    Ok(())
}

#[test]
fn records_keep_to_their_changes() {
    let seeds = std::env::var("MODEL_SEEDS").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").expect("MODEL_SEEDS is FIRST..END");
    let failures: Vec<_> =
        (first.parse().unwrap()..end.parse().unwrap()).filter_map(|seed| play(seed).err()).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}
