//! Asks a repository the three questions that come before an edit.
//!
//! `cargo run --example before_edit -- PATH "what you mean to do"`

use git_scars::{Focus, Guard, Inject, Query, Repo};

fn main() -> git_scars::Result<()> {
    let mut args = std::env::args().skip(1);
    let focus = Focus::on([args.next().unwrap_or_else(|| ".".into())]);
    let repo = Repo::open(".")?;

    let report = repo.query(&Query::about(focus.clone()))?;
    println!("{} records apply", report.total);
    for gap in report.sources.gaps() {
        println!("not seen: {gap}");
    }

    for found in repo.guard(&Guard::proposal(args.next().unwrap_or_default()))?.matches {
        println!("{} is against \"{}\": {}", found.record_id(), found.against, found.reason);
    }

    let mut inject = Inject::about(focus);
    inject.budget = 300;
    print!("{}", repo.inject(&inject)?.text);
    Ok(())
}
