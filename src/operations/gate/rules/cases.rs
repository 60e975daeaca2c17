//! Small real histories, for the table of cases beside each rule.

use std::collections::BTreeMap;

use super::table::Group;
use crate::operations::gate::case::Subject;
use crate::operations::gate::{Finding, pass};
use crate::protocol::oid::Oid;
use crate::protocol::trust::{Policy, Writer};
use crate::repository::git::{Scratch, ScratchCommit};
use crate::{Changes, Repo};

pub type Files<'a> = &'a [(&'a str, &'a str)];

const AUTHOR: &str = "Dev <dev@example.com>";
/// The user's own settings must not decide a case.
const SETTINGS: &str =
    "[core]\nautocrlf = false\nexcludesFile =\n[scars]\nprecedents = true\nminConfidence = medium\n";

pub const PAY: &str = "src/pay.py";
pub const UNCHECKED: &str = "def pay(order):\n    ledger = open_ledger(order.owner)\n    ledger.subtract(order.total)\n    \
                             notify_owner(order.owner)\n";
pub const CHECK: &str =
    "    if order.total > account_balance(order.owner):\n        raise Overdrawn(order.owner, order.total)\n";
pub const SCAR: &str = ".gitscars/scars/pay.md";

/// [`UNCHECKED`] with some lines before the payment.
pub fn pay_with(lines: &str) -> String {
    UNCHECKED.replace("    ledger.sub", &format!("{lines}    ledger.sub"))
}

/// A message with a record of these trailers.
pub fn record(trailers: &str) -> String {
    format!("Change payments\n\n{trailers}\nRecord-Id: r-pay001\nProvenance: authored\n")
}

/// An approved, active scar on [`PAY`], with more lines of front matter. Indented ones go on with its anchors.
pub fn scar(more: &str) -> String {
    let state = "review:\n  status: approved\n  reviewer: dev\nlifecycle:\n  state: active";
    format!(
        "---\nid: pay\ntitle: Overdraft\nlesson: Check it.\nseverity: high\n{state}\nanchors:\n  files: [{PAY}]\n{more}---\n"
    )
}

pub struct History {
    scratch: Scratch,
    pub commits: Vec<Oid>,
}

impl History {
    /// It starts with [`UNCHECKED`].
    pub fn new() -> Self {
        Self { scratch: Scratch::new().unwrap(), commits: Vec::new() }
            .commit("Add payments", &[(PAY, UNCHECKED)])
    }

    pub fn tip(&self) -> Oid {
        *self.commits.last().unwrap()
    }

    pub fn commit(self, message: &str, files: Files) -> Self {
        let parents = Vec::from_iter(self.commits.len().checked_sub(1));
        self.commit_on(&parents, message, files)
    }

    /// `parents` are positions among its commits. An empty text deletes a file.
    pub fn commit_on(mut self, parents: &[usize], message: &str, files: Files) -> Self {
        let write = |(path, text): &(&str, &str)| {
            ((*path).to_owned(), (!text.is_empty()).then(|| (*text).to_owned()))
        };
        let commit = ScratchCommit {
            parents: parents.iter().map(|position| self.commits[*position]).collect(),
            author: Writer::parse(AUTHOR),
            time: 1_700_000_000 + parents.iter().max().map_or(0, |parent| *parent as i64 + 1),
            message: message.to_owned(),
            writes: files.iter().map(write).collect(),
        };
        self.commits.push(self.scratch.commit(&commit).unwrap());
        self
    }

    /// Checks it out, with these files written over it.
    pub fn open(&self, work: Files) -> Repo {
        let config = self.scratch.path().join(".git/config");
        std::fs::write(&config, std::fs::read_to_string(&config).unwrap() + SETTINGS).unwrap();
        let work: BTreeMap<_, _> =
            work.iter().map(|(path, text)| ((*path).to_owned(), (*text).to_owned())).collect();
        self.scratch.check_out(Writer::parse(AUTHOR), &work).unwrap();
        Repo::options().trust(Policy::trusting([AUTHOR])).index(false).open(self.scratch.path()).unwrap()
    }

    /// The names of the rules that speak up, in their order.
    pub fn judge(&self, work: Files, subject: &Subject, groups: &[Group]) -> String {
        let found = pass::judge(&self.open(work), subject, groups).unwrap();
        let name = |finding: &Finding| finding.rule.kind().to_owned();
        let all = [&found.matches, &found.precedents, &found.of_scars, &found.gates, &found.twins];
        let weak = found.weak_matches.iter().map(|finding| format!("weak {}", name(finding)));
        all.into_iter().flatten().map(name).chain(weak).collect::<Vec<_>>().join(", ")
    }

    /// The same, of some uncommitted work.
    pub fn judge_work(&self, work: Files, groups: &[Group]) -> String {
        self.judge(work, &Subject::change(Changes::uncommitted()), groups)
    }

    /// The same, of its commits after the one at this position.
    pub fn judge_since(&self, position: usize, groups: &[Group]) -> String {
        self.judge(&[], &Subject::change(Changes::Since(self.commits[position].to_string())), groups)
    }
}
