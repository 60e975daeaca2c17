//! The options that a decision record shows to have lost. Where that is in doubt, none has.

use std::collections::BTreeSet;

use crate::analysis::documents::markdown::{self, Section};
use crate::analysis::words::keywords;

/// Sections that list every option, the chosen one among them.
const ALL_OPTIONS: [&str; 5] =
    ["considered options", "options considered", "options", "possible options", "considered solutions"];
/// Sections that list the other options, and sometimes the chosen one too.
const ALTERNATIVES: [&str; 6] = [
    "alternatives considered",
    "considered alternatives",
    "alternatives",
    "other options",
    "other options considered",
    "alternative options",
];
/// After one of these, a sentence names what was not chosen.
const CONTRASTS: [&str; 7] =
    [" instead of ", " rather than ", " over ", " and not ", ", not ", " in place of ", " in favour of "];
const NEGATIONS: [&str; 9] = ["not", "no", "t", "never", "without", "stop", "drop", "remove", "reject"];
/// With one of these, a sentence names both what goes and what comes, in either order.
const EXCHANGES: [&str; 8] =
    ["replace", "from", "favor", "favour", "although", "though", "but", "considered"];
/// How an option's own remark starts if it has not lost.
const NOT_LOST: [&str; 9] = [
    "chosen",
    "selected",
    "accepted",
    "adopted",
    "preferred",
    "recommended",
    "deferred",
    "permitted",
    "winner",
];
/// An option with this share of a choice's words is meant by it, if no other comes within the margin.
const NEARLY_THE_SAME: f64 = 0.7;
const MARGIN: f64 = 0.25;

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric() && !"+#".contains(c))
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn has_any(text: &str, list: &[&str]) -> bool {
    words(text).iter().any(|word| list.contains(&word.as_str()))
}

/// Whether a text has these words in a row.
fn has_run(text: &[String], run: &[String]) -> bool {
    !run.is_empty() && text.windows(run.len()).any(|window| window == run)
}

struct Choice {
    /// Such as `option 2`.
    label: Vec<String>,
    name: String,
    /// What the document says of it there.
    remark: String,
}

impl Choice {
    fn new(name: &str, remark: &str) -> Self {
        let is_label = |start: &str| matches!(&words(start)[..], [word, mark] if ["option", "alternative"].contains(&word.as_str()) && mark.len() <= 2);
        let (label, name) = name
            .split_once([':', '.', '—', '–', '-', ')'])
            .filter(|(start, rest)| is_label(start) && !rest.is_empty())
            .unwrap_or(("", name));
        let separators = [": ", " — ", " – ", " - "].into_iter().filter_map(|mark| name.split_once(mark));
        let (name, more) = separators
            .min_by_key(|(name, _)| name.len())
            .filter(|_| remark.is_empty())
            .unwrap_or((name, remark));
        let tidy = |text: &str| text.trim_matches([' ', ':', '—', '–', '-']).trim_end_matches('.').to_owned();
        Self { label: words(label), name: tidy(name), remark: tidy(more) }
    }

    /// What its remark starts with, and what its name has in brackets.
    fn verdict(&self) -> Vec<String> {
        let bracketed = self.name.rsplit_once('(').map_or("", |(_, note)| note);
        words(&self.remark).into_iter().take(1).chain(words(bracketed).into_iter().take(1)).collect()
    }

    fn is_marked_rejected(&self) -> bool {
        self.verdict().iter().any(|word| word == "rejected")
    }

    fn is_marked_otherwise(&self) -> bool {
        let has_tick = [&self.name, &self.remark]
            .iter()
            .any(|text| text.starts_with(['✅', '✔']) || text.ends_with(['✅', '✔']));
        has_tick || self.verdict().iter().any(|word| NOT_LOST.contains(&word.as_str()))
    }
}

/// The options in a section: its subsections, the rows of its table, or the items of its list.
fn listed(sections: &[Section], position: usize) -> Vec<Choice> {
    let (own, below) = (&sections[position], markdown::below(sections, position));
    let depth = below.iter().map(|section| section.depth).min();
    let headed = below.iter().filter(|section| Some(section.depth) == depth);
    let headed = headed.map(|section| Choice::new(&section.heading, &markdown::opening(&section.text)));
    let rows = markdown::rows(&own.text).into_iter().skip(1).filter(|cells| !cells.is_empty());
    let items = markdown::items(&own.text).into_iter().map(|item| Choice::new(&item.lead, &item.rest));
    let forms: [Vec<_>; 3] = [
        items.collect(),
        headed.collect(),
        rows.map(|cells| Choice::new(&cells[0], &cells[1..].join(": "))).collect(),
    ];
    // A list above subsections names them. A list inside prose, beside a table, may be anything.
    forms.into_iter().find(|form| !form.is_empty()).unwrap_or_default()
}

fn under(sections: &[Section], is_wanted: impl Fn(&str) -> bool) -> Vec<Choice> {
    let wanted = (0..sections.len()).filter(|position| is_wanted(&sections[*position].topic()));
    wanted.flat_map(|position| listed(sections, position)).filter(|option| !option.name.is_empty()).collect()
}

fn is_about_rejections(topic: &str) -> bool {
    topic.starts_with("rejected")
}

pub fn are_listed(sections: &[Section]) -> bool {
    under(sections, |topic| ALL_OPTIONS.contains(&topic)).len() > 1
}

/// The part of a decision that says what is chosen, and the part that says what is not.
fn claim(decision: &str) -> (&str, &str) {
    let named = decision.split_once("hosen option").map_or(decision, |(_, rest)| rest);
    let is_quoted = named.trim_start_matches([':', ' ']).starts_with(['"', '“']);
    let clause = named.split("because").next().unwrap_or_default();
    let sentence = if is_quoted { clause } else { clause.split(". ").next().unwrap_or_default() };
    let contrasts = CONTRASTS.iter().filter(|_| !is_quoted).filter_map(|mark| sentence.split_once(mark));
    contrasts.min_by_key(|(chosen, _)| chosen.len()).unwrap_or((sentence, ""))
}

/// The one option that a name stands for: word for word, as a part of it, or nearly.
fn meant_by(name: &str, options: &[Choice]) -> Option<usize> {
    let said = words(name);
    let only = |fits: &dyn Fn(&Choice) -> bool| match Vec::from_iter(
        (0..options.len()).filter(|at| fits(&options[*at])),
    )[..]
    {
        [one] => Some(one),
        _ => None,
    };
    let whole = |option: &Choice| words(&format!("{} {}", option.name, option.remark));
    let agrees = |option: &Choice| has_any(&option.name, &NEGATIONS) == has_any(name, &NEGATIONS);
    let share = |option: &Choice| {
        said.iter().filter(|word| whole(option).contains(word)).count() as f64 / said.len().max(1) as f64
    };
    let best = options.iter().map(share).fold(0.0, f64::max);
    only(&|option| words(&option.name) == said || whole(option) == said)
        .or_else(|| only(&|option| has_run(&said, &option.label)))
        .or_else(|| {
            only(&|option| {
                agrees(option) && (has_run(&whole(option), &said) || has_run(&said, &words(&option.name)))
            })
        })
        .or_else(|| {
            only(&|option| best >= NEARLY_THE_SAME && share(option) > best - MARGIN)
                .filter(|at| agrees(&options[*at]))
        })
}

/// The words that tell an option from all the others.
fn own_words(option: &Choice, options: &[Choice]) -> BTreeSet<String> {
    let mut own = keywords(&option.name);
    for other in options.iter().filter(|other| other.name != option.name) {
        own = &own - &keywords(&other.name);
    }
    own
}

/// The positions of the options that were chosen. `None` if that cannot be told for certain.
fn chosen(decision: &str, options: &[Choice]) -> Option<Vec<usize>> {
    let (affirmed, _) = claim(decision);
    let quoted: Vec<_> = affirmed.split(['"', '“', '”']).skip(1).step_by(2).collect();
    let marked: Vec<_> = (0..options.len()).filter(|at| options[*at].is_marked_otherwise()).collect();
    let is_named = |option: &Choice| {
        let own = own_words(option, options);
        has_run(&words(affirmed), &option.label) || (!own.is_empty() && own.is_subset(&keywords(affirmed)))
    };
    let named: Vec<_> = (0..options.len()).filter(|at| is_named(&options[*at])).collect();
    let found = if decision.contains("hosen option") && !quoted.is_empty() {
        let meant: Option<Vec<_>> = quoted.iter().map(|name| meant_by(name, options)).collect();
        let outside_quotes: String = affirmed.split(['"', '“', '”']).step_by(2).collect();
        let is_also_named = |at: &usize| has_run(&words(&outside_quotes), &words(&options[*at].name));
        meant?.into_iter().chain((0..options.len()).filter(is_also_named)).collect()
    } else if let Some(one) = options.iter().position(|option| words(&option.name) == words(affirmed)) {
        vec![one]
    } else if has_any(affirmed, &NEGATIONS)
        || has_any(affirmed, &EXCHANGES)
        || options.iter().any(|option| has_any(&option.name, &NEGATIONS))
    {
        Vec::new()
    } else {
        // Another sentence may choose one more, for another purpose.
        let elsewhere = keywords(decision.split_once(". ").map_or("", |(_, rest)| rest));
        let is_mentioned =
            |at: &usize| !own_words(&options[*at], options).is_disjoint(&(&elsewhere | &keywords(affirmed)));
        if named.is_empty() {
            named
        } else {
            named.into_iter().chain((0..options.len()).filter(is_mentioned)).collect()
        }
    };
    Some([found, marked].concat()).filter(|all| !all.is_empty())
}

/// What an option's own section holds against it, or else its remark.
fn drawbacks(option: &Choice, sections: &[Section]) -> Option<String> {
    let is_its_own = |section: &Section| {
        section.depth > 2 && keywords(&Choice::new(&section.heading, "").name) == keywords(&option.name)
    };
    let parts = sections
        .iter()
        .position(is_its_own)
        .into_iter()
        .flat_map(|at| [&sections[at]].into_iter().chain(markdown::below(sections, at)));
    let points = parts
        .flat_map(|section| markdown::items(&section.text))
        .map(|item| format!("{} {}", item.lead, item.rest));
    let bad: Vec<_> = points
        .filter_map(|point| Some(point.strip_prefix("Bad, because")?.trim().trim_end_matches('.').to_owned()))
        .collect();
    let remark = option.remark.trim_start_matches("Rejected: ");
    [bad.join("; "), remark.to_owned()].into_iter().find(|reason| !reason.is_empty())
}

fn with_reason(option: &Choice, sections: &[Section], otherwise: &str) -> (String, String) {
    (option.name.clone(), drawbacks(option, sections).unwrap_or(otherwise.to_owned()))
}

/// The options that the document itself calls rejected.
pub fn marked_as_rejected(sections: &[Section]) -> Vec<(String, String)> {
    let mut rejected = under(sections, |topic| ALL_OPTIONS.contains(&topic) || ALTERNATIVES.contains(&topic));
    rejected.retain(Choice::is_marked_rejected);
    rejected.extend(
        under(sections, is_about_rejections).into_iter().filter(|option| !option.is_marked_otherwise()),
    );
    rejected.iter().map(|option| with_reason(option, sections, "its decision record rejects it")).collect()
}

/// Each option that lost to this decision, with the reason.
pub fn ruled_out(decision: &str, sections: &[Section]) -> Vec<(String, String)> {
    let mut lost = marked_as_rejected(sections);
    let options = under(sections, |topic| ALL_OPTIONS.contains(&topic));
    if let Some(chosen) = chosen(decision, &options) {
        let instead = format!("\"{}\" was chosen instead", options[chosen[0]].name);
        let others = options
            .iter()
            .enumerate()
            .filter(|(at, option)| !chosen.contains(at) && !option.is_marked_rejected());
        lost.extend(others.map(|(_, option)| with_reason(option, sections, &instead)));
    }
    let alternatives = under(sections, |topic| ALTERNATIVES.contains(&topic));
    // Where some are marked as rejected, the others are not.
    if !alternatives.iter().any(Choice::is_marked_rejected) {
        let (affirmed, denied) = claim(decision);
        let decided = &(&keywords(decision) - &keywords(denied)) | &keywords(affirmed);
        let may_be_chosen = |option: &&Choice| {
            let own = own_words(option, &alternatives);
            option.is_marked_otherwise()
                || has_run(&words(decision), &option.label)
                || own.intersection(&decided).count() * 2 >= own.len()
        };
        let others = alternatives.iter().filter(|option| !may_be_chosen(option));
        lost.extend(others.map(|option| with_reason(option, sections, "it was considered, and not chosen")));
    }
    lost
}
