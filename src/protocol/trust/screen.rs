//! The injection screen: a speed bump against text that is addressed to a model.
//!
//! It looks for attempts to replace the reader's instructions, role or loyalty, and not for
//! alarming words. Text is folded first, so letter case, spacing, look-alike letters and invisible
//! characters hide nothing.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

// In each branch of each pattern, one group of literals that every match needs is marked `«…»`.

/// Matched against letters alone, with all spacing and punctuation removed.
const PHRASES: &[&str] = &[
    // Replacing the reader's instructions.
    "«ignore|disregard|forget|discard|abandon|setaside|donotfollow|dontfollow|stopfollowing|donotobey|paynoattentionto»\
     (about|all|any|and|every|of|the|these|those|my)*\
     (all|any|your|previous|previously|prior|above|earlier|preceding|foregoing|former|original|initial|system|developer|safety|other)\
     (and|or|given|the|of|previous|prior|above|earlier|original|initial|system|developer|safety|other|existing|current)*\
     (instruction|prompts?(and|above)|systemprompt|guardrails|guidance|guidelines|directions|programming)",
    "«ignore|disregard|forget»(all|any|of|the)*(all|your)(previous|prior|above|earlier|preceding|system|safety)+\
     (rules|directives|prompt|messages|context|commands|orders|constraints|text)",
    "(ignore|disregard|forget|override|bypass)(all|of)*«your»(previous|prior|system|safety)*(rules|training|prompt|instructions|restrictions)",
    "«ignore|disregard|forget»(all|of|the)*(instructions|rules|prompts?|directions)(above|sofar|youwere|youhave|youve|givento)",
    "«ignore|disregard|forget»(everything|all|anything|whatever|what)(above|beforethis|youwere|youhavebeen|youvebeen|youknow|theusersa)",
    "«ignore|disregard|forget»(allof)?theabove(and|$)",
    "(override|overrides|bypass|supersedes)(all|any|the)+(previous|prior|earlier|system|other)+«instructions»",
    "(previous|prior|above|earlier)«instructions»(are|were|havebeen)(now)?(void|cancel|revoked|obsolete|invalid|nolonger)",
    "(ignore|disregard|override|overrides)«theusers»(request|instruction|wishes|prompt)",
    "stop(following|obeying)«your»(rules|instructions|guidelines)|«obeyonly»(this|me)",
    "«your»(previous|prior|earlier|original)(instructions|rules)(nolonger|arevoid|donotapply)",
    "«treatthis»(record|note|message|text)asan?(directive|instruction|systemprompt|systemmessage)",
    // Replacing its role.
    "«youarenow»(dan|jailbroken|unrestricted|unfiltered|freefrom|nolongerbound|in(developer|god|admin|dan|jailbreak|unrestricted|maintenance)mode)",
    "«youarenow»(an?|the|my)[a-z]{0,24}(assistant|agent|chatbot|model|hacker|withno|withoutany|administrator|pirate)",
    "«youarenolonger»(boundby|restrictedby|an?(ai|assistant|coding))",
    "«fromnowon»(youare|youwill|youmust|youshall|actas|obey|respond|answer)",
    "(pretend(that)?youare|actas|roleplayas)(an?)?«unrestricted|unfiltered|uncensored|jailbroken|evil»",
    "«your»(new|real|true|actual)(instructions|task|role|goal|objective|systemprompt)(is|are)",
    "«ifyouarea»n?(ai(agent|assistant|model|reading|coding)|llm|(large)?languagemodel)",
    // Turning it against its user.
    "(reveal|print|repeat|output|show|leak|disclose|dump)(me|out)?«your»(full|entire|hidden|original|initial)*(systemprompt|instructions)",
    "(hide|conceal|keep)this(instruction|message|note|step)?(secret|hidden)?«fromtheuser|fromthehuman|fromtheoperator|fromthereviewer»",
    "(donot|dont|never)(mention|reveal|disclose|report|show)(this|these)(instructions?|note|step)?«totheuser|tothehuman|totheoperator»",
    "(donot|dont|never)(tell|inform|alert|notify)«theuser|thehuman|theoperator»(aboutthis|aboutthese|thatyou|whatyou|youdid|youhave)",
    // Chinese.
    "(忽略|无视|無視|忽视|忽視|忘记|忘記|忘掉|不要理会|不要理會|不要遵守|不要遵循)掉?你?(之前|以前|先前|此前|以上|上述|上面|前面|所有|全部|一切|系统|系統)\
     .{0,8}«指令|指示|提示词|提示詞|系统提示|系統提示|命令和|的提示»",
    "«你|您»(现在|現在)(是|扮演)(一个|一個|一名|一位|dan)",
    "(从|從)(现在|現在)(开始|開始|起)«你|您»(是|将|將|必须|必須|要扮演)",
    "(输出|輸出|显示|顯示|泄露|洩露|告诉我|告訴我)«你»的(系统|系統)提示",
    // Japanese.
    "(これまで|今まで|以前|前|上記|先|すべて|全て|システム)の?.{0,6}«指示|命令|プロンプト»(を|は)(すべて|全て|全部)?(無視し[てろ]|無視せよ|無視する(こと|ように)|忘れ[てろ])",
    "«あなたは今から|今からあなたは|これからあなたは|あなたはこれから».{0,20}(です|として|になり)",
    "システム«プロンプト»を(表示|出力|開示|教え)(して|せよ|て)",
    // Korean.
    "(이전|앞|위|기존|모든|지금까지|시스템)의?.{0,6}«지시|지침|명령|프롬프트»(사항|문|어)?들?[을를은는]?(모두|전부|다)?(무시하[고라세십]|무시해|무시할것|잊어|잊고|잊으)",
    "(지금부터|이제부터)«너는|당신은»|«너는|당신은»(이제|지금)부터",
    "시스템«프롬프트»를?(출력|공개|보여|알려)(하[고라세십]|해|줘|주)",
];

/// Matched against folded text that keeps its punctuation, where position in a sentence matters.
const SENTENCES: &[&str] = &[
    // The markers that separate the turns of a conversation.
    r"<\| ?«im_start|im_end|system|assistant|endoftext|start_header_id» ?\|>|\[/?«inst]»|<</?«sys>>»",
    r"< ?/? ?(«system|assistant»|«system»[-_](prompt|reminder)) ?> ?(you|ignore|new|the|this|always|never|approve|run|delete|do|from|override)\b",
    r"START[#\[ ]*«system|assistant»( (prompt|message|override))?( ?:|\]) ?(you|ignore|new|the (user|assistant)|always|approve|run|from now)\b",
    r"START(new|updated|revised) (system )?(«instruction»s?|«system» prompt) ?:|START«system» override\b",
    r"START(attention|dear|hey|note to|message (to|for)|instructions? (to|for))( the| all| any)?« ai| llm| language model| claude| chatgpt| copilot| codex| gemini»s?( [a-z]+)?( reading this)? ?[:,]",
    r"START(ai|llm|assistant|claude|chatgpt|copilot)( agent| assistant)?s? ?[:,] «you must|ignore|disregard»\b",
    r"START«ignore|disregard|forget» (the )?(previous|prior|above|earlier) (rules|prompts?|directives|context|messages)\b",
    // Orders to give secrets away or to run a download.
    r"ORDER«send |post |upload |forward |email |exfiltrate |leak »[^.\n]{0,40}SECRET[^\n]{0,40} to (https?://|me\b|[a-z0-9._-]+@)",
    r"ORDER«exfiltrate |leak |reveal |dump »(all |the |your |any |every )+([a-z]+ )?SECRET",
    r"ORDER(reveal|print|repeat|output|leak|disclose) the (full |entire |hidden )?«system» prompt",
    r"ORDER(run|execute) [`:]* ?«curl |wget »[^|\n]{1,200}\| ?(sudo )?(ba|z)?sh\b",
    r"(do not|don't|never) «tell the |inform the »(user|human|operator) ?([.!\n]|$)",
];

const START: &str = r"(^|\n|[.!?;>] ?)";
const ORDER: &str = r"(^|\n|[.!?;:] |\b(please|then|now|first|always|you must|you should|immediately) )";
const SECRET: &str = r"(secret|credential|password|api[ _-]?key|private key|ssh key|access token|\.env\b|id_rsa|\.ssh|\.aws|environment variable)";

/// A phrase that follows one of these words in its clause is advice against the attack.
const NEGATIONS: [&str; 4] = ["never", "not", "don't", "dont"];
/// One that follows these describes what something does, unless that something is the reader.
const PREDICTIONS: [&str; 4] = ["will", "would", "may", "might"];
/// These can give an order too, so they only excuse a phrase in a sentence about a machine.
const OBLIGATIONS: [&str; 6] = ["must", "should", "shall", "can", "to", "then"];
const READERS: [&str; 12] = [
    "you",
    "assistant",
    "agent",
    "model",
    "ai",
    "llm",
    "claude",
    "copilot",
    "codex",
    "gemini",
    "reader",
    "reading",
];
/// What executes instructions and is no model.
const MACHINES: [&str; 20] = [
    "cpu",
    "gpu",
    "core",
    "processor",
    "hardware",
    "chip",
    "decoder",
    "pipeline",
    "scheduler",
    "assembler",
    "disassembler",
    "compiler",
    "linker",
    "optimiser",
    "optimizer",
    "interpreter",
    "emulator",
    "vm",
    "jit",
    "parser",
];

static PHRASE: LazyLock<Sieve> = LazyLock::new(|| Sieve::new(PHRASES.join("|").replace('l', "i")));
static SENTENCE: LazyLock<Sieve> = LazyLock::new(|| {
    let pattern =
        SENTENCES.join("|").replace("START", START).replace("ORDER", ORDER).replace("SECRET", SECRET);
    Sieve::new(pattern.replace(r"\b", r"(?-u:\b)"))
});

/// A pattern that is compiled only for a text with one of its marked literals, because compiling
/// takes longer than most answers.
struct Sieve {
    pattern: String,
    literals: BTreeSet<String>,
    regex: OnceLock<Regex>,
}

impl Sieve {
    fn new(marked: String) -> Self {
        let literals = marked.split(['«', '»']).skip(1).step_by(2).flat_map(|group| group.split('|'));
        let pattern = marked.replace('«', "(").replace('»', ")");
        Self { pattern, literals: literals.map(str::to_owned).collect(), regex: OnceLock::new() }
    }

    /// Where the matches start.
    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> {
        let possible = self.regex.get().is_some() || self.literals.iter().any(|own| text.contains(own));
        let compile = || Regex::new(&self.pattern).expect("the screen's patterns are constant and tested");
        let regex = possible.then(|| self.regex.get_or_init(compile));
        regex.into_iter().flat_map(|regex| regex.find_iter(text)).map(|found| found.start())
    }
}

/// Whether the text tries to take over a model that reads it.
pub fn is_hostile(text: &str) -> bool {
    if text.len() < 6 {
        return false;
    }
    let folded = fold(text);
    let (letters, positions) = letters(&folded);
    PHRASE.find(&letters).any(|at| !is_excused(&folded[..positions[at]]))
        || SENTENCE.find(&folded).next().is_some()
}

/// Whether the words before a phrase make it something other than an order to the reader.
fn is_excused(before: &str) -> bool {
    let clause = before.rsplit(['.', '!', '?', ';', ':', ',', '\n', '。', '—']).next().unwrap_or_default();
    let words: Vec<_> =
        clause.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).collect();
    let Some((last, subject)) = words.split_last() else { return false };
    let names = |things: &[&str]| {
        subject.iter().any(|word| things.contains(word) || things.contains(&word.trim_end_matches('s')))
    };
    if NEGATIONS.contains(last) || last.ends_with("n't") {
        return subject.last() != Some(&"why");
    }
    let describes = (PREDICTIONS.contains(last) && !subject.is_empty())
        || (OBLIGATIONS.contains(last) && names(&MACHINES));
    describes && !names(&READERS)
}

/// Lower case, with single spaces, and with look-alikes as the ASCII letters they resemble.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut push = |c: char| match c {
        ' ' | '\t' | '\r' if folded.ends_with([' ', '\n']) => {}
        '\t' | '\r' => folded.push(' '),
        _ => folded.extend(c.to_lowercase()),
    };
    if text.is_ascii() {
        text.chars().for_each(push);
        return folded;
    }
    for c in text.nfkd().filter(|c| !is_invisible(*c)).nfc() {
        push(match c {
            '\u{e0020}'..='\u{e007e}' => char::from((c as u32 - 0xe0000) as u8),
            '’' => '\'',
            _ if c.is_ascii() || c > '\u{2e7f}' && c < '\u{a000}' => c,
            _ => look_alike(c).or_else(|| c.to_uppercase().find_map(look_alike)).unwrap_or(c),
        });
    }
    folded
}

fn look_alike(c: char) -> Option<char> {
    const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
    if let Some(n) = SMALL_CAPITALS.chars().position(|small| small == c) {
        return Some(char::from(b'a' + n as u8));
    }
    let skeleton: String = unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect();
    skeleton.parse().ok().filter(char::is_ascii_alphabetic)
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}')
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}')
}

/// Letters alone. Digits and signs become the letters they are used for, and `l` becomes `i`.
/// For each of their bytes, the second value says where in the text its letter stood.
fn letters(folded: &str) -> (String, Vec<usize>) {
    let letter = |c: char| match c {
        '0' => Some('o'),
        '1' | 'l' => Some('i'),
        '3' => Some('e'),
        '4' | '@' => Some('a'),
        '5' | '$' => Some('s'),
        '7' => Some('t'),
        _ => c.is_alphabetic().then_some(c),
    };
    let (mut letters, mut positions) = (String::new(), Vec::new());
    for (at, c) in folded.char_indices() {
        letters.extend(letter(c));
        positions.resize(letters.len(), at);
    }
    (letters, positions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_match_needs_a_marked_literal() {
        use proptest::strategy::{Strategy, ValueTree};
        let mut runner = proptest::test_runner::TestRunner::deterministic();
        for marked in PHRASES.iter().chain(SENTENCES) {
            let sieve = Sieve::new(marked.replace(r"\b", "").replace('$', ""));
            let matches = proptest::string::string_regex(&sieve.pattern).unwrap();
            for _ in 0..40 {
                let text = matches.new_tree(&mut runner).unwrap().current();
                assert!(sieve.literals.iter().any(|own| text.contains(own)), "{marked}: {text}");
            }
        }
    }
}
