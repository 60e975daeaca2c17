//! The gist of a file in a language that is not parsed.

use super::GistToken;
use crate::protocol::digest::languages::Syntax;
use crate::protocol::digest::lexer::Kind;

/// The words and the single signs of a text.
pub fn words_and_signs(text: &str) -> impl Iterator<Item = &str> {
    Syntax::NONE.lex(text).map(|token| token.text)
}

pub(super) fn tokens(file: &str, source: &str) -> Vec<GistToken> {
    let syntax = Syntax::of_gist(file);
    let (mut tokens, mut depths) = (Vec::<GistToken>::new(), Vec::new());
    let (mut line_start, mut previous_end) = (Some(0), 0);
    for token in syntax.lex(source) {
        let start = token.start;
        line_start = source[previous_end..start].rfind('\n').map(|at| previous_end + at + 1).or(line_start);
        previous_end = token.end();
        if token.kind == Kind::Comment {
            continue;
        }
        if let Some(line_start) = line_start.take().filter(|_| syntax.is_indented) {
            depths.retain(|depth| *depth < start - line_start);
            depths.push(start - line_start);
            tokens.push(GistToken { text: format!("\n{}", depths.len()), start, is_import: false });
        }
        if [")", "]", "}"].contains(&token.text) {
            tokens.pop_if(|last| last.text == "," || last.text == ";");
        }
        let text =
            if token.kind == Kind::String { format!("\"{}", token.inside()) } else { token.text.to_owned() };
        tokens.push(GistToken { text, start, is_import: false });
    }
    tokens
}
