//! The list of those whom a team trusts, which it keeps in its repository.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::is_author;

pub const FILE: &str = ".gitscars/trusted";

/// An author who is trusted only when they sign with their own key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SigningAuthor {
    /// Their address.
    pub address: String,
    /// The fingerprint of their SSH key.
    pub fingerprint: String,
}

#[derive(Clone, Debug, Default)]
pub struct TeamList {
    pub authors: Vec<String>,
    pub signing_authors: Vec<SigningAuthor>,
    /// The lines of the signing authors, as a file for `gpg.ssh.allowedSignersFile`.
    pub allowed_signers: String,
    /// The numbers of the lines that mean nothing.
    pub unusable: Vec<usize>,
}

/// The authors in a line of the form `ADDRESS,… [OPTIONS] TYPE KEY [COMMENT]`.
fn signing_authors(line: &str) -> Option<Vec<SigningAuthor>> {
    let words: Vec<_> = line.split_whitespace().collect();
    let is_key_type = |word: &&str| ["ssh-", "ecdsa-", "sk-"].iter().any(|start| word.starts_with(start));
    let key = words.iter().skip(1).skip_while(|word| !is_key_type(word)).nth(1)?;
    let fingerprint =
        format!("SHA256:{}", STANDARD_NO_PAD.encode(Sha256::digest(STANDARD.decode(key).ok()?)));
    let author = |address: &str| {
        is_author(address)
            .then(|| SigningAuthor { address: address.to_owned(), fingerprint: fingerprint.clone() })
    };
    words[0].trim_matches('"').split(',').map(author).collect()
}

impl TeamList {
    pub fn parse(text: &str) -> Self {
        let mut list = Self::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            // A reviewer's diff may not show what follows a bare CR as a line of its own.
            if line.contains('\r') {
                list.unusable.push(number);
                continue;
            }
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let author = line.split(" #").next().unwrap_or_default().trim();
            if let Some(authors) = signing_authors(line) {
                list.signing_authors.extend(authors);
                list.allowed_signers += &format!("{line}\n");
            } else if is_author(author) && (author.ends_with('>') || !author.contains('<')) {
                list.authors.push(author.to_owned());
            } else {
                list.unusable.push(number);
            }
        }
        list
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_with_a_bare_cr_trusts_nobody() {
        let list = super::TeamList::parse("ada@example.com\r\n# note\reve@example.com\n");
        assert_eq!((list.authors, list.unusable), (vec!["ada@example.com".to_owned()], vec![2]));
    }
}
