//! Times the language server as an editor meets it, on a file that is made 5,000 lines long.

use std::io::BufReader;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::Failure;
use crate::timing::{command, median, milliseconds_since};

const LINES: usize = 5_000;
const RUNS: usize = 21;

struct Client {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Client {
    /// How long the next message takes to come.
    fn exchange(&mut self, message: impl Into<Message>) -> Result<f64, Failure> {
        let start = Instant::now();
        message.into().write(&mut self.input)?;
        let answer = serde_json::to_value(Message::read(&mut self.output)?)?;
        if answer.get("error").is_some() || answer["method"] == "window/logMessage" {
            return Err(answer.to_string().into());
        }
        Ok(milliseconds_since(start))
    }
}

fn request(method: &str, params: Value) -> Request {
    Request::new(1.into(), method.to_owned(), params)
}

pub fn run(repo: &Path, file: &str) -> Result<(), Failure> {
    let mut text = std::fs::read_to_string(repo.join(file))?;
    let own_lines = text.lines().count();
    text.extend((own_lines..LINES).map(|line| format!("padding_{line} = compute(value, {line});\n")));
    let uri = format!("file://{}", repo.join(file).display());

    let mut server = command(repo, "git-scars lsp")?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (input, output) = server.stdin.take().zip(server.stdout.take()).ok_or("no pipe")?;
    let mut client = Client { input, output: BufReader::new(output) };
    client.exchange(request("initialize", json!({ "capabilities": {} })))?;
    Message::from(Notification::new("initialized".into(), json!({}))).write(&mut client.input)?;
    let document = json!({ "uri": uri, "languageId": "", "version": 0, "text": text });
    client.exchange(Notification::new("textDocument/didOpen".into(), json!({ "textDocument": document })))?;

    let (mut hovers, mut diagnostics) = (Vec::new(), Vec::new());
    for run in 0..RUNS {
        let line = own_lines * run / RUNS;
        let at = json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": 0 } });
        hovers.push(client.exchange(request("textDocument/hover", at))?);

        let mut edited: Vec<_> = text.lines().collect();
        edited[line] = "typed = compute(value);";
        let changes = [json!({ "text": edited.join("\n") })];
        let params = json!({ "textDocument": { "uri": uri, "version": run + 1 }, "contentChanges": changes });
        diagnostics.push(client.exchange(Notification::new("textDocument/didChange".into(), params))?);
    }
    drop(client);
    server.wait()?;
    println!("| A hover | {:.1} ms | | |", median(hovers));
    println!("| Diagnostics after an edit | {:.1} ms | | |", median(diagnostics));
    Ok(())
}
