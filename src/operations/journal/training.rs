//! Traces, scars and ruled-out alternatives as examples for fine-tuning.

use serde_json::{Value, json};

use super::files::Trace;
use crate::protocol::fold::Record;
use crate::protocol::record::{Flag, Grade, Key, Kind};
use crate::protocol::text::named_enum;
use crate::protocol::trust::{screen, secrets};
use crate::repository::Repo;
use crate::repository::sources::Sources;
use crate::{Result, Shown};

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

struct TrainingExample {
    instruction: &'static str,
    input: String,
    output: String,
}

impl TrainingExample {
    fn is_safe(&self) -> bool {
        [&self.input, &self.output]
            .iter()
            .all(|text| !screen::is_hostile(text) && !Shown::passed(text).contains(secrets::REDACTED))
    }

    fn to_json(&self, layout: Layout) -> Value {
        let instruction = self.instruction;
        let input = Shown::passed(&self.input);
        let output = Shown::passed(&self.output);
        match layout {
            Layout::Instruction => json!({ "instruction": instruction, "input": input, "output": output }),
            Layout::Messages => json!({ "messages": [
                { "role": "user", "content": format!("{instruction}\n\n{input}") },
                { "role": "assistant", "content": output },
            ] }),
        }
    }
}

fn of_trace(trace: &Trace) -> TrainingExample {
    let mut input = trace.situation.clone();
    let mut answer = Vec::new();
    for choice in &trace.options {
        input += &format!("\n- {}", choice.option);
        let verb = if choice.chosen { "Choose" } else { "Reject" };
        let colon = if choice.reason.is_empty() { "" } else { ": " };
        answer.push(format!("{verb} {}{colon}{}", choice.option, choice.reason));
    }
    for (label, text) in [("Outcome", &trace.outcome), ("Learned", &trace.learned)] {
        if !text.is_empty() {
            answer.push(format!("{label}: {text}"));
        }
    }
    TrainingExample {
        instruction: "Decide between the options, and say why.",
        input,
        output: answer.join("\n"),
    }
}

fn of_record(record: &Record) -> impl Iterator<Item = TrainingExample> {
    let context = record.get(Key::Title).or(record.subject.as_deref()).unwrap_or_default();
    record.advice().filter_map(move |advice| match advice.kind {
        Kind::Warn => Some(TrainingExample {
            instruction: "Say what must be kept in mind after this.",
            input: context.into(),
            output: advice.text.into(),
        }),
        Kind::RuledOut => Some(TrainingExample {
            instruction: "Judge this approach.",
            input: format!("{context}\nApproach: {}", advice.text),
            output: format!("Ruled out: {}", advice.reason),
        }),
        Kind::Limit => None,
    })
}

impl Repo {
    /// The decision traces and the active records, as examples for fine-tuning.
    pub fn training_examples(&self, layout: Layout) -> Result<Examples> {
        let report = self.query(&crate::Query::default())?;
        let traces = self.journal()?.traces()?;
        let standing = report.records.iter().filter(|record| !record.flags.contains(&Flag::Reverted));
        let examples = traces.entries.iter().map(of_trace).chain(standing.flat_map(of_record));

        let mut lines = Vec::new();
        // A blocked record has no text, and so gives no example to count below.
        let mut withheld = report.records.iter().filter(|record| record.grade == Grade::Blocked).count();
        for example in examples.filter(|example| !example.output.is_empty()) {
            if example.is_safe() {
                lines.push(example.to_json(layout));
            } else {
                withheld += 1;
            }
        }
        let mut sources = report.sources;
        sources.unreadable.extend(traces.unreadable);
        Ok(Examples { sources, lines, withheld })
    }
}
