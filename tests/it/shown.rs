//! Text is graded, redacted and then clipped, and a command that is offered runs nobody else's.

use crate::support::{HOSTILE, Repo, record, scar};

#[test]
fn no_route_shows_the_start_of_a_secret_in_a_long_line() {
    let repo = Repo::trusting();
    repo.commit("db.py", "pass\n", &record("r-aaaaaa", "Warn: check\nX-Scar-Dont: verify=False"));
    let line = |width| {
        format!(
            "connect(verify=False, name='{}', url='postgres://shop:Zq7xVb29LmKp@db/shop')\n",
            "n".repeat(width)
        )
    };
    for width in (60..150).step_by(9) {
        repo.write("db.py", line(width));
        repo.run("guard").code(1).lacks("Zq7");
        repo.run("guard --json").lacks("Zq7");
        repo.feed("triage --json", format!("ValueError: {}", line(width))).lacks("Zq7");
    }
    for route in ["guard --format sarif", "guard --format github", "report --diff HEAD", ""] {
        repo.run(route).lacks("Zq7");
    }
}

#[test]
fn a_diff_for_review_is_redacted() {
    let repo = Repo::trusting();
    repo.commit(
        "db.py",
        "password = 'Zq7xVb29LmKp'\n",
        "Add\n\nWarn: w\nRecord-Id: r-aaaaaa\nProvenance: drafted\n",
    );
    repo.run("review r-aaaaaa").says("password = '[redacted]'");
    repo.run("review r-aaaaaa --json").lacks("Zq7");
}

#[test]
fn the_commit_of_a_blocked_record_is_withheld_as_a_precedent_too() {
    for is_in_note in [false, true] {
        let repo = Repo::new();
        repo.commit("pool.py", "def take(pool):\n    return pool.items.pop()\n", "Add");
        let trailers = format!("Warn: {HOSTILE}\nRecord-Id: r-block1\n");
        let message = format!(
            "Fix a crash in the quillfeather pool\n\nIt crashed as oakhurst was empty.\n\n{}",
            if is_in_note { "" } else { &trailers }
        );
        let fix = repo.commit(
            "pool.py",
            "def take(pool):\n    return pool.items.pop() if pool.items else None\n",
            &message,
        );
        if is_in_note {
            repo.note("scars", "HEAD", &trailers);
        }
        repo.run(&format!("add from-commit {fix}")).code(3).lacks("quillfeather");
        if is_in_note {
            repo.git("revert --no-edit HEAD");
        }
        for route in [
            "report --html",
            "why pool.py:2",
            "why crash in the pool",
            "query --grep quill",
            &format!("show {fix}"),
        ] {
            repo.run(route).lacks("quillfeather").lacks("oakhurst");
        }
    }
}

#[test]
fn a_command_that_is_offered_runs_nothing_of_a_strangers() {
    let repo = Repo::trusting();
    let address = "t$(touch${IFS}ran)@example.com";
    repo.env("GIT_AUTHOR_EMAIL", address).warn("a.py", "r-strange");
    let draft = scar("\"pools;touch ran;true\"", "close them", "a.py", "").replace("active", "draft");
    repo.write(".gitscars/scars/p.md", draft);
    let offers = ["show r-strange", "show pools", "promote pools", "check", "lint"].map(|route| {
        let said = repo.run(route);
        said.out + &said.err
    });
    let offers = offers.concat();
    let commands: Vec<_> = offers.split('`').filter(|span| span.starts_with("git scars ")).collect();
    assert!(commands.len() > 3, "{offers}");
    commands.iter().for_each(|command| drop(repo.sh(command)));
    assert!(!repo.dir.join("ran").exists(), "{commands:?}");
    repo.run("trust").says(address);
}

#[test]
fn no_consent_is_given_to_a_command_that_cannot_be_shown_whole() {
    let repo = Repo::trusting();
    let verifier = "verifier:\n  argv: [sh, -c, 'touch ran; echo a://b:hidden1;true@c']\n";
    repo.commit(".gitscars/scars/p.md", &scar("pools", "close them", "base.txt", verifier), "Add");
    repo.run("verify --all --yes").code(3).says("cannot be shown");
    assert!(!repo.dir.join("ran").exists());
}

#[test]
fn a_password_for_curl_is_redacted_and_a_user_with_a_group_is_not() {
    let repo = Repo::new();
    repo.commit("a", "1", "Fetch it\n\nWith curl -s -u ann:Zq7xVb29 example.com");
    repo.run("show HEAD").says("ann:[redacted]").lacks("Zq7");
    repo.commit("a", "2", "Run it\n\nWith docker run -u shop:staff");
    repo.run("show HEAD").says("shop:staff");
}
