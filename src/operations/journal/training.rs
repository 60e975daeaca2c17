//! Traces, scars and ruled-out alternatives as examples for fine-tuning.

use serde_json::{Value, json};

use super::files::Trace;
use crate::Result;
use crate::protocol::fold::Record;
use crate::protocol::record::Kind;
use crate::protocol::text::{named_enum, neutralise};
use crate::protocol::trust::{screen, secrets};
use crate::repository::Repo;
use crate::repository::sources::Sources;

named_enum! {
    /// The form of an example.
    pub enum Layout {
        /// `instruction`, `input` and `output`.
        Instruction = "instruction",
        /// A chat.
        Messages = "messages",
    }
}

/// Data for fine-tuning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Examples {
    /// What could be seen.
    pub sources: Sources,
    /// One JSON object for each example.
    pub lines: Vec<Value>,
    /// How many were left out for hostile text or a secret.
    pub withheld: usize,
}

/// An instruction, its input and the answer.
type Example = [String; 3];

fn of_trace(trace: &Trace) -> Example {
    let options: String = trace.options.iter().map(|choice| format!("\n- {}", choice.option)).collect();
    let verdicts = trace.options.iter().map(|choice| {
        let (verb, colon) = (
            if choice.chosen { "Choose" } else { "Reject" },
            if choice.reason.is_empty() { "" } else { ": " },
        );
        format!("{verb} {}{colon}{}", choice.option, choice.reason)
    });
    let ends = [("Outcome", &trace.outcome), ("Learned", &trace.learned)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty());
    let answer: Vec<_> = verdicts.chain(ends.map(|(label, text)| format!("{label}: {text}"))).collect();
    [
        "Decide between the options, and say why.".into(),
        format!("{}{options}", trace.situation),
        answer.join("\n"),
    ]
}

fn of_record(record: &Record) -> impl Iterator<Item = Example> {
    let context = record.values("X-Scar-Title").next().or(record.subject.as_deref()).unwrap_or_default();
    record.advice().filter_map(move |advice| match advice.kind {
        Kind::Warn => {
            Some(["Say what must be kept in mind after this.".into(), context.into(), advice.text.into()])
        }
        Kind::RuledOut => Some([
            "Judge this approach.".into(),
            format!("{context}\nApproach: {}", advice.text),
            format!("Ruled out: {}", advice.reason),
        ]),
        Kind::Limit => None,
    })
}

impl Repo {
    /// The decision traces and the active records, as examples for fine-tuning.
    pub fn training_examples(&self, layout: Layout) -> Result<Examples> {
        let (report, traces) = (self.query(&crate::Query::default())?, self.journal()?.traces()?);
        let standing = report.records.iter().filter(|record| !record.flags.contains(&crate::Flag::Reverted));
        let all = traces.entries.iter().map(of_trace).chain(standing.flat_map(of_record));
        let all = all.filter(|[.., answer]| !answer.is_empty());
        let (safe, unsafe_): (Vec<_>, Vec<_>) = all.partition(|example| {
            example.iter().all(|text| !screen::is_hostile(text) && secrets::find(text).is_none())
        });
        let line = |example: &Example| {
            let [instruction, input, output] = example.each_ref().map(|text| neutralise(text));
            match layout {
                Layout::Instruction => {
                    json!({ "instruction": instruction, "input": input, "output": output })
                }
                Layout::Messages => json!({ "messages": [
                    { "role": "user", "content": format!("{instruction}\n\n{input}") },
                    { "role": "assistant", "content": output },
                ] }),
            }
        };
        let blocked = report.records.iter().filter(|record| record.grade == crate::Grade::Blocked).count();
        let mut sources = report.sources;
        sources.unreadable.extend(traces.unreadable);
        Ok(Examples { sources, lines: safe.iter().map(line).collect(), withheld: unsafe_.len() + blocked })
    }
}
