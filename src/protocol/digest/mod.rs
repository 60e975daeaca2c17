//! The digests that drift is measured from. `spec/drift.md` defines them.

mod canonical;
mod forms;
pub mod gist;
pub mod languages;
pub mod lexer;
pub mod macros;
mod naming;
pub mod strings;
pub mod symbols;
pub mod syntax;

use gix::bstr::ByteSlice;

use super::text::sha256;

pub fn file_digest(bytes: &[u8]) -> String {
    format!("sha256:{}", sha256(bytes.replace("\r\n", "\n")))
}

/// Whether a file has this digest. A bare one is GitScars's, of the bytes as they were.
pub fn file_matches(digest: &str, bytes: &[u8]) -> bool {
    let written = digest.trim_start_matches("sha256:").trim_end_matches('.').to_ascii_lowercase();
    // A pointer of Git LFS gives the digest of the content that it stands for.
    let is_pointer_to_it =
        bytes.starts_with(b"version https://git-lfs") && bytes.contains_str(format!("oid sha256:{written}"));
    written.len() >= 8
        && (file_digest(bytes)[7..].starts_with(&written)
            || sha256(bytes).starts_with(&written)
            || is_pointer_to_it)
}
