#!/usr/bin/env node
// Starts the binary for this platform. Git's hooks start that binary themselves.

const { spawnSync } = require("node:child_process");

const NO_ANSWER = 3;
const name = `${process.platform}-${process.arch}`;

function binary() {
  try {
    return require.resolve(`./${name}/git-scars${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`git-scars: this package has no program for ${name}; build git scars with cargo`);
    return process.exit(NO_ANSWER);
  }
}

const { status, signal, error } = spawnSync(binary(), process.argv.slice(2), { stdio: "inherit" });
if (error) console.error(`git-scars: ${error.message}`);
if (signal) process.kill(process.pid, signal);
process.exit(status ?? NO_ANSWER);
