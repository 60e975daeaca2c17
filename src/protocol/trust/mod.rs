//! Whose words count as instructions, and which words are withheld from everyone.

pub mod screen;
pub mod secrets;
mod shown;
pub mod team;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use shown::Shown;

const AGENT_ADDRESS: &str = "agent@git-scars.invalid";

/// The person named as the author of some text. Without a signature, anyone can claim any name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Writer {
    pub name: String,
    pub email: String,
}

impl Writer {
    /// Reads `Name <address>` or a bare address.
    pub fn parse(text: &str) -> Self {
        let split = text.split_once('<').and_then(|(name, rest)| Some((name, rest.split_once('>')?.0)));
        let (name, email) = split.unwrap_or(("", text));
        Self { name: name.trim().to_owned(), email: email.trim().to_owned() }
    }

    /// A coding agent, where a rider has to name one. No policy trusts it.
    pub fn agent(name: &str) -> Self {
        Self { name: name.to_owned(), email: AGENT_ADDRESS.to_owned() }
    }

    pub fn is_agent(&self) -> bool {
        self.email == AGENT_ADDRESS
    }

    /// Whether `other` has this address, under whatever name.
    pub fn has_address_of(&self, other: &Self) -> bool {
        !self.email.is_empty() && self.email.eq_ignore_ascii_case(&other.email)
    }

    /// Whether `other` has this address and, if this has a name, that name.
    pub fn names(&self, other: &Self) -> bool {
        self.has_address_of(other) && (self.name.is_empty() || self.name == other.name)
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() {
            f.write_str(&self.email)
        } else {
            write!(f, "{} <{}>", self.name, self.email)
        }
    }
}

/// Whether a trusted author entry can match anybody.
pub fn is_author(text: &str) -> bool {
    let address = Writer::parse(text).email;
    address.contains('@') && !address.contains([' ', '<', '>', ',', '*'])
}

/// Whose records may be directives. The default trusts nobody.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Policy {
    /// Each is an address, or `Name <address>`.
    pub trusted_authors: Vec<String>,
    /// Whether a directive also needs a trusted signer's signature.
    pub require_signed: bool,
    /// The fingerprints of SSH or GPG keys.
    pub trusted_signers: Vec<String>,
    /// More authors, each of whom is trusted only with their own key's signature.
    pub signing_authors: Vec<team::SigningAuthor>,
}

impl Policy {
    /// Trusts these authors, without signatures. Each is an address or `Name <address>`.
    pub fn trusting(authors: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { trusted_authors: authors.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// `fingerprints` gives the keys behind a valid signature on the writer's commit. It is only
    /// called when the answer depends on it.
    pub(crate) fn trusts(&self, writer: &Writer, fingerprints: impl FnOnce() -> Vec<String>) -> bool {
        if !self.lists_author(writer) || writer.is_agent() {
            return false;
        }
        if !self.needs_signature(writer) {
            return true;
        }
        let is_own = |key: &String| self.keys_of(writer).any(|own| own == key);
        let is_shared = |key: &String| self.names_without_key(writer) && self.lists(key);
        let has_keys = !self.trusted_signers.is_empty() || self.keys_of(writer).next().is_some();
        has_keys && fingerprints().iter().any(|key| is_own(key) || is_shared(key))
    }

    fn keys_of(&self, writer: &Writer) -> impl Iterator<Item = &String> {
        let own =
            self.signing_authors.iter().filter(|author| author.address.eq_ignore_ascii_case(&writer.email));
        own.map(|author| &author.fingerprint)
    }

    fn names_without_key(&self, writer: &Writer) -> bool {
        self.trusted_authors.iter().any(|author| Writer::parse(author).names(writer))
    }

    /// Whether someone is among the trusted authors, signatures aside.
    pub(crate) fn lists_author(&self, writer: &Writer) -> bool {
        self.names_without_key(writer) || self.keys_of(writer).next().is_some()
    }

    /// Whether some trusted author has this address, under whatever name.
    pub(crate) fn lists_address(&self, address: &str) -> bool {
        let signing = self.signing_authors.iter().map(|signing| &signing.address);
        !address.is_empty()
            && self
                .trusted_authors
                .iter()
                .chain(signing)
                .any(|author| Writer::parse(author).email.eq_ignore_ascii_case(address))
    }

    pub(crate) fn needs_signature(&self, writer: &Writer) -> bool {
        self.require_signed || self.keys_of(writer).next().is_some()
    }

    /// Whether anyone's signature matters.
    pub(crate) fn heeds_signatures(&self) -> bool {
        self.require_signed || !self.signing_authors.is_empty()
    }

    /// Whether no record can be a directive for want of an author.
    pub fn trusts_nobody(&self) -> bool {
        self.trusted_authors.is_empty() && self.signing_authors.is_empty()
    }

    /// What the policy amounts to, in one sentence.
    pub fn verdict(&self) -> &'static str {
        match (self.trusted_authors.is_empty(), self.require_signed, self.trusted_signers.is_empty()) {
            (true, ..) if !self.trusts_nobody() => "A directive needs its author's own signature.",
            (true, ..) => "No author is trusted, so every record is a claim.",
            (_, true, true) => {
                "Signatures are required and no signer is trusted, so every record is a claim."
            }
            (_, true, false) => "A directive needs a trusted author and a trusted signer's signature.",
            (_, false, _) => {
                "Signatures are not required, so anyone who can push can forge a trusted author."
            }
        }
    }

    /// SSH fingerprints are base64, so their case matters. GPG's are hex, often written in groups.
    fn lists(&self, fingerprint: &str) -> bool {
        self.trusted_signers.iter().any(|listed| match fingerprint.contains(':') {
            true => listed.trim() == fingerprint,
            false => listed.replace(' ', "").trim_start_matches("0x").eq_ignore_ascii_case(fingerprint),
        })
    }
}
