//! The language server: its conversation with an editor. What it says is in [`document`].

mod address;
mod document;
mod positions;

use std::collections::HashMap;
use std::time::Duration;

use git_scars::{Error, Result};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{CompletionParams, DidChangeTextDocumentParams, DidOpenTextDocumentParams, HoverParams};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::document::OpenFile;
use crate::front::host::Opener;

/// After this long without a message, it looks whether a repository has moved on.
const PAUSE: Duration = Duration::from_secs(1);
/// The editor sends the whole text with each change.
const FULL_SYNC: u8 = 1;
const LOG_ERROR: u8 = 1;

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::invalid(
        format!("the editor's message cannot be used: {cause}"),
        "start `git-scars lsp` from an editor",
    )
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T> {
    serde_json::from_value(params).map_err(broken)
}

/// The document's address as the editor spells it, and the parameters with a valid one. Editors leave
/// brackets and the like unescaped, and must be answered in their own spelling.
fn take_uri(mut params: Value) -> (String, Value) {
    let Some(spelt) = params["textDocument"]["uri"].as_str().map(str::to_owned) else {
        return (String::new(), params);
    };
    let escape = |byte: u8| match byte {
        b'%' | b'/' | b':' | b'.' | b'-' | b'+' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    params["textDocument"]["uri"] = spelt.bytes().map(escape).collect::<String>().into();
    (spelt, params)
}

struct LanguageServer {
    connection: Connection,
    opener: Opener,
    /// The open files that are in a repository, by their URI.
    documents: HashMap<String, OpenFile>,
    can_refresh_lenses: bool,
    requests_sent: i32,
}

/// Serves one editor, until it says to stop or goes away.
pub fn serve(opener: Opener) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": FULL_SYNC },
        "hoverProvider": true,
        "codeLensProvider": { "resolveProvider": false },
        "completionProvider": {},
    });
    let client = connection.initialize(capabilities).map_err(broken)?;
    let can_refresh_lenses = client["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true;
    LanguageServer { connection, opener, documents: HashMap::new(), can_refresh_lenses, requests_sent: 0 }
        .run()?;
    threads.join().map_err(broken)
}

impl LanguageServer {
    fn run(mut self) -> Result<()> {
        loop {
            match self.connection.receiver.recv_timeout(PAUSE) {
                Ok(Message::Request(request))
                    if self.connection.handle_shutdown(&request).map_err(broken)? =>
                {
                    return Ok(());
                }
                Ok(Message::Request(request)) => self.send(self.respond(request)),
                Ok(Message::Notification(notification)) => {
                    let outcome = self.take_note(notification);
                    self.or_log(outcome);
                }
                Ok(Message::Response(_)) => {}
                Err(error) if error.is_timeout() => self.follow_repositories(),
                Err(_) => return Ok(()),
            }
            // While keystrokes are waiting, a judgement of the text would be out of date at once.
            if self.connection.receiver.is_empty() {
                self.publish_diagnostics();
            }
        }
    }

    /// An editor that has gone away is noticed at the next read.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn notify(&self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params));
    }

    /// A failure goes to the editor's log, and not into a dialog at every keystroke.
    fn or_log<T>(&self, result: Result<T>) -> Option<T> {
        let log = |error: Error| {
            self.notify("window/logMessage", json!({ "type": LOG_ERROR, "message": error.chain() }))
        };
        result.map_err(log).ok()
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        match self.answer(&method, params) {
            Ok(Some(answer)) => Response::new_ok(id, answer),
            Ok(None) => {
                Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("{method} is not offered"))
            }
            Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, error.chain()),
        }
    }

    /// `None` for a method that is not offered.
    fn answer(&self, method: &str, params: Value) -> Result<Option<Value>> {
        let (uri, params) = take_uri(params);
        let document = self.documents.get(&uri);
        Ok(Some(match method {
            "textDocument/hover" => {
                let at = read::<HoverParams>(params)?.text_document_position_params;
                json!(document.map(|open| open.hover(at.position)).transpose()?)
            }
            "textDocument/completion" => {
                let at = read::<CompletionParams>(params)?.text_document_position;
                json!(document.map(|open| open.completions(at.position)).transpose()?)
            }
            "textDocument/codeLens" => json!(document.map(OpenFile::lenses).transpose()?),
            _ => return Ok(None),
        }))
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<()> {
        let (uri, params) = take_uri(params);
        match method.as_str() {
            "textDocument/didOpen" => {
                let opened = read::<DidOpenTextDocumentParams>(params)?.text_document;
                self.documents.extend(OpenFile::open(opened, &self.opener)?.map(|document| (uri, document)));
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } = read(params)?;
                if let Some(document) = self.documents.get_mut(&uri)
                    && let Some(change) = content_changes.pop()
                {
                    document.replace_text(change.text, text_document.version);
                }
            }
            "textDocument/didClose" if self.documents.remove(&uri).is_some() => {
                self.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }));
            }
            _ => {}
        }
        Ok(())
    }

    /// Notices commits, branch switches, fetched notes and saved scar files.
    fn follow_repositories(&mut self) {
        let mut revisions = HashMap::new();
        let mut has_moved = false;
        for document in self.documents.values_mut() {
            // A repository that cannot be read counts as moved once, and its diagnostics then say why.
            let revision = revisions.entry(document.root.clone()).or_insert_with(|| document.revision().ok());
            has_moved |= document.move_to(*revision);
        }
        if has_moved && self.can_refresh_lenses {
            self.requests_sent += 1;
            self.send(Request::new(self.requests_sent.into(), "workspace/codeLens/refresh".to_owned(), ()));
        }
    }

    fn publish_diagnostics(&mut self) {
        let due = self.documents.iter_mut().filter(|(_, document)| document.is_due());
        let judged: Vec<_> =
            due.map(|(uri, document)| (uri.clone(), document.version, document.judge())).collect();
        for (uri, version, outcome) in judged {
            let diagnostics = self.or_log(outcome).unwrap_or_default();
            let params = json!({ "uri": uri, "version": version, "diagnostics": diagnostics });
            self.notify("textDocument/publishDiagnostics", params);
        }
    }
}
