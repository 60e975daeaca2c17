use crate::support::{BINARY, HOSTILE, Repo, column, record, scar};

const FILE: &str = ".gitscars/memory/scars.jsonl";

fn scarred() -> Repo {
    let repo = Repo::trusting();
    repo.run("scar-add --what-broke 'Shipped to production without running tests' --never-again 'Run the whole suite before shipping'").code(0);
    repo
}

#[test]
fn a_scar_blocks_at_once_and_is_a_record_like_any_other() {
    let repo = scarred();
    repo.run("reflex-check --task 'Ship latest changes to production'")
        .code(1)
        .says("BLOCKED")
        .says("whole suite");
    repo.run("reflex-check --task 'Show the latest production figures'").code(0).says("CLEAR");
    repo.run("guard --proposal 'ship it to production'").code(1);
    for command in [
        "query",
        "inject --task 'ship the suite'",
        "recall --task 'ship the suite' --threshold 2",
        "list-scars",
    ] {
        repo.run(command).code(0).says("whole suite").says("claim");
    }
    repo.run("scar-add --what-broke 本番デプロイで障害 --never-again 本番の前にテストを実行する").code(0);
    repo.run("reflex-check --task 本番にデプロイする").code(1);
    repo.write(".gitscars/scars/x.md", scar("x", "drain the pool", "a", ""));
    repo.run("reflex-check --task 'drained pools'").code(1);
    repo.run("scar-add --what-broke ' ' --never-again x").code(3).says("empty");
}

#[test]
fn the_journal_says_what_has_no_effect_and_is_not_exported_over() {
    let repo = Repo::new();
    let id = repo.json("scar-add --what-broke oops --never-again 'Never rebase'")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    repo.run("scar-add --what-broke oh --never-again 'Never merge'").code(0).says("two keywords");
    repo.run("export-training --out .gitscars/memory/scars.jsonl").code(3).says("another name");
    repo.run(&format!("retire {id} --rationale gone")).code(0);
    assert_eq!(column(&repo.json("list-scars")["entries"], "lifecycle"), ["retired", "active"]);
    repo.run("trace --situation undecided").code(0);
    repo.run("trace --situation slow --rejected cache").code(0);
    repo.run("export-training").says("\"Reject cache\"").lacks("undecided");
}

#[test]
fn tetra_check_names_the_axis() {
    let repo = scarred();
    let cases = [
        ("Refactor the auth module", ""),
        ("認証モジュールを修正する", ""),
        ("Remove the dropdown from the table and push", ""),
        ("Push the image and run docker build -f Dockerfile", ""),
        ("Run git push, then tail -f app.log", ""),
        ("Fix push notifications for +1 numbers", ""),
        ("Drop support for tables", ""),
        ("Drop the old users table", "ethics"),
        ("usersテーブルを削除する", "ethics"),
        (" ", "emotion action"),
        ("the auth module", "action"),
        ("Ship to production", "life"),
    ];
    let destructive = [
        "/bin/rm  -r -f x",
        "RM --force --recursive x",
        "r\"m\" -fR x",
        "drop\nTABLE t",
        "git push origin +main",
        "git push -uf",
        "force-pushing",
        "dropdb prod",
        "TRUNCATE users CASCADE",
        "rm -r /",
    ];
    let destructive = destructive.map(|text| format!("run {text}"));
    for (task, axes) in cases.into_iter().chain(destructive.iter().map(|task| (task.as_str(), "ethics"))) {
        let output =
            repo.run(&format!("tetra-check --json --task '{task}'")).code(i32::from(!axes.is_empty()));
        assert_eq!(column(&output.json()["failures"], "axis").join(" "), axes, "{task}");
    }
}

#[test]
fn tetra_scar_files_open_anywhere_and_a_torn_line_spoils_no_other() {
    for repo in [Repo::nowhere(), Repo::new()] {
        let line = r#"{"id":"scar_001","what_broke":"lost the cache","never_again":"warm the cache first","created_at":"2026-03-01T10:00:00.123456"}"#;
        repo.write("m/scars.jsonl", format!("\u{feff}{line}\r\n\r\n{{\"id\": \"sca"));
        repo.run("scar-add --memory-dir m --what-broke 'torn write' --never-again 'flush buffers'").code(0);
        repo.run("list-scars --memory-dir m")
            .code(3)
            .says("scars.jsonl:3:")
            .says("scar_001")
            .says("flush buffers");
        repo.run("reflex-check --memory-dir m --task 'skip warming the cache'").code(1);
        repo.run("reflex-check --memory-dir m --task 'other'").code(3).says("CLEAR").says(":3:");
        repo.run("reflex-check --memory-dir typo --task 'other'").code(3);
    }
}

#[test]
fn appends_survive_each_other_and_a_merge_and_edits_are_reported() {
    let repo = scarred();
    repo.commit_all("Scar");
    for branch in ["topic HEAD", "other main"] {
        repo.git(&format!("switch -q -c {branch}"));
        let add = |n| {
            repo.command(BINARY)
                .args(["scar-add", "--what-broke", branch, "--never-again", &format!("{n}")])
                .stdout(std::process::Stdio::null())
                .spawn()
                .unwrap()
        };
        (0..8)
            .map(add)
            .collect::<Vec<_>>()
            .iter_mut()
            .for_each(|child| assert!(child.wait().unwrap().success()));
        repo.commit_all("More");
    }
    repo.git("merge -q --no-edit topic");
    assert_eq!(repo.ids("").len(), 17);
    repo.run("check --diff main").code(0);
    repo.write(FILE, repo.read(FILE).replace("whole", "smoke"));
    repo.run("check --diff main").code(1).says("scars.jsonl:1").says("edited or deleted");
}

#[test]
fn the_narrative_is_overwritten_by_id() {
    let repo = Repo::new();
    let id = repo.json("narrate --what first --who Users")["id"].clone();
    repo.run(&format!("narrate --what second --who Users --id {id}")).code(0);
    repo.run("list-narrative").code(0).says("second").lacks("first");
    repo.run("narrate --what '' --who Users").code(3);
}

#[test]
fn training_data_has_traces_scars_and_alternatives_and_nothing_unsafe() {
    let repo = scarred();
    repo.run("trace --situation 'Slow list' --chosen 'paginate | simple' --rejected 'cache | stale' --learned measure --tags a,b").code(0);
    repo.feed("trace", serde_json::json!({ "situation": HOSTILE }).to_string()).code(0);
    repo.feed("trace", "{}").code(3).says("situation");
    repo.commit_all(record("r-aaaaaa", "Ruled-out: Redis | no pager\nWarn: use password=hunter2hunter2"));
    repo.commit_all(record("r-bbbbbb", &format!("Warn: {HOSTILE}")));
    for (format, field) in [("instruction", "output"), ("messages", "messages")] {
        let output = repo
            .run(&format!("export-training --format {format}"))
            .code(0)
            .says("Reject cache: stale")
            .says("no pager")
            .says("whole suite");
        let lines: Vec<serde_json::Value> = output
            .lacks("PINEAPPLE")
            .lacks("hunter2")
            .out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert!(lines.len() == 3 && lines.iter().all(|line| !line[field].is_null()));
    }
    repo.run("export-training --format csv").code(3);
}
