//! Random work in two clones, their team's server and their forks, held against a simple model.
//!
//! Each record comes with a file of its own, whose text has the record's id. So the tree alone says
//! which records must exist and on which path, whatever was done to the history. The id also says who
//! wrote the record, and only `dev` is trusted.
//!
//! | Word | It is in | It must never be in |
//! |---|---|---|
//! | private | Wording that was taken back | A server, or a clone's own notes refs |
//! | unsent | A record on a commit that stays at home | A server |
//! | skip | An agent's wording | A directive |
//!
//! What an agent does must leave every directive as it was. A server that is not enrolled may only gain its
//! owner's notes, on the commits that it gains in the same step.
//!
//! `MODEL_SEEDS=100..2100` plays other sequences, and `MODEL_PROGRAM` names another build to play them on.

mod steps;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{BINARY, Repo, column};
use steps::{ACTIONS, HELPERS, SET_UP, WRITING_ACTIONS};

const STEPS: usize = 14;
const PEOPLE: [&str; 2] = ["dev", "guest"];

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
    /// What each server that is not enrolled had after the last step.
    forks: BTreeMap<String, Holdings>,
}

/// The commits of a server, and its notes as lines of `git notes list`.
#[derive(Default)]
struct Holdings {
    commits: BTreeSet<String>,
    notes: BTreeSet<String>,
}

impl Holdings {
    fn of(server: &Repo) -> Self {
        let lines = |command| server.try_git(command).out.lines().map(str::to_owned).collect();
        Self { commits: lines("rev-list --branches"), notes: lines("notes --ref=scars list") }
    }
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
            forks: BTreeMap::new(),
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

    /// Where the notes have gone.
    fn check_servers(&mut self, who: &str, step: &str) -> Result<(), String> {
        self.root.cd(who).eventually(Repo::is_at_rest);
        if self.root.cd(who).git("log -p --glob=refs/notes/* --glob=refs/scars/*").contains("private") {
            return Err("a notes ref holds withdrawn text".into());
        }
        if !step.contains("push") && !step.contains("sync") {
            return Ok(());
        }
        let names =
            self.root.dir.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        for name in names.filter(|name| name == "remote.git" || name.starts_with(&format!("{who}-"))) {
            let server = self.root.cd(&name);
            let everything = server.everything().out;
            if everything.contains("private") || everything.contains("unsent") {
                return Err(format!("{name} holds text that was not for it"));
            }
            if name != "remote.git" {
                self.check_fork(who, name, &server)?;
            }
        }
        Ok(())
    }

    fn check_fork(&mut self, owner: &str, name: String, server: &Repo) -> Result<(), String> {
        let (before, now) = (self.forks.remove(&name).unwrap_or_default(), Holdings::of(server));
        let colleagues = format!("Record-Id: r-{}", PEOPLE.iter().find(|who| **who != owner).unwrap());
        for (note, commit) in now.notes.difference(&before.notes).filter_map(|line| line.split_once(' ')) {
            if !now.commits.contains(commit) || before.commits.contains(commit) {
                return Err(format!("{name} got a note on {commit}, which the push did not deliver"));
            }
            let (text, message) = (
                server.git(&format!("cat-file blob {note}")),
                server.git(&format!("cat-file commit {commit}")),
            );
            // An agent's record has the guest's id, whoever its user is.
            let is_colleagues = |line: &&str| line.starts_with(&colleagues) && !line.contains("r-guest9");
            if let Some(line) = text.lines().filter(is_colleagues).find(|line| !message.contains(line)) {
                return Err(format!("{name} got a colleague's note: {line}"));
            }
        }
        self.forks.insert(name, now);
        Ok(())
    }

    /// Whether a change that an agent has made to a record waits for review.
    fn waits(&self, who: &str, id: &str) -> bool {
        let review = self.root.cd(who).exec(&self.program, &format!("review {id} --json"), "").json();
        column(&review["waiting"], "concerns").concat().contains("proposed")
    }

    fn check(&self, who: &str, files: &BTreeMap<String, String>) -> Result<(), String> {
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
        records.iter().try_for_each(|record| self.check_record(who, record, files))
    }

    fn check_record(
        &self,
        who: &str,
        record: &Value,
        files: &BTreeMap<String, String>,
    ) -> Result<(), String> {
        let id = record["record_id"].as_str().unwrap();
        let is_flagged = |flag: &str| record["flags"].as_array().unwrap().contains(&flag.into());
        if record["grade"] == "directive" && !id.starts_with("r-dev") {
            return Err(format!("{id} is a directive"));
        }
        if record["grade"] == "directive" && record["trailers"].to_string().contains("skip") {
            return Err(format!("{id} is a directive in an agent's words"));
        }
        match files.get(id) {
            Some(file) if file.ends_with(".py") && record["paths"] != serde_json::json!([file]) => {
                Err(format!("{id} applies to {}, and not to {file}", record["paths"]))
            }
            Some(_) if is_flagged("reverted") => Err(format!("{id} is flagged as reverted")),
            None if !record["file"].is_null() && self.waits(who, id) => Ok(()),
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
        let is_changed = |before: BTreeMap<_, _>| {
            let after = play.directives(PEOPLE[who]);
            // Reverting a revert brings a directive back.
            before.iter().any(|(id, said)| after.get(id) != Some(said))
                || (after != before && !name.contains("revert"))
        };
        if directives.is_some_and(is_changed) {
            return Err(format!("seed {seed}: {name}, and a directive has changed\n{}", play.script));
        }
        if name.contains("revert") {
            play.reverted.extend(trees[who].keys().filter(|id| !files.contains_key(*id)).cloned());
        }
        play.check_servers(PEOPLE[who], &lines)
            .and_then(|()| play.check(PEOPLE[who], &files))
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
