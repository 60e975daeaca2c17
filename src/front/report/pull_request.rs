//! The Markdown that a reviewer reads: a line for each thing, the most pressing first.

use git_scars::gate::{Finding, RecordChange, RecordChangeKind, Rule};
use git_scars::retrieve::ChangeReport;
use git_scars::text::count;
use git_scars::{Grade, Precedent, Record};

use super::forge::Forge;
use crate::front::render::findings::{closed_gate, verb};
use crate::front::render::markdown::{self, WITHHELD, code, prose};

/// The first line, by which the workflow finds its own comment.
const MARKER: &str = "<!-- git scars report -->";
/// GitHub refuses a comment of more than 65,536 characters. This leaves room for the last lines.
const MOST_BYTES: usize = 60_000;
const LONGEST_TEXT: usize = 110;
// How many of each are in plain sight.
const OBJECTIONS: usize = 8;
const RECORD_CHANGES: usize = 3;
const RECORDS: usize = 3;
/// How many more are folded away.
const FOLDED: usize = 5;

struct Items<'a> {
    forge: Option<&'a Forge>,
    tip: Option<String>,
}

impl Items<'_> {
    fn link(&self, label: &str, target: impl FnOnce(&Forge) -> Option<String>) -> String {
        self.forge
            .and_then(target)
            .map_or_else(|| code(label), |address| format!("[{}]({address})", code(label)))
    }

    fn place(&self, label: &str, path: &str, line: usize) -> String {
        self.link(label, |forge| Some(forge.line(self.tip.as_ref()?, path, line)))
    }

    fn line(&self, path: &str, line: usize) -> String {
        self.place(&format!("{path}:{line}"), path, line)
    }

    fn commit(&self, label: &str, id: Option<&String>) -> String {
        self.link(label, |forge| Some(forge.commit(id?)))
    }

    fn record(&self, record: &Record, is_at_tip: bool) -> String {
        let name = match &record.file {
            Some(file) if is_at_tip => self.place(record.name(), &file.path, 1),
            _ => self.commit(record.name(), record.commits.first()),
        };
        let advice = markdown::advice(record, LONGEST_TEXT);
        let more = if advice.len() > 1 { format!(" *(+{} more)*", advice.len() - 1) } else { String::new() };
        format!("{name} ({}) {}{more}", record.grade, advice[0])
    }

    fn of_finding(&self, found: &Finding) -> String {
        format!("{} {}", self.what_it_says(found), prose(&found.advice, 2 * LONGEST_TEXT))
            .trim_end()
            .to_owned()
    }

    fn what_it_says(&self, found: &Finding) -> String {
        let place = self.line(found.path.as_deref().unwrap_or_default(), found.line);
        if let Some(precedent) = &found.precedent {
            return format!("{place} {} {}", verb(found.rule), self.story(precedent));
        }
        let (pattern, words) =
            (code(&found.against.clipped(LONGEST_TEXT)), prose(&found.against, LONGEST_TEXT));
        let reason = prose(&found.reason, LONGEST_TEXT);
        let what_it_does = match found.rule {
            Rule::Pattern if found.removed => format!("removes {pattern}, required by"),
            Rule::Pattern => format!("has {pattern}, forbidden by"),
            Rule::Revival => format!("brings back “{words}”, ruled out by"),
            Rule::Reversal => format!("undoes “{words}”, of"),
            _ => {
                return format!(
                    "{place}{}: {reason}",
                    found.name().map(|id| format!(" {}", code(id))).unwrap_or_default()
                );
            }
        };
        let name =
            self.commit(found.name().unwrap_or_default(), found.commit().map(|id| id.to_string()).as_ref());
        match found.grade().unwrap_or(Grade::Claim) {
            Grade::Blocked => format!("{place} goes against {name}. {WITHHELD}"),
            grade => format!("{place} {what_it_does} {name} ({grade}): {reason}"),
        }
    }

    fn story(&self, precedent: &Precedent) -> String {
        let commit = self.commit(&precedent.commit.short(), Some(&precedent.commit.to_string()));
        if precedent.grade == Grade::Blocked {
            return format!("{commit} {WITHHELD}");
        }
        let mut story = format!("{commit} “{}”", prose(&precedent.subject, LONGEST_TEXT));
        let why = precedent.explanation();
        if !why.is_empty() {
            story += &format!(" — {}", prose(&why, LONGEST_TEXT));
        }
        if let Some(test) = &precedent.test {
            story += &format!(" ({})", self.place(file_name(test), test, 1));
        }
        story
    }

    fn of_test(&self, test: &git_scars::gate::GuardingTest) -> String {
        let command = crate::front::render::command_line(&test.command);
        let command = if command.is_empty() { command } else { format!(" ({})", code(&command)) };
        format!("{}: {}{command}", self.place(&test.path, &test.path, 1), prose(&test.reason, LONGEST_TEXT))
    }

    fn of_precedent(&self, precedent: &Precedent) -> String {
        let file = code(file_name(&precedent.path));
        format!("{file}, {} of {}: {}", precedent.kind, precedent.date.date_naive(), self.story(precedent))
    }

    fn of_record_change(&self, RecordChange { kind, record, weakening, .. }: &RecordChange) -> String {
        let how = weakening.as_ref().map(|how| format!(" **This {how}.**")).unwrap_or_default();
        format!("*{kind}* {}{how}", self.record(record, *kind != RecordChangeKind::Removes))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[derive(Default)]
struct Comment {
    text: String,
    /// The items that are not in plain sight.
    rest: Vec<String>,
}

impl Comment {
    /// Adds an item if there is room for it.
    fn item(&mut self, item: &str) -> bool {
        let fits = self.text.len() + item.len() < MOST_BYTES;
        if fits {
            self.text += &format!("- {item}\n");
        }
        fits
    }

    fn section(&mut self, title: &str, items: Vec<String>, in_sight: usize) {
        if !items.is_empty() {
            let share = if items.len() > in_sight {
                format!(" ({in_sight} of {})", items.len())
            } else {
                String::new()
            };
            self.text += &format!("\n**{title}**{share}\n");
        }
        for (index, item) in items.into_iter().enumerate() {
            if index >= in_sight || !self.item(&item) {
                self.rest.push(item);
            }
        }
    }

    fn fold(&mut self) {
        let rest = std::mem::take(&mut self.rest);
        if rest.is_empty() {
            return;
        }
        self.text += &format!("\n<details><summary>{} more on these files</summary>\n\n", rest.len());
        let shown = rest.iter().take(FOLDED).filter(|item| self.item(item)).count();
        if shown < rest.len() {
            self.text += &format!("- … and {} that `git scars report --json` lists\n", rest.len() - shown);
        }
        self.text += "</details>\n";
    }
}

/// Empty if there is nothing to say.
pub fn render(report: &ChangeReport, forge: Option<&Forge>) -> String {
    let gaps = report.sources.gaps();
    if report.is_empty() && gaps.is_empty() {
        return String::new();
    }
    let items = Items { forge, tip: report.tip.map(|tip| tip.to_string()) };
    let verdict = match report.objections().count() {
        0 if !report.gates.is_empty() => "no objections, but a gate waits for a person".to_owned(),
        0 if gaps.is_empty() => "no objections".to_owned(),
        0 => "not all could be checked".to_owned(),
        objections => count(objections, "objection"),
    };
    let mut comment = Comment { text: format!("{MARKER}\n### git scars: {verdict}\n"), ..Comment::default() };

    comment.section(
        "Objections",
        report.objections().map(|found| items.of_finding(found)).collect(),
        OBJECTIONS,
    );
    let gates = report.gates.iter().map(|gate| prose(&closed_gate(gate), 2 * LONGEST_TEXT));
    comment.section("Closed gates", gates.collect(), RECORDS);

    let gaps = gaps.iter().map(|gap| format!("*Not seen:* {}", prose(gap, 2 * LONGEST_TEXT)));
    comment.section("This report is incomplete", gaps.collect(), RECORDS);

    let record_changes = report.record_changes.iter().map(|changed| items.of_record_change(changed));
    comment.section("Records in this change", record_changes.collect(), RECORD_CHANGES);

    let of_records =
        |records: &[Record]| records.iter().map(|record| items.record(record, true)).collect::<Vec<_>>();
    comment.section("Records behind the changed lines", of_records(&report.behind), RECORDS);
    let precedents = report.precedents.iter().map(|precedent| items.of_precedent(precedent));
    let title = if report.has_more_precedents { "Some of the past fixes" } else { "Past fixes" };
    comment.section(&format!("{title} behind the changed lines"), precedents.collect(), RECORDS);

    comment.section(
        "Tests that guard it",
        report.tests.iter().map(|test| items.of_test(test)).collect(),
        RECORDS,
    );
    comment.rest.extend(of_records(&report.others));
    comment.fold();
    comment.text
}
