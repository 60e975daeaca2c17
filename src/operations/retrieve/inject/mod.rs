//! What a model should read before an edit, within a token budget.

mod contest;
mod layout;
mod pack;
mod precedents;

use serde::Serialize;

use crate::operations::select::focus::Focus;
use crate::operations::select::score::{self, Scored};
use crate::operations::select::selection::{self, Wanted};
use crate::protocol::fold::Entry;
use crate::protocol::text::named_enum;
use crate::repository::Repo;
use crate::repository::sources::Sources;
use crate::{Precedent, Result};

pub use layout::{escape_markdown, escape_xml, legend};
pub use precedents::paragraph;

named_enum! {
    /// The markup of an [`Injection`].
    pub enum Format {
        /// XML elements, with `<dont>` and `<do>` for patterns.
        Xml = "xml",
        /// A Markdown list.
        Markdown = "markdown",
    }
}

/// The question for [`Repo::inject`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inject {
    /// What is about to be edited.
    pub focus: Focus,
    /// The most tokens that the text may cost.
    pub budget: usize,
    /// The markup.
    pub format: Format,
    /// Only the records with these ids, and the precedents with these commits.
    pub(crate) only: Option<Vec<String>>,
}

impl Inject {
    /// The budget of [`Self::about`].
    pub const DEFAULT_BUDGET: usize = 800;

    /// Asks for XML about `focus`, within 800 tokens.
    pub fn about(focus: Focus) -> Self {
        Self { focus, budget: Self::DEFAULT_BUDGET, format: Format::Xml, only: None }
    }
}

/// The answer of [`Repo::inject`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Injection {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The text for the model. It is empty when there is nothing to say.
    pub text: String,
    /// A cautious estimate of what the text costs.
    pub tokens: usize,
    /// The ids of the records in it.
    pub included: Vec<String>,
    /// The ids of the blocked records that apply.
    pub withheld: Vec<String>,
    /// How many records did not fit.
    pub omitted: usize,
    /// The fixes and reverts in it. They wrote the lines in question, share rare words with the task, or are
    /// the weightiest of the files.
    pub precedents: Vec<Precedent>,
}

impl Repo {
    /// The most important advice that fits a token budget. The same repository and question always
    /// give the same bytes.
    pub fn inject(&self, inject: &Inject) -> Result<Injection> {
        if let Some((repo, focus)) = inject.focus.at_its_end(self)? {
            return repo.inject(&Inject { focus, ..inject.clone() });
        }
        let target = inject.focus.resolve(self)?;
        let wanted = |entry: &Entry| {
            entry.in_force()
                && !entry.is_tombstone()
                && inject.only.as_ref().is_none_or(|ids| ids.contains(&entry.id))
        };
        self.read(|memory| {
            let mut found: Vec<Scored> = score::select(memory, &target, wanted);
            found.retain(|found| found.authorship.is_latest || found.entry.block.advice().next().is_some());
            found.retain(|found| !found.is_far_fetched());
            let wanted = Wanted { is_unasked: true, told: &score::spoken_for(&found), ..Wanted::FEW };
            let mut behind = selection::about(memory, &target, &wanted)?.precedents;
            behind.retain(|found| {
                inject.only.as_ref().is_none_or(|ids| ids.contains(&found.commit.to_string()))
            });
            let mut injection = pack::pack(&found, memory.sources(), inject.budget, inject.format);
            precedents::append(&mut injection, behind, inject.budget, inject.format);
            Ok(injection)
        })
    }
}
