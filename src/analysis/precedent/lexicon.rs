//! Finding the words of `words.txt` in a text, in one pass.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::protocol::text::named_enum;

named_enum! {
    /// The sections of the file.
    pub enum Class {
        Fix = "fix",
        Grave = "grave",
        Hint = "hint",
        Symptom = "symptom",
        Tale = "tale",
        Outcome = "outcome",
        Effect = "effect",
        Cosmetic = "cosmetic",
        Upkeep = "upkeep",
        Filler = "filler",
        Adding = "adding",
        Interface = "interface",
        Safeguard = "safeguard",
        OtherWork = "other-work",
        Tidying = "tidying",
        Revert = "revert",
        Reapply = "reapply",
        Stopgap = "stopgap",
        Removal = "removal",
        Ending = "ending",
        Form = "form",
        Cause = "cause",
        Circumstance = "circumstance",
        Doing = "doing",
        Aside = "aside",
        Process = "process",
        Digression = "digression",
        Pointer = "pointer",
    }
}

const FEW_TEXTS: usize = 5000;

fn finder_of(words: &[String], kind: AhoCorasickKind) -> AhoCorasick {
    AhoCorasick::builder().kind(Some(kind)).build(words).expect("a settings file is limited in size")
}

struct Entry {
    class: Class,
    starts_word: bool,
    ends_word: bool,
}

pub struct Lexicon {
    words: Vec<String>,
    /// Quick to build, which counts when a hook reads one message.
    finder: AhoCorasick,
    /// Quick to search with, which pays after [`FEW_TEXTS`].
    table: OnceLock<AhoCorasick>,
    texts_read: AtomicUsize,
    entries: Vec<Entry>,
}

/// The sections by which a commit is recognised. Indexing searches every message for these.
pub static BUILT_IN: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::with_fix_words(&[]));
/// All sections. Those from `cause` on, by which a reason is chosen, have short words that slow a search down.
pub static PROSE: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::new(&[], |_| true));

/// Whether a letter belongs to a script that puts spaces between its words.
fn is_in_word(c: char) -> bool {
    (c.is_alphanumeric() && c < '\u{2e80}') || matches!(c, '_' | '-')
}

/// The classes of the words in a text.
#[derive(Clone, Copy, Default)]
pub struct Classes(u32);

impl Classes {
    pub fn has(self, class: Class) -> bool {
        self.0 & 1 << class as u32 != 0
    }
}

impl FromIterator<Class> for Classes {
    fn from_iter<T: IntoIterator<Item = Class>>(classes: T) -> Self {
        Self(classes.into_iter().fold(0, |bits, class| bits | 1 << class as u32))
    }
}

impl Lexicon {
    /// The built-in words, and a project's own for a fix.
    pub fn with_fix_words(own: &[String]) -> Self {
        Self::new(own, |class| class < Class::Cause)
    }

    fn new(own: &[String], is_wanted: impl Fn(Class) -> bool) -> Self {
        let (mut class, mut words) =
            (Class::Fix, Vec::from_iter(own.iter().map(|word| (Class::Fix, word.to_lowercase()))));
        for line in
            include_str!("words.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            match line.strip_prefix('[').and_then(|rest| Class::named(rest.strip_suffix(']')?)) {
                Some(section) => class = section,
                None => words.extend(line.split(", ").map(|word| (class, word.to_owned()))),
            }
        }
        words.retain(|(class, word)| is_wanted(*class) && !word.trim_matches('*').is_empty());
        let entry = |(class, word): &(Class, String)| Entry {
            class: *class,
            starts_word: word.starts_with(is_in_word),
            ends_word: word.ends_with(is_in_word),
        };
        let entries = words.iter().map(entry).collect();
        let words: Vec<_> = words.iter().map(|(_, word)| word.trim_matches('*').to_owned()).collect();
        let finder = finder_of(&words, AhoCorasickKind::ContiguousNFA);
        Self { words, finder, table: OnceLock::new(), texts_read: AtomicUsize::new(0), entries }
    }

    fn finder(&self) -> &AhoCorasick {
        if self.table.get().is_none() && self.texts_read.fetch_add(1, Ordering::Relaxed) < FEW_TEXTS {
            return &self.finder;
        }
        self.table.get_or_init(|| finder_of(&self.words, AhoCorasickKind::DFA))
    }

    /// The class of each entry in a lower-case text, and where it starts. `panic_handler` has none.
    pub fn find<'t>(&'t self, text: &'t str) -> impl Iterator<Item = (Class, usize)> + 't {
        self.finder().find_overlapping_iter(text).filter_map(|found| {
            let entry = &self.entries[found.pattern().as_usize()];
            let is_cut = (entry.starts_word && text[..found.start()].ends_with(is_in_word))
                || (entry.ends_word && text[found.end()..].starts_with(is_in_word));
            (!is_cut).then_some((entry.class, found.start()))
        })
    }

    pub fn classes(&self, text: &str) -> Classes {
        self.find(text).map(|(class, _)| class).collect()
    }

    /// How many words of a text tell of something going wrong.
    pub fn trouble_in(&self, text: &str) -> usize {
        let tells_of_trouble = [Class::Grave, Class::Hint, Class::Tale, Class::Symptom, Class::Outcome];
        // A negation or a wish alone is too common to count.
        let is_weak = |rest: &str| {
            ["not", "should", "must", "issue", "do", "is ", "are "].iter().any(|word| rest.starts_with(word))
        };
        let text = text.to_lowercase();
        self.find(&text)
            .filter(|(class, start)| tells_of_trouble.contains(class) && !is_weak(&text[*start..]))
            .count()
    }

    /// The classes of the word that a text starts with.
    pub fn opening(&self, text: &str) -> Classes {
        let text = text.trim_start_matches([' ', '"', '[', '【']);
        self.find(text).filter(|(_, start)| *start == 0).map(|(class, _)| class).collect()
    }
}
