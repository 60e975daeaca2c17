//! The docs, the help and the data that every later version must open.

use crate::support::{BINARY, Repo, shell_blocks};

fn project_file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_command_reference_is_what_the_help_says() {
    let reference = Repo::nowhere().run("man --markdown").code(0).out;
    assert!(
        reference == project_file("docs/commands.md"),
        "run `git-scars man --markdown > docs/commands.md`"
    );
}

#[test]
fn every_command_has_exit_codes_and_an_example_that_parses() {
    let repo = Repo::nowhere();
    const PARSER_ERROR: &str = "try '--help'";
    repo.run("guard --min-confidence some").says(PARSER_ERROR);
    let reference = repo.run("man --markdown").out;
    for example in reference.lines().filter_map(|line| line.strip_prefix("git scars ")) {
        let name = example.split(' ').next().unwrap();
        repo.run(&format!("help {name}")).code(0).says(example).says("Exit codes:");
        if !["demo", "man"].contains(&name) {
            repo.run(example.split(['<', '>']).next().unwrap()).lacks("Usage:").lacks(PARSER_ERROR);
        }
    }
}

#[test]
fn completions_and_manual_pages_are_generated() {
    let repo = Repo::nowhere();
    repo.run("completions bash").code(0).says("--ruled-out");
    repo.run("completions dos").code(3);
    repo.run("man --out man1").code(0);
    assert!(
        repo.read("man1/git-scars.1").contains("guard")
            && repo.read("man1/git-scars-guard.1").contains("proposal")
    );
    repo.run("version").says(env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_walk_through_runs() {
    let script = shell_blocks("docs/walk-through.md").concat();
    let output = Repo::nowhere().exec("sh", "-e", script).code(0);
    let page = project_file("docs/walk-through.md");
    let shown = page.split("```text\n").skip(1).flat_map(|rest| rest.split("```").next().unwrap().lines());
    // An ellipsis stands for ids and dates.
    shown.flat_map(|line| line.split('…')).fold(output, |output, piece| output.says(piece));
}

/// The repository in a fixture, once every field of every record has been read as it was stored.
/// Never regenerate a fixture. A later format adds another beside it.
fn opened_whole(fixture: &str) -> Repo {
    let repo = Repo::with_options("");
    let file = |name: &str| project_file(&format!("tests/fixtures/{fixture}/{name}"));
    repo.exec("git", "fast-import --quiet", file("repository.fast-export")).code(0);
    repo.git("reset -q --hard");
    repo.git("config scars.trustedAuthor dev@example.com");
    let stored: Vec<serde_json::Map<_, _>> = serde_json::from_str(&file("records.json")).unwrap();
    let report = repo.json("query --all-history --at 2027-01-01");
    let read = report["records"].as_array().unwrap();
    assert_eq!(read.len(), stored.len());
    for record in stored {
        let now = read.iter().find(|other| other["record_id"] == record["record_id"]).unwrap();
        record.iter().for_each(|(field, value)| assert_eq!(&now[field], value, "{field}"));
    }
    repo.run("check").code(0).says("0 errors");
    repo
}

#[test]
fn reaffirmations_edits_patterns_with_holes_and_the_teams_lists_open_whole() {
    let repo = opened_whole("stored-2");
    repo.write("b.py", "import acme_msg\n");
    repo.write("pool.py", "def drain(pool):\n    other.kill()\n    pool.abort(1, 2)\n");
    repo.run("guard").code(1).says("r-edited").says("other.kill()").says("pool.abort(1, 2)");
    repo.clone_to("clone", "").run("trust adopt").code(0).says("lead@example.com");
}

#[test]
fn what_agents_wrote_and_proposed_opens_whole() {
    let repo = opened_whole("stored-3");
    repo.run("review").says("r-retry1  contested").says("r-agent1  agent-written");
    repo.run("show r-queue1").says("(proposed by claude)");
}

#[test]
fn a_record_that_was_left_behind_and_a_held_scar_open_whole() {
    let repo = opened_whole("stored-4");
    repo.run("review r-held01").says("the agent claude has changed its file");
    repo.run("doctor --fix").lacks("r-left01");
    assert_eq!(repo.ids("a.py"), ["r-held01"]);
}

#[test]
fn what_the_first_release_stored_opens_whole() {
    let repo = opened_whole("stored-1");
    repo.run("check").says("0 warnings");
    repo.run("list-narrative").code(0).says("Shipped");
    repo.run("export-training").code(0).says("paginate");
    repo.run("doctor").lacks("config.yaml");
    repo.run("bundle import bundle.json --prefix old-").code(0).says("drafts");
}

/// Runs the binary with a limit that `ulimit` sets.
fn limited(repo: &Repo, limit: &str, args: &str) -> crate::support::Output {
    repo.exec("sh", "", format!("trap '' XFSZ; ulimit {limit}; exec '{BINARY}' {args}"))
}

#[test]
fn a_disk_that_takes_no_more_loses_nothing() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    let id = crate::drift::active_scar(&repo, "--files a.py");
    repo.run("scar-add --what-broke one --never-again two").code(0);
    repo.commit_all("Scars");
    limited(&repo, "-f 0", "query").code(0).says("r-aaaaaa");
    for write in [
        &format!("retire {id}"),
        "add --title t",
        "scar-add --what-broke a --never-again b",
        "record --commit HEAD --warn w",
        "sync",
    ] {
        limited(&repo, "-f 0", write).code(3);
        assert_eq!((repo.git("status --short"), repo.ids("").len()), (String::new(), 3), "{write}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn endless_input_is_refused_under_a_cap_on_memory() {
    let repo = Repo::new();
    for command in
        ["parse", "validate", "triage", "guard --proposal @-", "bundle import -", "eval-agents --report -"]
    {
        limited(&repo, "-v 500000", &format!("{command} </dev/zero")).code(3).says("64 MiB");
    }
    repo.write("large.py", "x = 1\n".repeat(1 << 20));
    limited(&repo, "-v 500000", "guard --diff HEAD").says("large.py").says("5 MiB");
}
