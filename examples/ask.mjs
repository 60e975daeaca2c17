// Asks the history about a task: node ask.mjs "what you mean to do"

import { spawnSync } from "node:child_process";

const NO_FULL_ANSWER = 3;

const done = spawnSync("git", ["scars", "recall", "--json", `--task=${process.argv[2]}`], { encoding: "utf8" });
const report = JSON.parse(done.stdout);
if (report.error) throw new Error(report.error);
for (const result of report.results) console.log(result.record_id, result.grade);
for (const precedent of report.precedents) console.log(precedent.commit.slice(0, 8), precedent.subject);
if (done.status === NO_FULL_ANSWER) console.log("Some records could not be seen.");
