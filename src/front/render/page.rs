//! Text for a terminal. Whatever is put on a page is made a [`Shown`], and only the page adds colour.

use console::{Style, measure_text_width};
use git_scars::Shown;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Quiet,
    Good,
    Caution,
    Bad,
    Accent,
}

#[derive(Default)]
pub struct Page {
    text: String,
    colour: bool,
    /// Where to wrap. Output that is not for a terminal stays one item a line.
    width: Option<usize>,
}

impl Page {
    pub fn new(colour: bool, width: Option<usize>) -> Self {
        Self { text: String::new(), colour, width }
    }

    pub fn is_terminal(&self) -> bool {
        self.width.is_some()
    }

    pub fn put(&mut self, tone: Tone, text: impl std::fmt::Display) -> &mut Self {
        let style = Style::new().force_styling(self.colour);
        let style = match tone {
            Tone::Plain => style,
            Tone::Strong => style.bold(),
            Tone::Quiet => style.dim(),
            Tone::Good => style.green(),
            Tone::Caution => style.yellow(),
            Tone::Bad => style.red(),
            Tone::Accent => style.cyan(),
        };
        self.text += &style.apply_to(Shown::passed(&text.to_string()).replace('\n', " ")).to_string();
        self
    }

    pub fn end(&mut self) -> &mut Self {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self
    }

    pub fn line(&mut self, tone: Tone, text: impl std::fmt::Display) -> &mut Self {
        self.put(tone, text).end()
    }

    pub fn say(&mut self, text: impl std::fmt::Display) -> &mut Self {
        self.line(Tone::Plain, text)
    }

    /// Several lines, each indented so that none can pass for one of ours.
    pub fn quote(&mut self, tone: Tone, text: &str) -> &mut Self {
        Shown::passed(text).lines().fold(self, |page, line| page.put(Tone::Plain, "  ").line(tone, line))
    }

    /// An empty line, unless the page is empty or ends with one.
    pub fn gap(&mut self) -> &mut Self {
        if self.text.is_empty() || self.text.ends_with("\n\n") { self } else { self.end() }
    }

    /// A label and its text, wrapped to hang beside the label.
    pub fn field(&mut self, tone: Tone, label: &str, text: &str) -> &mut Self {
        const MARGIN: usize = 13;
        self.put(tone, format_args!("  {label:<10} "));
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(MARGIN).max(20));
        let mut used = 0;
        for word in Shown::passed(text).split_whitespace() {
            let length = measure_text_width(word);
            if used > 0 && used + 1 + length > room {
                self.end().put(Tone::Plain, " ".repeat(MARGIN));
                used = 0;
            }
            self.put(Tone::Plain, format_args!("{}{word}", if used > 0 { " " } else { "" }));
            used += length + usize::from(used > 0);
        }
        self.end()
    }

    /// Rows with their columns aligned. On a terminal, the last column is cut to fit.
    pub fn table(&mut self, rows: &[Vec<(Tone, String)>]) -> &mut Self {
        let cell =
            |row: &Vec<(Tone, String)>, n: usize| row.get(n).map_or(0, |(_, text)| measure_text_width(text));
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let widths: Vec<_> =
            (0..columns).map(|n| rows.iter().map(|row| cell(row, n)).max().unwrap_or(0)).collect();
        for row in rows {
            let Some(((tone, last), leading)) = row.split_last() else { continue };
            let mut used = 0;
            for (n, (tone, text)) in leading.iter().enumerate().filter(|(n, _)| widths[*n] > 0) {
                self.put(*tone, text).put(Tone::Plain, " ".repeat(widths[n] + 2 - cell(row, n)));
                used += widths[n] + 2;
            }
            let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(used).max(20));
            self.line(*tone, console::truncate_str(&Shown::passed(last), room, "…"));
        }
        self
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
