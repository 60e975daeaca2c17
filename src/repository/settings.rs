//! `.gitscars/config.yaml`. A mistake in it never stops retrieval: the entry is ignored, and
//! `doctor` names it. That is why it is read line by line, and not as one YAML document.

use std::collections::HashSet;

use super::snapshot::Snapshot;
use crate::protocol::text;

pub const FILE: &str = ".gitscars/config.yaml";

pub const TEMPLATE: &str =
    "# Settings for git scars. Trust is set in git's own configuration: see `git scars trust`.
schema_version: \"1\"
# The score that a record needs before `recall` returns it.
abstain_threshold: 3
# The most records that `recall` returns.
top_k: 3
";

pub struct Settings {
    pub abstain_threshold: u32,
    pub top_k: usize,
    /// The line and the fault of each entry that could not be used.
    pub faults: Vec<(usize, String)>,
}

impl Settings {
    pub const USUAL_THRESHOLD: u32 = 3;

    fn defaults(faults: Vec<(usize, String)>) -> Self {
        Self { abstain_threshold: Self::USUAL_THRESHOLD, top_k: 3, faults }
    }

    pub fn read(files: &Snapshot) -> Self {
        match files.try_read(FILE) {
            Ok(bytes) => Self::parse(&text::decode(&bytes.unwrap_or_default())),
            Err(error) => Self::defaults(vec![(1, error.chain())]),
        }
    }

    fn parse(text: &str) -> Self {
        let (mut settings, mut seen) = (Self::defaults(Vec::new()), HashSet::new());
        for (line, entry) in (1..).zip(text.lines()) {
            let entry = entry.split('#').next().unwrap_or_default().trim();
            if entry.is_empty() || entry == "---" {
                continue;
            }
            let (key, value) = entry.split_once(':').unwrap_or((entry, ""));
            let (key, value) = (key.trim().to_ascii_lowercase(), value.trim().trim_matches(['"', '\'']));
            let number = value.parse::<u32>().ok().filter(|number| *number > 0);
            let mut fault = |what: &str| settings.faults.push((line, format!("`{key}` {what}")));
            match (key.as_str(), number) {
                ("schema_version", version) if version != Some(1) => {
                    return Self::defaults(vec![(
                        line,
                        "`schema_version` is not \"1\", so the whole file is ignored".into(),
                    )]);
                }
                _ if !seen.insert(key.clone()) => fault("is repeated; the first one counts"),
                ("schema_version", _) => {}
                ("abstain_threshold", Some(number)) => settings.abstain_threshold = number,
                ("top_k", Some(number)) => settings.top_k = number as usize,
                ("abstain_threshold" | "top_k", None) => fault("must be a whole number above 0"),
                _ => fault("is not a setting; there are `abstain_threshold` and `top_k`"),
            }
        }
        settings
    }
}
