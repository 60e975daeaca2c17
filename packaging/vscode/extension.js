// Starts `git-scars lsp` for every file on disk.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("gitScars").get("path", "git-scars");
  const files = { documentSelector: [{ scheme: "file" }] };
  const client = new LanguageClient("gitScars", "git scars", { command, args: ["lsp"] }, files);
  context.subscriptions.push(client);
  await client.start();
};
