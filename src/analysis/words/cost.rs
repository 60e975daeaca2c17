//! A cautious estimate of how many tokens a text costs a model.
//!
//! Loading a real vocabulary takes longer than a whole call may. This follows the way byte-pair
//! tokenizers cut text into pieces, and charges each piece what an unlucky one of its kind costs.

use super::{is_common, is_listed};

/// Tokenizers cut a number into groups of up to three digits.
const DIGITS_PER_TOKEN: usize = 3;
/// A listed word of up to this length is one token, together with the space before it.
const LONGEST_TOKEN_AFTER_SPACE: usize = 8;
/// Vocabularies have fewer words without a space before them.
const LONGEST_TOKEN_UNSPACED: usize = 6;
/// A longer run of letters is unlikely to be a word, and breaks into short pieces.
const LONGEST_WORD: usize = 14;
/// So does one with more consonants in a row than this.
const MOST_CONSONANTS: usize = 3;
/// Shorter parts of a name, such as `Id` or `aB`, are words only by chance.
const SHORTEST_KNOWN_PART: usize = 3;

/// The start of a text that a tokenizer would not join to what follows.
struct TextPiece {
    bytes: usize,
    tokens: usize,
}

/// At least as many tokens as common tokenizers need, for all but contrived text.
pub fn tokens(text: &str) -> usize {
    let mut total = 0;
    let mut rest = text;
    let mut after_space = false;
    while let Some(piece) = first_piece(rest, after_space) {
        total += piece.tokens;
        after_space = rest.starts_with(' ');
        rest = &rest[piece.bytes..];
    }
    total
}

fn first_piece(text: &str, after_space: bool) -> Option<TextPiece> {
    let run_of = |belongs: fn(&u8) -> bool| text.bytes().take_while(belongs).count();
    let piece = match text.chars().next()? {
        'a'..='z' | 'A'..='Z' => {
            let bytes = run_of(u8::is_ascii_alphabetic);
            TextPiece { bytes, tokens: word(&text[..bytes], after_space) }
        }
        '0'..='9' => {
            let bytes = run_of(u8::is_ascii_digit);
            TextPiece { bytes, tokens: bytes.div_ceil(DIGITS_PER_TOKEN) }
        }
        ' ' => {
            // A single space is part of the word or sign that follows it.
            let joins_next =
                text[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c.is_ascii_punctuation());
            TextPiece { bytes: 1, tokens: if joins_next { 0 } else { 1 } }
        }
        other => {
            // No tokenizer needs more than a token a byte. Dashes, quotes, kana and Cyrillic need fewer.
            let bytes = other.len_utf8();
            let is_everyday = matches!(other, '\u{2010}'..='\u{2026}' | '\u{3001}'..='\u{30ff}' | 'а'..='я');
            TextPiece { bytes, tokens: if is_everyday { bytes - 1 } else { bytes } }
        }
    };
    Some(piece)
}

fn word(letters: &str, after_space: bool) -> usize {
    let has_inner_capital = letters[1..].contains(|c: char| c.is_ascii_uppercase());
    if has_inner_capital {
        return super::split(letters).into_iter().map(part_of_name).sum();
    }
    let lower = letters.to_ascii_lowercase();
    let length = letters.len();
    if is_listed(&lower) {
        let longest_token = if after_space { LONGEST_TOKEN_AFTER_SPACE } else { LONGEST_TOKEN_UNSPACED };
        if length <= longest_token { 1 } else { 2 }
    } else if is_common(&lower) {
        // A listed word, and its ending.
        2
    } else if !after_space || is_unlike_english(&lower) {
        // Two tokens for three letters.
        (length * 2).div_ceil(3)
    } else {
        length.div_ceil(2)
    }
}

/// A part of a name such as `readFile`. Four letters cost one token in a known word, and otherwise three.
fn part_of_name(part: &str) -> usize {
    let is_known = part.len() >= SHORTEST_KNOWN_PART && is_common(&part.to_ascii_lowercase());
    if is_known { part.len().div_ceil(4) } else { (part.len() * 3).div_ceil(4) }
}

fn is_unlike_english(lower: &str) -> bool {
    let mut consonant_runs = lower.as_bytes().split(|letter| b"aeiouy".contains(letter));
    let has_rare_letter = lower.contains(['q', 'z', 'j', 'x']);
    lower.len() > LONGEST_WORD || has_rare_letter || consonant_runs.any(|run| run.len() > MOST_CONSONANTS)
}
