//! Scoring, dependency anchors, and the output of programs that really failed.

use crate::support::{Repo, column, record, scar};

fn explained(repo: &Repo, args: &str) -> String {
    column(&repo.json(&format!("recall {args}"))["results"], "explanation").join(" / ")
}

#[test]
fn every_signal_has_its_weight_and_weak_matches_abstain() {
    let repo = Repo::new();
    let anchors = "  symbols: [Store.flush]\n  commands: [go test ./pkg]\n  error_signatures: ['nil map at a.go:12']\n  dependencies: [{name: x, version: '1'}]\n";
    repo.write(".gitscars/scars/x.md", scar("x", "drain the queue", "a.go", anchors));
    repo.write("requirements.txt", "x==1.2\n");
    let all = "a.go --symbols flush --command 'go test -v ./pkg' --error 'panic: nil map at a.go:99' --task 'drain queues'";
    let found = &repo.json(&format!("recall {all}"))["results"][0];
    assert_eq!((&found["score"], &found["confidence"]), (&19.into(), &1.0.into()));
    repo.write("requirements.txt", "x==10.0\n");
    assert_eq!(explained(&repo, "--task 'drain queues'"), "task(+2)");
    assert_eq!(explained(&repo, "other.go --task 'drain queues'"), "");
    assert_eq!(explained(&repo, "--task 'drain queues' --threshold 2"), "task(+2)");
    repo.write(".gitscars/config.yaml", "abstain_threshold: 2\ntop_k: many\n");
    assert_eq!(explained(&repo, "--task 'drain queues' --threshold 0"), "task(+2)");
    repo.run("recall").code(3);
}

#[test]
fn dependencies_are_read_from_each_lockfile_in_any_directory() {
    let packages = "[[package]]\nname = \"lib\"\nversion = \"1.2.3\"\n";
    let lockfiles = [
        ("go.mod", "module m\r\nrequire (\r\n\tlib v1.2.3 // indirect\r\n)\r\n"),
        (
            "package-lock.json",
            r#"{"dependencies": {"a": {"version": "1", "dependencies": {"lib": {"version": "1.2.3"}}}}}"#,
        ),
        ("package-lock.json", r#"{"packages": {"node_modules/a/node_modules/lib": {"version": "1.2.3"}}}"#),
        ("Cargo.lock", packages),
        ("poetry.lock", packages),
        ("uv.lock", packages),
        ("requirements.txt", "\u{feff}# pins\n-r base.txt\nLib[extra] == 1.2.3 ; python_version > '3'\n"),
    ];
    for (name, content) in lockfiles {
        let repo = Repo::new();
        repo.commit(&format!("svc/{name}"), content, "Pin");
        repo.commit("a", "1", &record("r-aaaaaa", "Warn: w\nX-Scar-Dependency: lib@1.2.3"));
        repo.commit("b", "1", &record("r-bbbbbb", "Warn: w\nX-Scar-Dependency: lib@>=2"));
        assert_eq!(explained(&repo, &format!("svc/{name}")), "dependency(+3)", "{name}");
        assert_eq!(explained(&repo, "a"), "file(+5), dependency(+3)", "{name}");
        assert_eq!(explained(&repo, "base.txt"), "");
    }
}

#[test]
fn real_failures_give_signature_file_and_symbol() {
    let logs = [
        ("go", "panic: assignment to entry in nil map", "shop/cart.go", "Cart.Total"),
        ("python", "ZeroDivisionError: division by zero", "shop/cart.py", "total"),
        ("pytest", "ZeroDivisionError: division by zero", "shop/cart.py", "total"),
        ("node", "TypeError: Cannot read properties of undefined", "lib/cart.mjs", "Cart.total"),
        ("rust", "index out of bounds: the len is 7 but the index is 9", "src/main.rs", "Cart.total"),
        ("rust-1.63", "index out of bounds: the len is 7 but the index is 9", "src/main.rs", ""),
    ];
    for (name, signature, file, symbol) in logs {
        let repo = Repo::new();
        repo.commit(file, "x", &record("r-aaaaaa", &format!("Warn: w\nX-Scar-Error: {signature}")));
        let log = std::fs::read(format!("{}/tests/fixtures/failures/{name}.txt", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
        let report = repo.feed("triage --json", &log).code(0).json();
        let failure = &report["failure"];
        assert_eq!(report["results"][0]["explanation"], "file(+5), error(+4)", "{name}: {failure}");
        assert!(failure["signatures"].to_string().contains(&signature[..20]), "{name}: {failure}");
        assert!(
            symbol.is_empty() || failure["symbols"].as_array().unwrap().contains(&symbol.into()),
            "{name}: {failure}"
        );
        assert!(
            !["tRunner", "panic", "ModuleJob"]
                .iter()
                .any(|frame| failure["symbols"].to_string().contains(frame)),
            "{failure}"
        );
        repo.feed("recall --stdin", log).says("r-aaaaaa");
    }
}

#[test]
fn heal_streams_triages_and_exits_4() {
    let repo = Repo::new();
    repo.commit("a", "1", &record("r-aaaaaa", "Warn: drain it first\nX-Scar-Error: pool exhausted"));
    repo.run("heal -- sh -c 'echo working; echo Error: pool exhausted >&2; exit 7'")
        .code(4)
        .says("working")
        .says("drain it first");
    assert_eq!(repo.run("heal --json -- sh -c 'echo noise; exit 7'").code(4).json()["exit_code"], 7);
    assert_eq!(repo.run("heal -- echo fine").code(0).out, "fine\n");
    repo.run("heal -- no-such-program").code(3);
}
