//! One web page that needs no other file. Its script draws it from the data, and sets all text as text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use git_scars::insight::Overview;
use git_scars::text::escape_json;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::forge::Forge;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/view.js"),
    include_str!("page/elements.js"),
    include_str!("page/map.js"),
    include_str!("page/timeline.js"),
    include_str!("page/list.js"),
    include_str!("page/position.js"),
    include_str!("page/steps.js"),
    include_str!("page/main.js"),
);

/// How a content security policy names the one script or style that may run.
fn source_hash(text: &str) -> String {
    format!("'sha256-{}'", STANDARD.encode(Sha256::digest(text)))
}

pub fn render(overview: &Overview, name: &str, forge: Option<&Forge>) -> String {
    let commit_url = forge.map(|forge| forge.commit(""));
    let data = json!({ "name": name, "commitUrl": commit_url, "gaps": overview.sources.gaps(), "overview": overview });
    // Without a `<`, no text can end the element that holds the data.
    let data = escape_json(&data.to_string()).replace('<', "\\u003c");

    // A browser hashes them with these line ends, whichever the checkout had.
    let (style, script) = (STYLE.replace("\r\n", "\n"), SCRIPT.replace("\r\n", "\n"));
    let policy =
        format!("default-src 'none'; style-src {}; script-src {}", source_hash(&style), source_hash(&script));
    PAGE.replace("POLICY", &policy)
        .replace("<style></style>", &format!("<style>{style}</style>"))
        .replace("<script></script>", &format!("<script>{script}</script>"))
        .replace("\"DATA\"", &data)
}
