//! The index may cost time, and never correctness.

use proptest::prelude::*;

use crate::support::{BINARY, Repo, record, scar, seeded, source};

fn step(repo: &Repo, upstream: &Repo, n: usize, (action, a, b): (u8, usize, usize)) {
    let (file, id) = (|k: usize| format!("d{}/f{k}.py", k % 2), |k: usize| format!("r-{k:06}"));
    let commit = |message: &str| {
        drop(repo.commit(&file(a), &format!("{}x = {n}\n", source(&format!("f{a}"))), message))
    };
    match action {
        0 => commit("Plain"),
        1 => commit(&record(&id(b), &format!("Warn: step {n}\nBlast: {}", ["local", "system"][n % 2]))),
        2 => commit(&record(&id(n + 10), &format!("Ruled-out: Redis | {n}\nSupersedes: {}", id(b)))),
        3 => drop(repo.try_git("reset -q --hard HEAD~")),
        4 => drop((
            repo.try_git(&format!("branch b{} HEAD~", a % 2)),
            repo.try_git(&format!("switch -q b{}", a % 2)),
        )),
        5 => drop((
            repo.try_git(&format!("merge -q --no-edit -X ours {}", ["main", "b0", "b1"][a % 3])),
            repo.git("reset -q --hard"),
        )),
        6 => drop((repo.try_git(&format!("mv {} {}", file(a), file(b))), repo.commit_all("Move"))),
        7 => repo.by(["dev", "other"][a % 2]).note("scars", "HEAD", &record(&id(b), "Warn: noted")[8..]),
        8 => {
            upstream.by(["dev", "other"][a % 2]).note(
                "scars",
                "HEAD",
                &record(&id(b), &format!("Limit: {n}"))[8..],
            );
            repo.git("fetch -q origin +refs/notes/scars:refs/notes/scars");
        }
        9 => drop((repo.try_git("revert --no-edit HEAD"), repo.git("reset -q --hard"))),
        _ => drop(repo.commit(".gitscars/scars/x.md", &scar(&id(b), &n.to_string(), &file(a), ""), "Scar")),
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn the_index_agrees_with_a_plain_scan(steps in prop::collection::vec((0..11_u8, 0..4_usize, 0..4_usize), 30)) {
        let upstream = Repo::new();
        upstream.warn("d0/f0.py", "r-000000");
        let repo = upstream.clone_to("clone", "-c scars.trustedAuthor=dev@example.com");
        for (n, choice) in steps.into_iter().enumerate() {
            step(&repo, &upstream, n, choice);
            let file = format!("query d{}/f{}.py", choice.2 % 2, choice.2);
            for call in ["query --all-history", [file.as_str(), "inject d0", "guard --proposal 'add Redis'"][n % 3]] {
                prop_assert_eq!(repo.json(call), repo.json(&format!("{call} --no-index")), "step {}: {}", n, call);
            }
        }
    }
}

/// Long enough to be shared among threads, in both orders that a pack can have.
#[test]
fn a_long_history_with_merges_and_renames() {
    let repo = Repo::new();
    let mut stream = String::new();
    for n in 1..=1500 {
        let message = if n % 50 == 0 { record(&format!("r-{n:06}"), "Warn: w") } else { "Plain".into() };
        stream += &format!("commit refs/heads/main\nmark :{n}\ncommitter d <d@example.com> {n} +0000\n");
        stream += &format!("data {}\n{message}\n", message.len());
        stream += &match n % 100 {
            11 => format!("from :{}\n", n - 5),
            12 => format!("merge :{}\n", n - 2),
            20 if n > 100 => format!("R hot/{} hot/{}\n", n / 100 - 1, n / 100),
            _ => String::new(),
        };
        let file = if n % 100 == 50 { format!("hot/{}", n / 100) } else { format!("d{}/f{}", n % 7, n % 31) };
        stream += &format!("M 644 inline {file}\ndata <<END\n{n}\nEND\n");
    }
    repo.exec("git", "fast-import --quiet --force", stream).code(0);
    for _ in 0..2 {
        repo.run("index --rebuild").code(0).says("1500 commits with 30 records");
        assert_eq!(repo.ids("hot/14").len(), 15);
        repo.git("repack -adfq");
    }
    repo.git("reset -q --hard HEAD~700");
    assert_eq!(repo.json("index")["commits"].to_string(), repo.git("rev-list --count HEAD").trim());
}

fn filled() -> Repo {
    let repo = Repo::new();
    for n in 0..5 {
        repo.warn(&format!("f{n}.py"), &format!("r-00000{n}"));
    }
    repo.write(".gitscars/scars/x.md", scar("r-infile", "w", "f0.py", ""));
    repo
}

#[test]
fn a_damaged_index_gives_the_right_answer() {
    let repo = filled();
    let expected = repo.run("query --json").out;
    let path = repo.dir.join(".git/scars/index/base");
    let sound = std::fs::read(&path).unwrap();
    let flipped = (0..sound.len()).step_by(sound.len() / 40).map(|at| {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x41;
        bytes
    });
    for damaged in flipped.chain([vec![], vec![0; sound.len()], sound[..sound.len() / 2].to_vec()]) {
        std::fs::write(&path, damaged).unwrap();
        assert_eq!(repo.run("query --json").code(0).out, expected);
    }
}

#[test]
fn an_index_that_cannot_be_written_only_fails_the_index_command() {
    let repo = filled();
    repo.write(".git/scars", "a file where the directory should be");
    assert_eq!(repo.ids("").len(), 6);
    repo.run("index").code(3).says("cannot access");
}

#[test]
fn sixteen_processes_share_a_cold_index() {
    let repo = filled();
    let expected = repo.run("inject --no-index").out;
    assert!(!repo.dir.join(".git/scars").exists());
    let spawn = |_| repo.command(BINARY).arg("inject").stdout(std::process::Stdio::piped()).spawn().unwrap();
    for child in (0..16).map(spawn).collect::<Vec<_>>() {
        assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(), expected);
    }
    repo.run("index --rebuild").code(0).says("6 commits with 5 records, and 1 scar file");
}

#[test]
fn a_warm_call_needs_neither_git_nor_old_objects() {
    let repo = filled();
    let expected = repo.run("inject f1.py").says("r-000001").out;
    std::fs::remove_dir_all(repo.dir.join(".git/objects")).unwrap();
    std::fs::create_dir(repo.dir.join(".git/objects")).unwrap();
    assert_eq!(repo.env("PATH", "").run("inject f1.py").out, expected);
}

#[test]
fn an_edit_of_the_same_size_is_seen_at_once() {
    let repo = Repo::new();
    for lesson in ["one", "two", "six"] {
        repo.write(".gitscars/scars/x.md", scar("x", lesson, "a", ""));
        repo.run("query a").says(lesson);
    }
}

/// Thirty fixes of one long file, which git stores as a chain of deltas.
fn often_fixed() -> Repo {
    let repo = Repo::trusting();
    let mut text: String = (0..3000).map(|n| format!("limit_{n} = read_limit(account_{n})\n")).collect();
    repo.commit("src/limits.py", &text, "Add the limits");
    for n in (0..3000).step_by(100) {
        text = text.replace(&format!("read_limit(account_{n})"), &format!("max(0, read_limit(account_{n}))"));
        repo.commit("src/limits.py", &text, &format!("Fix a crash on the negative limit of account {n}"));
    }
    repo
}

#[test]
fn packed_objects_give_the_answers_of_loose_ones() {
    let repo = often_fixed();
    let ask = || repo.json("--no-index query src --limit 50");
    let loose = ask();
    assert_eq!(loose["precedents"].as_array().unwrap().len(), 30);
    for by_offset in [true, false] {
        repo.git(&format!("-c repack.useDeltaBaseOffset={by_offset} repack -adfq --depth=40"));
        assert_eq!(ask(), loose);
    }
}

#[test]
fn a_cold_gate_answers_as_a_warm_one() {
    let repo = often_fixed();
    repo.commit("run.py", "run(key)\n", &record("r-noeval", "Warn: parse it\nX-Scar-Dont: eval(key)"));
    repo.git("mv src/limits.py src/quota.py");
    repo.commit_all("Rename");
    repo.git("switch -qc offer");
    repo.write(
        "src/quota.py",
        repo.read("src/quota.py").replace("max(0, read_limit(account_500))", "read_limit(account_500)"),
    );
    repo.commit("run.py", "eval(key)\n", "Simplify");
    repo.run("guard --diff main").says("r-noeval").says("account 500");
    for gate in ["guard", "check", "enforce", "report"] {
        let (clone, call) = (repo.clone_to(gate, "--no-local"), format!("{gate} --diff origin/main --json"));
        clone.git("config scars.trustedAuthor dev@example.com");
        clone.run("notes fetch").code(0);
        let cold = clone.run(&call).says("schema_version").json();
        clone.run("index").code(0);
        assert_eq!(clone.run(&call).json(), cold, "{gate}");
    }
}
