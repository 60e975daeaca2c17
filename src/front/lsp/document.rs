//! One open file, and what the editor is shown about it.

use std::path::{Path, PathBuf};

use git_scars::gate::Level;
use git_scars::retrieve::{Buffer, Completion, ScarredSymbol};
use git_scars::text::count;
use git_scars::{ErrorKind, Grade, Precedent, Record, Repo, Result, Shown};
use lsp_types::{
    CodeLens, Command, CompletionItem, Diagnostic, DiagnosticSeverity, Hover, HoverContents, MarkupContent,
    MarkupKind, Position, TextDocumentItem, TextEdit,
};

use super::{address, positions};
use crate::front::host::Opener;
use crate::front::render::markdown::{self, WITHHELD, code, prose};
use crate::front::render::{findings, records};

const HOVER_RECORDS: usize = 3;
const HOVER_TEXT: usize = 400;
const LENS_TEXT: usize = 100;

pub struct OpenFile {
    opener: Opener,
    /// What the documents of one working tree have in common.
    pub root: PathBuf,
    buffer: Buffer,
    pub version: i32,
    /// The state of the repository when it was last looked at.
    revision: Option<u64>,
    is_judged: bool,
    /// Why the text is not looked at. It is then not kept either.
    refusal: Option<String>,
}

/// The nearest one that is there.
fn folder_of(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.is_dir())
}

fn record_card(record: &Record) -> String {
    let severity = record.severity.map(|severity| format!(", {severity}")).unwrap_or_default();
    let advice: String =
        markdown::advice(record, HOVER_TEXT).iter().map(|line| format!("\n- {line}")).collect();
    format!("{} ({}{severity}){advice}", code(record.name()), record.grade)
}

fn precedent_card(precedent: &Precedent) -> String {
    let Precedent { commit, kind, date, subject, reason, .. } = precedent;
    let heading = format!("{} ({kind} of {})", code(&commit.short()), date.date_naive());
    if precedent.grade == Grade::Blocked {
        return format!("{heading} {WITHHELD}");
    }
    let mut card = format!("{heading} {}", prose(subject, HOVER_TEXT));
    if !reason.is_empty() {
        card += &format!("\n- **Because:** {}", prose(reason, HOVER_TEXT));
    }
    card.extend(precedent.test.iter().map(|test| format!("\n- **Test:** {}", code(test))));
    card
}

impl OpenFile {
    /// `None` for what is no file, or is in no repository.
    pub fn open(item: TextDocumentItem, opener: &Opener) -> Result<Option<Self>> {
        let Some(path) = address::file_of(&item.uri) else { return Ok(None) };
        let Some(folder) = folder_of(&path) else { return Ok(None) };
        let repo = match opener(Some(folder)) {
            Err(error) if error.kind() == ErrorKind::NoRepository => return Ok(None),
            opened => opened?,
        };
        let mut file = Self {
            opener: Opener::clone(opener),
            root: repo.work_dir().unwrap_or(&path).to_owned(),
            revision: repo.editor().revision().ok(),
            buffer: Buffer::new(&path, ""),
            version: 0,
            is_judged: false,
            refusal: None,
        };
        file.replace_text(item.text, item.version);
        Ok(Some(file))
    }

    pub fn replace_text(&mut self, text: String, version: i32) {
        self.buffer.text = text;
        self.refusal = self.buffer.check_size().err().map(|error| format!("not checked: {error}"));
        if self.refusal.is_some() {
            self.buffer.text = String::new();
        }
        self.version = version;
        self.is_judged = false;
    }

    /// It is not kept open, as Windows would not let `git gc` remove the packs that it has read.
    fn repo(&self) -> Result<Repo> {
        (self.opener)(folder_of(&self.buffer.path).or(Some(&self.root)))
    }

    pub fn revision(&self) -> Result<u64> {
        self.repo()?.editor().revision()
    }

    /// Returns whether that is news.
    pub fn move_to(&mut self, revision: Option<u64>) -> bool {
        let has_moved = std::mem::replace(&mut self.revision, revision) != revision;
        self.is_judged &= !has_moved;
        has_moved
    }

    pub fn is_due(&self) -> bool {
        !self.is_judged
    }

    fn diagnostic(&self, line: usize, severity: DiagnosticSeverity, message: String) -> Diagnostic {
        Diagnostic {
            range: positions::range_of_line(&self.buffer.text, line),
            severity: Some(severity),
            source: Some("git scars".to_owned()),
            message,
            ..Diagnostic::default()
        }
    }

    /// An objection is a step milder than in CI, as the code is still being written.
    pub fn judge(&mut self) -> Result<Vec<Diagnostic>> {
        self.is_judged = true;
        if let Some(refusal) = &self.refusal {
            return Ok(vec![self.diagnostic(1, DiagnosticSeverity::INFORMATION, refusal.clone())]);
        }
        let (repo, mut diagnostics) = (self.repo()?, Vec::new());
        for found in repo.editor().guard(&self.buffer)?.iter().flat_map(|report| report.objections()) {
            let is_directive = found.level == Level::Error;
            let severity =
                if is_directive { DiagnosticSeverity::WARNING } else { DiagnosticSeverity::INFORMATION };
            diagnostics.push(self.diagnostic(found.line, severity, findings::message(found)));
        }
        for mistake in repo.editor().proofread(&self.buffer)? {
            let is_error = mistake.level == Level::Error;
            let severity = if is_error { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
            diagnostics.push(self.diagnostic(mistake.line, severity, mistake.message));
        }
        Ok(diagnostics)
    }

    pub fn hover(&self, position: Position) -> Result<Option<Hover>> {
        let line = position.line as usize + 1;
        let behind = self.repo()?.editor().behind(&self.buffer, line)?;
        let mut cards: Vec<_> = behind.records.iter().take(HOVER_RECORDS).map(record_card).collect();
        cards.extend(behind.precedents.iter().map(precedent_card));
        if behind.records.len() > HOVER_RECORDS {
            let more = count(behind.records.len() - HOVER_RECORDS, "more record");
            cards.push(format!("`git scars why` shows {more}."));
        }
        let markup = MarkupContent { kind: MarkupKind::Markdown, value: cards.join("\n\n") };
        let range = Some(positions::range_of_line(&self.buffer.text, line));
        Ok((!cards.is_empty()).then_some(Hover { contents: HoverContents::Markup(markup), range }))
    }

    pub fn lenses(&self) -> Result<Vec<CodeLens>> {
        let lens = |ScarredSymbol { line, record, .. }: &ScarredSymbol| {
            let title = format!(
                "{} [{}]: {}",
                record.name(),
                record.grade,
                Shown::passed(&records::one_line(record)).clipped(LENS_TEXT)
            );
            CodeLens {
                range: positions::range_of_line(&self.buffer.text, *line),
                // Without a command's name, an editor shows the title as plain text.
                command: Some(Command::new(title, String::new(), None)),
                data: None,
            }
        };
        Ok(self.repo()?.editor().scarred_symbols(&self.buffer)?.iter().map(lens).collect())
    }

    pub fn completions(&self, position: Position) -> Result<Vec<CompletionItem>> {
        let typed = positions::word_before(&self.buffer.text, position);
        let item = |Completion { text, detail, .. }: Completion| CompletionItem {
            label: text.trim_end().to_owned(),
            detail: Some(detail).filter(|detail| !detail.is_empty()),
            text_edit: Some(TextEdit::new(typed, text).into()),
            ..CompletionItem::default()
        };
        let offset = positions::offset(&self.buffer.text, position);
        Ok(self.repo()?.editor().complete(&self.buffer, offset)?.into_iter().map(item).collect())
    }
}
