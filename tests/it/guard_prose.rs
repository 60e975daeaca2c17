use crate::support::{Repo, column, record, scar};

fn ruled_out() -> Repo {
    let repo = Repo::new();
    let alternatives = [
        ("r-product", "a shared Redis cache"),
        ("r-spelling", "PostgreSQL"),
        ("r-phrase", "extending the token lifetime"),
        ("r-library", "winston"),
        ("r-flagged", "pushing with `--force-with-lease`"),
        ("r-removal", "dropping the global lock"),
        ("r-contrast", "polling the endpoint instead of webhooks"),
    ];
    for (id, alternative) in alternatives {
        repo.commit(id, "x", &record(id, &format!("Ruled-out: {alternative} | it failed")));
    }
    repo
}

#[test]
fn proposals_match_and_mentions_do_not() {
    let repo = ruled_out();
    let cases = [
        ("Let's add Redis", "r-product"),
        ("why not put the sessions in redis?", "r-product"),
        ("Replace the map with Redis", "r-product"),
        ("Remove the map and use Redis", "r-product"),
        ("store the jobs in Postgres", "r-spelling"),
        ("I would extend the lifetime of tokens", "r-phrase"),
        ("switch logging to Winston", "r-library"),
        ("run git push --force-with-lease", "r-flagged"),
        ("drop the global lock", "r-removal"),
        ("poll the endpoint every minute", "r-contrast"),
        ("To avoid slow lookups we add Redis", "r-product"),
        ("Avoid recomputation by caching in Redis", "r-product"),
        ("We can't scale without Redis", "r-product"),
        ("Migrate from Redis to sqlite", ""),
        ("Redis is a bad fit, use sqlite", ""),
        ("we avoid Redis here", ""),
        ("Don't add Redis", ""),
        ("use a map instead of Redis", ""),
        ("Replace Redis with a map", ""),
        ("A shared Redis cache was ruled out", ""),
        ("see r-product and r-phrase", ""),
        ("add a cache", ""),
        ("Log the token. Extend the docs. Mind the lifetime.", ""),
        ("keep the global lock", ""),
        ("don't drop the global lock", ""),
        ("use webhooks", ""),
        ("", ""),
    ];
    for (proposal, expected) in cases {
        let output = repo.feed("guard --json --proposal @-", proposal);
        assert_eq!(column(&output.json()["matches"], "record_id").join(" "), expected, "{proposal}");
        output.code(i32::from(!expected.is_empty()));
    }
}

#[test]
fn paths_and_lifecycle_limit_the_records() {
    let repo = ruled_out();
    repo.write("plan", "First measure.\nThen add Redis.\n");
    repo.run("guard r-product --proposal @plan").code(1).says("proposal:2").says("it failed");
    repo.run("guard base.txt --proposal @plan").code(0);
    repo.commit_all("Allow it\n\nSupersedes: r-product\n");
    repo.run("guard --proposal @plan").code(0);
    repo.run("guard --proposal @missing").code(3).says("missing");
}

#[test]
fn a_bad_pattern_counts_outside_the_good_one() {
    let repo = Repo::new();
    let patterns = "bad_pattern: \"m[key] = val\"\ngood_pattern: \"mu.Lock(); m[key] = val\"\n";
    repo.write(".gitscars/scars/x.md", scar("x", "lock first", "a.go", patterns));
    repo.run("guard --proposal 'm[ key ]=val'").code(1).says("lock first");
    repo.feed("guard --proposal @-", "mu.Lock()\nm[key] = val\n").code(0);
    repo.run("guard --proposal 'm[key] = value'").code(0);
    repo.run("guard --proposal 'Remove m[key] = val from the exporter'").code(0);
}
