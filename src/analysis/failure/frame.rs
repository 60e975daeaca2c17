//! One frame of a trace, as the runtimes, debuggers and test runners of each language print it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::compile;

/// A place that a log names. It may be in any project.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// As the log gives it, with forward slashes. That of a Java frame starts with its package.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// The parts of the function's name, from the outermost module on.
    pub name: Vec<String>,
    /// The crate, where the name starts with one.
    pub package: Option<String>,
    /// The code on that line, where the trace quotes it.
    pub code: Option<String>,
}

/// The ways to print a frame that differ in more than their pattern.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// The outermost frame comes first.
    Python,
    /// The name is that of the function which is called at the place.
    Php,
    /// The file has no folder, and the name has its package.
    Java,
    /// The name is on the line above.
    Go,
    /// The place is on the line below.
    Rust,
    Other,
}

/// None is tied to the start of a line, so a prefix does not matter. `FILE` has no spaces.
const PATTERNS: [(Style, &str); 20] = [
    (Style::Python, r#"File "(?<file>[^"]+)", line LINE(?:,? in (?<name>[^ "]+))?"#),
    (Style::Python, r"File FILE:LINE, in (?<name>[^ (]+)"),
    (Style::Python, r"(?<file>[^ \t]+\.py) in (?<name>[^ (]+)\(.*\)$"),
    (Style::Python, r"(?<file>[^ \t]+\.py):LINE:(?: in (?<name>[^ ]+)| [A-Z][A-Za-z0-9]+)?$"),
    (Style::Php, r"#[0-9]+ (?:(?<file>.+\.php)\(LINE\)|\[internal function\]): (?<name>[^(]+)\("),
    (Style::Java, r"at (?:[^ (]*/)?(?<name>[A-Za-z_0-9.$<>]+)\((?<file>[^ ():]+\.[a-z]+):LINE\)"),
    (Style::Go, r"(?<file>[^ \t]+\.go):LINE(?: \+0x[0-9a-f]+.*)?$"),
    (Style::Rust, r"(?:^|[ \t])[0-9]+: +(?:0x[0-9a-f]+ - )?(?<name>[<A-Za-z_][^ ]*::[^;=]+)$"),
    // Ruby.
    (Style::Other, r"FILE:LINE:in [`'](?:[^']+ in )?(?<name>[^']+)'"),
    // .NET, whose words are translated.
    (
        Style::Other,
        r"(?<name>[^ \t(]+) ?\(.*\) (?:\[0x[0-9a-f]+\] )?[^ ]+ (?<file>.+\.(?:cs|fs|vb)):(?:[^ 0-9]+ )?LINE",
    ),
    // Valgrind.
    (Style::Other, r"(?:at|by) 0x[0-9A-F]+: (?<name>.+?)(?: \((?:FILE:LINE|in .*)\))?$"),
    // gdb, lldb and the sanitizers.
    (
        Style::Other,
        r"#[0-9]+:? +(?:0x[0-9a-f]+ +)?(?:in +|[^ `]+`)?(?<name>.+?)(?: at)? (?<file>[^ \t(]+\.[A-Za-z]+):LINE(?::[0-9]+)?(?: \(.*\))?$",
    ),
    (Style::Other, r"#[0-9]+(?: +0x[0-9a-f]+ +(?:in +)?|  )(?<name>[A-Za-z_][^ ]*)"),
    // JavaScript. Without a name it is also the second line of a frame in Rust or gdb.
    (
        Style::Other,
        r"(?:^|[ \t])at (?:async |new )?(?<name>[^ (]+)(?: \[as [^\]]+\])? \((?<file>.+):LINE:[0-9]+\)",
    ),
    (Style::Other, r"(?:^ ?|  |\t)at (?:async )?FILE:LINE(?::[0-9]+)?[ {]*$"),
    (Style::Other, r"❯ (?:(?<name>[^ ]+) )?FILE:LINE:[0-9]+$"),
    (Style::Other, r"(?:^|[ \t])(?<name>[A-Za-z_$][^ @]*)@(?<file>[a-z-]+://[^ ]+):LINE:[0-9]+$"),
    // Node's own test runner leaves out the `at`.
    (Style::Other, r"  (?<name>[A-Za-z_$][^ (]*) \((?<file>[^ ]+\.[cm]?[jt]sx?):LINE:[0-9]+\)$"),
    // A shell script, which may have no extension.
    (Style::Other, r"(?:^| )FILE: line LINE: "),
    // .NET and Java without debugging symbols.
    (Style::Other, r"(?:^|[ \t])at (?:[^ (]*/)?(?<name>[A-Za-z_][^ (]*\.[^ (]+)\([^()]*\)$"),
];

static FRAMES: LazyLock<Vec<(Style, Regex)>> = LazyLock::new(|| {
    let whole = |pattern: &str| {
        compile(&pattern.replace("FILE", r"(?<file>[^ \t]+?)").replace("LINE", "(?<line>[0-9]+)"))
    };
    PATTERNS.iter().map(|(style, pattern)| (*style, whole(pattern))).collect()
});
/// A file with a line or a test in it, as compilers, test runners, forges and people write it.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"(?<file>(?:[A-Za-z]:\\)?(?:[^ \t():'"`\[]*/\([^ ():]+\))*[^ \t():'"`\[]+\.[A-Za-z][A-Za-z0-9+]{0,5})"#,
        r"(?:(?::|\(|#L|: line | on line )(?<line>[0-9]+)|::(?:[A-Za-z_0-9]+::)?(?<name>[A-Za-z_0-9]+))",
    ))
});
/// The names that compilers give to a lambda, around that of its function.
static LAMBDA: LazyLock<Regex> =
    LazyLock::new(|| compile(r"[.+](?:<>c[^.]*\.)?<([A-Za-z_0-9]+)>[bdg]__.*|\.lambda\$([A-Za-z_0-9]+)\$.*"));

/// A name without its parameters, the arguments of its templates, and the type before it.
fn without_brackets(name: &str) -> String {
    let (mut bare, mut depth) = (String::new(), 0_usize);
    for c in name.chars() {
        match c {
            '(' if depth == 0 && bare.contains(char::is_alphanumeric) => break,
            '(' | '<' | '[' | '{' => depth += 1,
            ')' | '>' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => bare.push(c),
            _ => {}
        }
    }
    bare.split_whitespace().next_back().unwrap_or_default().to_owned()
}

/// Whether a compiler has added this part to the name of a function.
fn is_added(part: &str) -> bool {
    let is_hash =
        part.len() == 17 && part.starts_with('h') && part[1..].bytes().all(|b| b.is_ascii_hexdigit());
    let stem = part.trim_end_matches(|c: char| c.is_ascii_digit());
    is_hash
        || ["", "func", "gowrap", "constprop", "isra", "cold", "lto_priv", "ctor", "cctor", "operator"]
            .contains(&stem)
}

fn parts_of(name: &str, style: Style) -> Vec<String> {
    let name = match style {
        Style::Rust => name.trim_start_matches(['<', '&']).replacen(" as ", "<", 1),
        Style::Go => name.replacen("(*", "", 1).rsplit('/').next().unwrap_or_default().to_owned(),
        _ => LAMBDA.replace(name, ".$1$2").replace("->", "."),
    };
    let bare = without_brackets(&name);
    let parts = bare.split(['.', ':', '#', '\\', '$', '+', '`', '*', '/']).filter(|part| !is_added(part));
    // Node calls whatever has no class an `Object`.
    parts.skip_while(|part| *part == "Object").map(str::to_owned).collect()
}

impl Frame {
    fn of(found: &Captures, name: Option<&str>, style: Style) -> Self {
        let name = name.or(found.name("name").map(|name| name.as_str())).unwrap_or_default();
        // A server of JavaScript puts a query after the file.
        let mut file = found
            .name("file")
            .and_then(|file| file.as_str().split('?').next())
            .map(|it| it.replace('\\', "/"));
        if style == Style::Java {
            let package = name.rsplitn(3, '.').nth(2).unwrap_or_default().replace('.', "/");
            file = file.map(|file| crate::protocol::path::join(&package, &file));
        }
        let parts = parts_of(name, style);
        Self {
            file,
            line: found.name("line").and_then(|line| line.as_str().parse().ok()),
            package: parts.first().filter(|_| style == Style::Rust).cloned(),
            name: parts,
            code: None,
        }
    }

    /// The frame on a line of a trace, given the line above.
    pub fn read(line: &str, above: &str) -> Option<(Self, Style)> {
        let (style, found) =
            FRAMES.iter().find_map(|(style, pattern)| Some((*style, pattern.captures(line)?)))?;
        let call = above.rsplit_once('(').filter(|_| style == Style::Go && above.ends_with(')'));
        if style == Style::Go && call.is_none() {
            return None;
        }
        Some((Self::of(&found, call.and_then(|(name, _)| name.split_whitespace().next_back()), style), style))
    }

    /// The first places on any other line. That of a logger may come before the one that matters.
    pub fn mentioned_in(line: &str) -> Vec<Self> {
        const MOST: usize = 3;
        MENTION.captures_iter(line).take(MOST).map(|found| Self::of(&found, None, Style::Other)).collect()
    }

    pub fn function(&self) -> Option<&str> {
        self.name.last().map(String::as_str)
    }

    /// The function with its type, as in `Cart.total`.
    pub fn symbol(&self) -> Option<String> {
        match &self.name[..] {
            [.., owner, function] if owner.starts_with(char::is_uppercase) => {
                Some(format!("{owner}.{function}"))
            }
            _ => self.name.last().cloned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Frame;

    #[test]
    fn frames_give_their_function_file_and_line() {
        let cases = [
            ("    #1 0x55d1 in flow_put lib/flow.c:12:3", "flow_put lib/flow.c:12"),
            ("#2  0x00007f in flow_put.isra.0 (f=0x1) at lib/flow.c:12", "flow_put lib/flow.c:12"),
            ("#0  flow_put (f=0x1) at lib/flow.c:12", "flow_put lib/flow.c:12"),
            ("    #5 0x55e1 in flow_put (/srv/shop+0x1160)", "flow_put :0"),
            ("==12==    by 0x4A5B: flow_put (flow.c:12)", "flow_put flow.c:12"),
            ("    #0 0x56 in shop::Item<long>::cost(int) const cart.hpp:8", "Item.cost cart.hpp:8"),
            ("#4  0x55 in (anonymous namespace)::pay (cart=...) at main.cpp:7", "pay main.cpp:7"),
            ("\tat com.acme.Cart.lambda$total$0(Cart.java:12)", "Cart.total com/acme/Cart.java:12"),
            ("\tat app//com.acme.Cart$Line.<init>(Cart.java:23)", "Cart.Line com/acme/Cart.java:23"),
            (
                "   at Shop.Cart.<>c.<Total>b__2_0(String a) in C:\\My Shop\\Cart.cs:line 16",
                "Cart.Total C:/My Shop/Cart.cs:16",
            ),
            ("   bei Shop.Cart.Pay[T](T card) in /srv/Cart.cs:Zeile 23", "Cart.Pay /srv/Cart.cs:23"),
            ("   at Shop.Cart.Total()", "Cart.Total :0"),
            ("    at Page (/srv/app/(shop)/page.tsx:3:9)", "Page /srv/app/(shop)/page.tsx:3"),
            (" ❯ Cart.total src/cart.js:15:23", "Cart.total src/cart.js:15"),
            ("total@http://localhost/src/cart.js?t=1:15:23", "total http://localhost/src/cart.js:15"),
            ("\tfrom lib/cart.rb:11:in 'block (2 levels) in Shop::Cart#total'", "Cart.total lib/cart.rb:11"),
            ("#3 /srv/shop.php(9): Shop\\Cart->total()", "Cart.total /srv/shop.php:9"),
            ("File ~/shop/cart.py:13, in Cart.total(self)", "Cart.total ~/shop/cart.py:13"),
            ("   4: <shop::cart::Cart as shop::Priced>::total::{{closure}}", "Cart.total :0"),
            ("\t/srv/cart/cart.go:11 +0x18", "Cart.Total /srv/cart/cart.go:11"),
            ("Closes #12 and more", ""),
        ];
        for (line, expected) in cases {
            let read = Frame::read(line, "example.com/shop/cart.(*Cart).Total.func1(0x8c?, {0x9, 0x1})").map(
                |(it, _)| {
                    format!(
                        "{} {}:{}",
                        it.symbol().unwrap_or_default(),
                        it.file.unwrap_or_default(),
                        it.line.unwrap_or(0)
                    )
                },
            );
            assert_eq!(read.unwrap_or_default(), expected, "{line}");
        }
    }
}
