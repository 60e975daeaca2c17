//! Measures the answers to questions in words, on the history of any repository.
//!
//! `cargo bench --bench answers -- [REPOSITORY] [OTHER_REPOSITORY] [QUESTIONS.jsonl]`
//!
//! The labels come from the history's reverts and from the commits that its messages cite. The other repository
//! gives questions that have no answer here. Each line of the file is `{"text": QUESTION, "commit": FULL_ID}`.

mod labels;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::path::Path;

use git_scars::{Confidence, Focus, Inject, Precedent, Query, Repo};

use self::labels::{Case, History};
use self::support::{Failure, git, report, sample};

const CASES: usize = 100;
const ANSWERS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Command {
    Query,
    Why,
    Triage,
}

fn task(question: &str) -> Focus {
    let mut focus = Focus::default();
    question.clone_into(&mut focus.task);
    focus
}

fn ask(repo: &Repo, command: Command, question: &str) -> Result<Vec<Precedent>, Failure> {
    Ok(match command {
        Command::Query => {
            let mut query = Query::about(task(question));
            query.limit = Some(ANSWERS);
            repo.query(&query)?.precedents
        }
        Command::Why => repo.search().why_within(&task(question), Some(ANSWERS))?.precedents,
        Command::Triage => {
            let mut focus = Focus::default();
            question.clone_into(&mut focus.error);
            repo.search().triage(&focus)?.suspects.into_iter().map(|suspect| suspect.commit).collect()
        }
    })
}

fn unasked(repo: &Repo, question: &str) -> Result<Vec<Precedent>, Failure> {
    Ok(repo.inject(&Inject::about(task(question)))?.precedents)
}

fn measure(clone: &Path, title: &str, command: Command, cases: Vec<Case>) -> Result<(), Failure> {
    let (mut first, mut among, mut given) = (Vec::new(), Vec::new(), Vec::new());
    let mut by_confidence: BTreeMap<Confidence, Vec<bool>> = BTreeMap::new();
    for case in sample(cases, CASES) {
        let repo = Repo::open(clone)?.at_revision(&case.at)?;
        let is_right = |answer: &Precedent| case.answers.contains(&answer.commit.to_string());
        let answers = ask(&repo, command, &case.question)?;
        first.push(answers.first().is_some_and(is_right));
        among.push(answers.iter().any(is_right));
        if let Some(fit) = answers.first().and_then(|answer| answer.fit.as_ref()) {
            by_confidence.entry(fit.confidence).or_default().push(is_right(&answers[0]));
        }
        if command == Command::Query {
            given.push(unasked(&repo, &case.question)?.iter().any(is_right));
        }
    }
    println!("{title}");
    report("  first", &first);
    report("  among five", &among);
    if command == Command::Query {
        report("  given where nobody asked", &given);
    }
    for (confidence, results) in by_confidence.iter().rev() {
        report(&format!("  first answers of {confidence} confidence that are right"), results);
    }
    Ok(())
}

fn measure_foreign(clone: &Path, other: &History) -> Result<(), Failure> {
    let (repo, mut unsure, mut silent) = (Repo::open(clone)?, Vec::new(), Vec::new());
    let fixes = other.commits.iter().filter(|commit| commit.subject.to_lowercase().contains("fix"));
    for commit in sample(fixes.collect(), CASES) {
        unsure.push(ask(&repo, Command::Query, &commit.gist())?.iter().all(Precedent::is_far_fetched));
        silent.push(unasked(&repo, &commit.gist())?.is_empty());
    }
    println!("The fixes of another project");
    report("  get no confident answer", &unsure);
    report("  get nothing where nobody asked", &silent);
    Ok(())
}

fn own_cases(file: &str) -> Result<Vec<Case>, Failure> {
    let case = |line: &str| {
        let fields: serde_json::Value = serde_json::from_str(line)?;
        let field = |name: &str| fields[name].as_str().ok_or(format!("{file}: a line has no `{name}`"));
        Ok(Case {
            question: field("text")?.into(),
            at: "HEAD".into(),
            answers: vec![field("commit")?.into()],
        })
    };
    std::fs::read_to_string(file)?.lines().filter(|line| !line.trim().is_empty()).map(case).collect()
}

fn main() -> Result<(), Failure> {
    let args = std::env::args().skip(1).filter(|arg| !arg.starts_with("--"));
    let (files, repositories): (Vec<_>, Vec<_>) = args.partition(|arg| arg.ends_with(".jsonl"));
    let scratch = tempfile::tempdir()?;
    let (source, clone) = (repositories.first().map_or(".", String::as_str), scratch.path());
    git(
        ".".as_ref(),
        &["clone", "-q", "--shared", "--no-checkout", "--no-tags", source, &clone.to_string_lossy()],
    )?;
    Repo::open(clone)?.setup().index()?;

    let history = History::read(clone)?;
    measure(clone, "Some words of a reverted commit find its revert", Command::Query, history.reverts())?;
    measure(clone, "A commit's gist finds the fix that it cites", Command::Query, history.cited_fixes())?;
    measure(clone, "Some words of a commit that is no fix find it", Command::Why, history.decisions())?;
    measure(clone, "A fix's gist finds the commit that it blames", Command::Triage, history.causes())?;
    for file in files {
        measure(clone, &format!("The questions of {file}"), Command::Why, own_cases(&file)?)?;
    }
    repositories.get(1).map_or(Ok(()), |other| measure_foreign(clone, &History::read(other.as_ref())?))
}
