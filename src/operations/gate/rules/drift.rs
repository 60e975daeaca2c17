//! Anchored code is not what it was.

use super::auditor::Auditor;
use crate::analysis::code::tokens::Tokens;
use crate::gate::{Level, Rule};
use crate::protocol::digest::symbols;
use crate::repository::drift::Freshness;

pub(super) fn of_anchors(auditor: &mut Auditor) {
    let name = auditor.entry.publish().handle().to_owned();
    for drift in auditor.drifts().to_vec() {
        let (rule, level) = match drift.state {
            Freshness::Current => {
                log::debug!("an anchor of {} is as it was", auditor.entry.id);
                continue;
            }
            Freshness::Unknown => (Rule::NoBaseline, Level::Warning),
            Freshness::Moved => (Rule::AnchorMoved, Level::Error),
            Freshness::Changed => (Rule::AnchorChanged, Level::Error),
            Freshness::Missing => (Rule::AnchorMissing, Level::Error),
        };
        let advice = if drift.is_stale() {
            format!("see `git scars diff {name}`, then `git scars reaffirm`")
        } else {
            "run `git scars reaffirm`".to_owned()
        };
        // Where the anchored file is gone, the scar file is the one to look at.
        let place = match auditor.file() {
            Some(file) if auditor.inspector.stored(drift.place()).is_none() => file,
            _ => drift.place(),
        };
        auditor.report(rule, level, place, drift.line, format!("{}; {advice}", drift.describe()));
    }
}

/// The scar's symbols that none of its files mentions.
pub(super) fn missing_symbols(auditor: &mut Auditor) {
    let Some(scar) = auditor.scar() else { return };
    if auditor.entry.scope.is_empty() || scar.anchors.symbols.is_empty() {
        return;
    }
    let renamed = auditor.drifts().iter().filter(|drift| drift.renamed_to.is_some());
    let renamed: Vec<_> = renamed.filter_map(|drift| drift.symbol.clone()).collect();
    let mut unseen: Vec<_> = scar.anchors.symbols.iter().filter(|name| !renamed.contains(name)).collect();
    for file in auditor.anchored_files() {
        let source = auditor.inspector.text(&file).unwrap_or_default();
        let code = Tokens::new(&file, &source);
        unseen.retain(|name| !code.contain(symbols::short_name(name)));
    }
    for name in unseen {
        auditor.error(
            Rule::AnchorSymbolMissing,
            "symbols",
            &format!("`{name}` is in none of the anchored files"),
        );
    }
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use super::symbols;
    use crate::operations::gate::case::Subject;
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::Group;

    #[test]
    fn an_anchored_symbol_is_followed() {
        let (changed, other) = (pay_with(CHECK), "LIMIT = 1\n");
        let cases: [(Files, &str); 5] = [
            (&[], ""),
            (&[(PAY, &format!("# Payments\n{UNCHECKED}{other}"))], ""),
            (&[(PAY, &changed)], "anchor_changed"),
            (&[(PAY, other), ("src/money.py", UNCHECKED)], "anchor_moved"),
            (&[(PAY, other)], "anchor_symbol_missing, anchor_missing"),
        ];
        let digest = &symbols::extract(PAY, UNCHECKED)[0].digest;
        let scar = scar(&format!("  symbols: [pay]\nbaseline:\n  \"{PAY}#pay\": \"{digest}\"\n"));
        for (work, expected) in cases {
            let history = History::new().commit("Add a scar", &[(SCAR, &scar)]);
            assert_eq!(history.judge(work, &Subject::default(), &[Group::Drift]), expected, "{work:?}");
        }
    }

    #[test]
    fn a_scar_has_to_say_what_its_code_looked_like() {
        assert_eq!(History::new().judge_work(&[(SCAR, &scar(""))], &[Group::Drift]), "no_baseline");
    }
}
