//! The errors and the traces of a log, line by line.

use super::frame::{Frame, Style};
use super::lines::Line;
use super::signatures;
use crate::Shown;
use crate::analysis::words::terms;

/// How many errors, traces and other places are kept.
const MOST: usize = 40;
/// Of a longer trace, the innermost frames are kept.
const MOST_FRAMES: usize = 120;
/// The start of a message is enough to recognise it by.
pub const LONGEST_SIGNATURE: usize = 200;
/// What stands between an exception and its cause, where the cause comes second, and where it comes first.
const BEFORE_A_CAUSE: [&str; 2] = ["Caused by:", "[cause]:"];
const AFTER_A_CAUSE: [&str; 4] =
    ["was the direct cause of", "During handling of the above", "End of inner exception", "Next "];

#[derive(Default)]
pub struct Traces {
    /// The lines that say what went wrong.
    pub signatures: Vec<String>,
    /// Each from its innermost frame on. That of a cause comes before that of its effect.
    pub stacks: Vec<Vec<Frame>>,
    /// Whether one exception was raised for another.
    pub is_chained: bool,
    /// The places that stand in no trace, such as those of warnings.
    pub mentions: Vec<Frame>,
    /// For each line, whether it is one of the above.
    pub is_read: Vec<bool>,
}

#[derive(Default)]
struct Reader {
    traces: Traces,
    /// The frames of the trace that is being read, as they are printed.
    open: Vec<Frame>,
    style: Option<Style>,
    is_cause: bool,
    /// Whether Python has said that it prints the innermost frame first.
    is_dump: bool,
    /// Whether Python's frames have come, and their exception has not.
    awaits_exception: bool,
    /// Whether the line above said what went wrong, and gave no place.
    awaits_place: bool,
    /// The function that pytest has quoted, above a frame that has no name.
    quoted_function: Option<String>,
    /// Whether a runner has named a test and not yet judged it, and how many errors and traces came before that.
    is_in_a_test: bool,
    judged: (usize, usize),
    /// Whether Java has come to the exceptions that it suppressed, whose causes are not the failure's.
    is_suppressed: bool,
    /// The errors and traces above the heading for failed tests, once that has come.
    logged: Option<(Vec<String>, Vec<Vec<Frame>>)>,
}

fn keep<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST && !list.contains(&item) {
        list.push(item);
    }
}

/// The number and the code of the line that IPython points at.
fn pointed_at(text: &str) -> Option<(usize, &str)> {
    let (number, code) = text.split_once("-> ")?.1.trim_start().split_once(' ')?;
    Some((number.parse().ok()?, code.trim()))
}

impl Reader {
    fn close(&mut self) {
        let mut frames = std::mem::take(&mut self.open);
        if self.style.take() == Some(Style::Python) && !self.is_dump {
            frames.reverse();
        }
        frames.truncate(MOST_FRAMES);
        let stacks = &mut self.traces.stacks;
        if !frames.is_empty() && stacks.len() < MOST {
            stacks.insert(if std::mem::take(&mut self.is_cause) { 0 } else { stacks.len() }, frames);
        }
    }

    fn add_signature(&mut self, text: &str) {
        if self.traces.signatures.len() < MOST && !text.is_empty() {
            keep(&mut self.traces.signatures, Shown::passed(text).clipped(LONGEST_SIGNATURE).into());
        }
    }

    fn add_frame(&mut self, mut frame: Frame, style: Style) {
        if self.style.is_some_and(|open| (open == Style::Python) != (style == Style::Python)) {
            self.close();
        }
        (self.style, self.awaits_exception) = (Some(style), style == Style::Python);
        let quoted = self.quoted_function.take().filter(|_| style == Style::Python && frame.name.is_empty());
        frame.name.extend(quoted);
        match self.open.last_mut() {
            Some(inner) if style == Style::Php => inner.name = std::mem::take(&mut frame.name),
            None if style == Style::Php => frame.name.clear(),
            Some(above) if above.file.is_none() && frame.name.is_empty() && style == Style::Other => {
                (above.file, above.line) = (frame.file, frame.line);
                return;
            }
            _ => {}
        }
        self.open.push(frame);
    }

    /// A test that passes may log an exception. What a runner prints below its heading for failures comes first.
    fn mark_failures(&mut self, line: &Line) {
        if self.logged.is_none() && signatures::heads_failures(line) {
            self.close();
            let traces = &mut self.traces;
            self.logged = Some((std::mem::take(&mut traces.signatures), std::mem::take(&mut traces.stacks)));
            (traces.is_chained, self.awaits_exception) = (false, false);
        }
    }

    /// Forgets what a test printed before the verdict that it passed.
    fn mark_verdict(&mut self, line: &Line) {
        if line.text.contains("test") && line.text.contains(" ...") {
            self.close();
            (self.judged, self.is_in_a_test) =
                ((self.traces.signatures.len(), self.traces.stacks.len()), true);
        }
        if !["ok", "FAILED", "FAIL", "ERROR"].contains(&line.least()) {
            return;
        }
        self.close();
        let Traces { signatures, stacks, .. } = &mut self.traces;
        if line.least() == "ok" && self.is_in_a_test {
            signatures.truncate(self.judged.0);
            stacks.truncate(self.judged.1);
        }
        (self.judged, self.is_in_a_test) = ((signatures.len(), stacks.len()), false);
    }

    fn finish(mut self) -> Traces {
        self.close();
        let ((signatures, stacks), traces) = (self.logged.unwrap_or_default(), &mut self.traces);
        if traces.stacks.is_empty() {
            traces.stacks = stacks;
            signatures.into_iter().for_each(|signature| keep(&mut traces.signatures, signature));
        } else if traces.signatures.is_empty() {
            traces.signatures = signatures;
        }
        self.traces
    }

    /// Ends the open trace if this line starts another.
    fn mark_boundary(&mut self, text: &str, has_signature: bool) {
        let is_first_frame = text.contains("#0 ") && !text.contains(".php(") && self.style.is_some();
        let starts_trace = text.contains("most recent call")
            || text.contains("___ ")
            || text.contains("goroutine ")
            || text.contains("Suppressed: ");
        // Ruby has no word for it, and starts the cause as it does any exception.
        self.is_suppressed |= text.contains("Suppressed: ");
        let is_of_suppressed =
            self.is_suppressed && (text.contains("\tCaused by:") || text.contains("  Caused by:"));
        let is_cause = (BEFORE_A_CAUSE.iter().any(|mark| text.contains(mark)) && !is_of_suppressed)
            || (has_signature && text.contains(":in ") && !self.open.is_empty());
        let ends_cause = !self.open.is_empty() && AFTER_A_CAUSE.iter().any(|mark| text.contains(mark));
        if is_first_frame
            || starts_trace
            || is_cause
            || ends_cause
            || (has_signature && self.style != Some(Style::Python))
        {
            self.close();
        }
        self.is_cause |= is_cause;
        self.is_dump |= text.contains("most recent call first");
        self.traces.is_chained |= is_cause || ends_cause;
    }

    /// Takes the code that Python prints below a frame. Returns whether this line is such.
    fn add_code(&mut self, line: &Line, above: &Line) -> bool {
        let Some(frame) = self.open.last_mut().filter(|it| self.awaits_exception && it.code.is_none()) else {
            return false;
        };
        if let Some((number, code)) = pointed_at(line.text) {
            (frame.line, frame.code) = (Some(number), Some(code.to_owned()));
        } else if above.text.contains("\", line ") {
            frame.code = Some(line.least().to_owned());
        }
        frame.code.is_some()
    }

    /// Reads a line that is no frame. Returns whether it belongs to an error or a trace.
    fn add_other(&mut self, line: &Line, above: &Line, is_above_a_trace: bool) -> bool {
        let signature = if signatures::announces_panic(above) {
            self.add_signature(line.least());
            return true;
        } else if self.awaits_exception {
            signatures::below_a_trace(line)
        } else if is_above_a_trace {
            signatures::above_a_trace(line)
        } else {
            signatures::of(line)
        };
        let is_error = signature.is_some() || signatures::announces_panic(line);
        self.mark_boundary(line.text, is_error);
        if let Some(signature) = signature {
            self.add_signature(signature);
            self.awaits_exception = false;
        }
        let places = Frame::mentioned_in(line.own());
        let is_of_error = (is_error || self.awaits_place) && self.open.is_empty() && !is_above_a_trace;
        self.awaits_place = is_error && places.is_empty();
        if is_of_error {
            self.open.extend(places.into_iter().rev());
        } else {
            places.into_iter().for_each(|place| keep(&mut self.traces.mentions, place));
        }
        if let Some(name) = line.least().strip_prefix("def ").and_then(|rest| terms::words(rest).next()) {
            self.quoted_function = Some(name.to_owned());
        }
        is_error || self.add_code(line, above)
    }
}

pub fn read(lines: &[Line]) -> Traces {
    let line_at = |position: usize| lines.get(position).copied().unwrap_or_default();
    let frame_at =
        |position: usize| Frame::read(line_at(position).text, line_at(position.wrapping_sub(1)).text);
    let (mut reader, mut next) = (Reader::default(), frame_at(0));
    for (position, line) in lines.iter().enumerate() {
        let frame = std::mem::replace(&mut next, frame_at(position + 1));
        reader.mark_failures(line);
        reader.mark_verdict(line);
        let is_read = match (frame, next.as_ref().map(|(_, style)| *style)) {
            (Some((frame, style)), _) => {
                let signature = signatures::beside_a_frame(line);
                reader.mark_boundary(line.text, signature.is_some());
                reader.add_signature(signature.unwrap_or_default());
                reader.add_frame(frame, style);
                reader.awaits_place = false;
                true
            }
            (None, Some(Style::Go)) => true,
            (None, below) => {
                let is_above_a_trace =
                    matches!(below, Some(Style::Java | Style::Other)) && reader.style.is_none();
                reader.add_other(line, &line_at(position.wrapping_sub(1)), is_above_a_trace)
            }
        };
        reader.traces.is_read.push(is_read);
    }
    reader.finish()
}
