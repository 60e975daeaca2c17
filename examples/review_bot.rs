//! A review bot on a server. It needs no working tree, and no git user.
//!
//! `cargo run --example review_bot -- BARE_REPOSITORY BASE HEAD`

use git_scars::protocol::NewRecord;
use git_scars::write::Destination;
use git_scars::{Changes, Error, Query, Repo};

const BOT: &str = "Review bot <review-bot@example.com>";

fn main() -> git_scars::Result<()> {
    let [folder, base, head] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err(Error::invalid("three arguments are needed", "give BARE_REPOSITORY BASE HEAD"));
    };
    let repo = Repo::options().open(folder)?;

    for revision in [base, head] {
        for record in repo.at_revision(revision)?.query(&Query::default())?.records {
            println!("{revision} has {} ({})", record.id(), record.grade);
        }
    }

    let review = repo.search().change(&Changes::Since(format!("{base}..{head}")))?;
    for gap in review.sources.gaps() {
        println!("not seen: {gap}");
    }
    for found in review.objections() {
        println!("{} goes against \"{}\": {}", found.place(), found.against, found.reason);
    }

    let summary = format!("the review of this change found {} objections", review.objections().count());
    let bot = repo.at_revision(head)?.as_user(BOT)?;
    let written = bot.records().write(&NewRecord::warn(&summary), Destination::Note("HEAD"))?;
    println!("wrote {} as {}", written.id, bot.user()?);
    Ok(())
}
