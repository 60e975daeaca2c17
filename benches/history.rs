//! Measures the guard and the ranking on the history of any repository.
//!
//! `cargo bench --bench history -- [REPOSITORY] [SAMPLES]`

mod support;

use std::collections::{BTreeSet, HashMap};

use git_scars::{Focus, Guard, Inject, Query, Repo};

use self::support::{Failure, git, report, sample};

/// The file and the lines of each hunk in which a commit replaces lines.
fn replaced_lines(diff: &str) -> Vec<(&str, usize, usize)> {
    let (mut file, mut found) = ("", Vec::new());
    for line in diff.lines() {
        file = line.strip_prefix("--- a/").unwrap_or(file);
        let Some(range) = line.strip_prefix("@@ -").and_then(|rest| rest.split(' ').next()) else { continue };
        let (start, length) = range.split_once(',').unwrap_or((range, "1"));
        if let (Ok(start), Ok(length @ 1..)) = (start.parse::<usize>(), length.parse::<usize>()) {
            found.push((file, start, start + length - 1));
        }
    }
    found
}

fn main() -> Result<(), Failure> {
    let mut args = std::env::args().skip(1).filter(|arg| !arg.starts_with("--"));
    let (source, most) = (args.next().unwrap_or(".".into()), args.next().map_or(Ok(100), |n| n.parse())?);
    let scratch = tempfile::tempdir()?;
    let clone = scratch.path();
    git(".".as_ref(), &["clone", "-q", "--shared", &source, &clone.to_string_lossy()])?;
    git(clone, &["fetch", "-q", "origin", "refs/notes/*:refs/notes/*"])?;
    let (repo, tip) = (Repo::open(clone)?, git(clone, &["rev-parse", "HEAD"])?);
    let visit = |commit: &str| git(clone, &["checkout", "-qf", "--detach", commit.trim()]);

    let mut everything = Query::default();
    everything.all_history = true;
    let mut recorded: HashMap<String, Vec<String>> = HashMap::new();
    for record in repo.query(&everything)?.records {
        record
            .commits
            .iter()
            .for_each(|commit| recorded.entry(commit.clone()).or_default().push(record.record_id.clone()));
    }
    let commits = git(clone, &["rev-list", "--min-parents=1", "--max-parents=1", tip.trim()])?;

    let (mut caught, mut flagged, mut delivered) = (Vec::new(), Vec::new(), Vec::new());
    for commit in sample(commits.lines().filter(|commit| recorded.contains_key(*commit)).collect(), most) {
        visit(commit)?;
        let backwards = git(clone, &["diff", commit, &format!("{commit}^")])?;
        let matches = repo.guard(&Guard::proposal(&backwards))?.matches;
        let named = matches.iter().any(|found| {
            found.rule == git_scars::gate::Rule::Reversal
                && recorded[commit].iter().any(|id| id == found.record_id())
        });
        caught.extend((!backwards.is_empty()).then_some(named));
    }
    // Every commit is an ordinary change to the records that came before it.
    for commit in sample(commits.lines().collect(), most) {
        let parent = format!("{commit}^");
        visit(&parent)?;
        let matches = repo.guard(&Guard::proposal(git(clone, &["diff", &parent, commit])?))?.matches;
        matches.iter().for_each(|found| {
            eprintln!("{commit:.8}: {} of {}: {}", found.rule, found.record_id(), found.evidence)
        });
        flagged.push(!matches.is_empty());

        let diff = git(clone, &["diff", "-U0", "--no-renames", &parent, commit])?;
        for (file, first, last) in sample(replaced_lines(&diff), 10) {
            let Ok(blame) = git(clone, &["blame", "-sl", "--root", &format!("-L{first},{last}"), "--", file])
            else {
                continue;
            };
            let applying = repo.query(&Query::about(Focus::on([file])))?.records;
            let writers = blame.lines().filter_map(|line| recorded.get(line.split(' ').next()?)).flatten();
            let behind: BTreeSet<_> =
                writers.filter(|id| applying.iter().any(|record| record.record_id == **id)).collect();
            let included =
                repo.inject(&Inject::about(Focus::on([format!("{file}:{first}-{last}")])))?.included;
            delivered.extend(behind.into_iter().map(|id| included.contains(id)));
        }
    }
    report("recorded changes applied backwards that are caught", &caught);
    report("ordinary commits that are flagged", &flagged);
    report("records behind edited lines that are within 800 tokens", &delivered);
    Ok(())
}
