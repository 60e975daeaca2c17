//! Patterns with holes, rules for a whole language, and what revives an alternative.

use crate::support::{Repo, column, record};

const SAFE: &str = "import subprocess\n\ndef launch(job):\n    return subprocess.run(job.arguments)\n";
const UNSAFE: &str = "import subprocess\n\ndef launch(job):\n    return subprocess.run(\n        job.line, shell=True\n    )\n";

#[test]
fn a_pattern_with_holes_says_where_it_matches_and_guards_by_structure() {
    let repo = Repo::new();
    repo.write("legacy.py", UNSAFE);
    repo.commit("jobs.py", SAFE, "Start");
    repo.run("record --amend --warn w --files jobs.py --dont 'subprocess.run($$$, shell=True)'")
        .code(0)
        .says("matches today at legacy.py:4");
    repo.run("lint").code(0).says("legacy.py:4").says("bad_pattern_elsewhere");
    repo.run("scan").code(0).says("legacy.py:4");
    repo.write(
        "jobs.py",
        format!("{SAFE}HINT = 'subprocess.run(x, shell=True)'\nother.run(x, shell=True)\n"),
    );
    repo.run("guard").code(0);
    repo.write("jobs.py", UNSAFE);
    repo.run("guard").code(1).says("jobs.py:4");
    repo.run("guard --proposal 'call subprocess.run(line, shell=True) there'").code(1);
}

#[test]
fn a_dollar_name_is_a_hole_in_python_and_a_variable_in_a_shell() {
    let repo = Repo::new();
    repo.write("clean.sh", "true\n");
    repo.commit("jobs.py", SAFE, "Start");
    repo.run("record --commit HEAD --id r-python --warn w --files jobs.py --dont 'eval($X)'").code(0);
    repo.run("record --commit HEAD --id r-shells --warn w --files clean.sh --dont 'rm -rf $HOME'").code(0);
    repo.run("record --commit HEAD --id r-whole1 --warn w --dont 'PATH=$PATH'").code(0);
    repo.write("jobs.py", format!("{SAFE}eval(job.text)\nPATH = 1\n"));
    repo.write("clean.sh", "rm -rf build\n");
    assert_eq!(column(&repo.json("guard")["matches"], "record_id"), ["r-python"]);
    repo.write("clean.sh", "rm -rf $HOME\n");
    assert_eq!(column(&repo.json("guard")["matches"], "record_id"), ["r-python", "r-shells"]);
}

#[test]
fn a_pattern_that_cannot_be_parsed_is_refused() {
    let repo = Repo::new();
    repo.commit("jobs.py", SAFE, "Start");
    for command in ["record --amend --warn w", "add --title t"] {
        repo.run(&format!("{command} --files jobs.py --dont 'run($$$, shell=True'")).code(3).says("brackets");
        repo.run(&format!("{command} --files jobs.py --dont 'if $X =='")).code(3).says("as python");
        repo.run(&format!("{command} --files jobs.py --dont '$$$'")).code(3).says("only holes");
    }
    assert!(repo.ids("query").is_empty());
    let broken = crate::support::scar("one", "w", "jobs.py", "bad_pattern: 'for $$$ while'\n");
    repo.write(".gitscars/scars/one.md", broken);
    repo.run("lint").code(1).says("pattern_syntax");
}

#[test]
fn a_rule_for_a_language_covers_files_that_do_not_exist_yet() {
    let repo = Repo::trusting();
    repo.commit("sub/a.txt", "a\n", "Start");
    repo.cd("sub")
        .run("add --title 'No eval' --severity high --language python --dont 'eval($X)'")
        .code(0)
        .lacks("warning");
    repo.run("promote no-eval --reviewer dev --exception e").code(0);
    repo.commit_all("Add a rule");
    repo.run("check").code(0);
    repo.write("deep/new/tool.js", "eval(text)\n");
    repo.run("guard").code(0).says("outside the anchors");
    repo.write("tool.py", "eval(input())\n");
    repo.run("guard").code(1).says("tool.py:1");
    repo.run("add --title t --language cobol").code(3).says("python");
}

#[test]
fn a_bad_pattern_follows_a_function_that_moves() {
    let repo = Repo::new();
    let rest: String =
        (0..9).map(|n| format!("def step_{n}(job):\n    return job.steps[{n}].describe()\n")).collect();
    let launch = |call: &str| format!("def launch(job):\n    job.attempts += 1\n    return run({call})\n");
    repo.commit(
        "jobs.py",
        &(rest.clone() + &launch("job.argv")),
        &record("r-aaaaaa", "Warn: w\nX-Scar-Dont: shell=True"),
    );
    repo.write("jobs.py", &rest);
    repo.write("launcher.py", launch("job.argv"));
    repo.run("guard").code(0);
    repo.write("launcher.py", launch("job.line, shell=True"));
    repo.run("guard").code(1).says("launcher.py:3");
}

fn ruling_out(alternative: &str) -> Repo {
    let repo = Repo::new();
    repo.commit(
        "app.py",
        "def start():\n    pass\n",
        &record("r-aaaaaa", &format!("Ruled-out: {alternative} | no")),
    );
    repo
}

#[test]
fn a_package_stands_for_its_product() {
    let repo = ruling_out("PostgreSQL for sessions");
    repo.write("store.py", "import psycopg\n");
    assert_eq!(column(&repo.json("guard")["matches"], "confidence"), ["high"]);
    repo.write("store.py", "import elephant\n");
    repo.run("guard").code(0);
    for list in ["postgres: elephant\n", "\u{feff}# ours\r\n\r\nPOSTGRES : Elephant, mammoth\r\n"] {
        repo.write(".gitscars/products.txt", list);
        repo.run("guard").code(1);
    }
    repo.write(".gitscars/products.txt", "postgres elephant\n");
    repo.run("guard").code(3).says("line 1 has no colon");
}

#[test]
fn what_a_manifest_lists_is_not_adopted_again() {
    let repo = ruling_out("PostgreSQL for sessions");
    repo.commit("requirements.txt", "asyncpg==0.29\n", "Depend");
    repo.write("store.py", "import psycopg\n");
    repo.run("guard").code(0);
}

#[test]
fn a_word_for_a_kind_is_not_the_product() {
    let repo = ruling_out("Celery background job queue");
    repo.write("app.py", "import pika\n\ndef start():\n    background_job_queue = pika.connect()\n");
    repo.run("guard").code(0);
    let repo = ruling_out("a message queue between the services");
    repo.write("app.py", "import pika\n");
    repo.run("guard").code(1);
}

#[test]
fn code_that_turns_an_alternative_away_does_not_revive_it() {
    let repo = ruling_out("Redis");
    for (file, code) in [
        ("app.py", "def start(backend):\n    if backend == 'redis':\n        raise ValueError(backend)\n"),
        ("app.py", "FORBIDDEN = [\n    'redis',\n]\n"),
        ("test_app.py", "def test_imports():\n    assert 'redis' not in sys.modules\n"),
        ("test_app.py", "def test_it():\n    with pytest.raises(ImportError):\n        import redis\n"),
        ("setup.sh", "pip uninstall -y redis\n"),
    ] {
        repo.write(file, code);
        repo.run("guard").code(0);
        repo.sh("git checkout -q . && git clean -fdq");
    }
    repo.write("app.py", "import redis\n\nif not redis.ping():\n    raise OSError()\n");
    repo.run("guard").code(1);
}

#[test]
fn a_plain_question_finds_the_record_with_its_telling_words() {
    let repo = Repo::new();
    repo.commit("a.py", "a\n", &record("r-aaaaaa", "Ruled-out: Redis for sessions | nobody runs it"));
    repo.commit(
        "b.py",
        "b\n",
        &record("r-bbbbbb", "Warn: sessions expire after a day, so keep the clock in sync"),
    );
    repo.commit("c.py", "c\n", &record("r-cccccc", "Warn: round invoice totals half to even"));
    let recalled =
        |question: &str| column(&repo.json(&format!("recall --task '{question}'"))["results"], "id");
    assert_eq!(recalled("why do we not keep sessions in Redis?")[0], "r-aaaaaa");
    assert_eq!(recalled("could Redis help here?"), ["r-aaaaaa"]);
    assert_eq!(recalled("how are invoice totals rounded?"), ["r-cccccc"]);
    assert!(recalled("change the colour of the button for a day").is_empty());
    assert!(column(&repo.json("recall --task 'invoice totals' --threshold 3")["results"], "id").is_empty());
}
