//! The right answer or a clear exit 3, and never a silent empty one.

use crate::support::{BINARY, Repo, record, scar, source};

#[test]
fn no_repository() {
    let repo = Repo::nowhere();
    repo.run("query").code(3).says("git init");
    assert_eq!(repo.json("guard --proposal x")["history"], "unavailable");
    assert_eq!(repo.run("inject a").code(0).says("could not read").out.lines().count(), 1);
}

#[test]
fn bad_usage_never_exits_2() {
    Repo::nowhere().run("query --nonsense").code(3);
    Repo::nowhere().run("nonsense").code(3);
    Repo::nowhere().run("inject --nonsense").code(0).says("--nonsense");
}

#[test]
fn an_empty_repository_has_nothing() {
    Repo::with_options("").run("query a").code(0).says("Nothing fits.");
}

#[test]
fn other_formats_and_layouts() {
    for options in ["--object-format=sha256", "--ref-format=reftable"] {
        let repo = Repo::nowhere();
        if repo.try_git(&format!("init -q {options}")).code != 0 {
            continue; // This git is too old to make such a repository.
        }
        repo.warn("a.py", "r-aaaaaa");
        repo.note("scars", "HEAD", "Warn: w\nRecord-Id: r-bbbbbb\n");
        repo.git("worktree add -q --detach ../linked");
        for place in [repo.clone(), repo.cd("../linked"), repo.cd("..").env("GIT_DIR", "repo/.git")] {
            assert_eq!(place.ids("a.py"), ["r-aaaaaa", "r-bbbbbb"], "{options} in {:?}", place.dir);
        }
    }
}

#[test]
fn a_bare_repository_reads_scar_files_from_head() {
    let repo = Repo::new();
    repo.commit(".gitscars/scars/x.md", &scar("r-aaaaaa", "w", "a.py", ""), "Scar");
    repo.warn("a.py", "r-bbbbbb");
    assert_eq!(repo.clone_to("bare", "--bare").ids("a.py"), ["r-aaaaaa", "r-bbbbbb"]);
}

#[test]
fn a_shallow_clone_says_so_until_it_is_deepened() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    repo.warn("b.py", "r-bbbbbb");
    let clone = repo.clone_to("clone", "--depth 1");
    clone.run("query").code(3).says("r-bbbbbb").says("--unshallow");
    assert_eq!(clone.ids("a.py"), [""; 0], "a boundary commit does not own the whole tree");
    clone.git("fetch -q --unshallow");
    assert_eq!(clone.ids("a.py"), ["r-aaaaaa"]);
    assert_eq!(
        (&clone.json("query")["history"], &clone.json("query")["notes"]),
        (&"ready".into(), &"unfetched".into())
    );
}

#[test]
fn a_partial_clone_names_what_it_cannot_tell() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    repo.git("mv a.py b.py");
    repo.commit("b.py", &(source("aaaaaa") + "# more\n"), "Move");
    let blobless = repo.clone_to("blobless", "--filter=blob:none");
    blobless.run("query b.py").code(3).says("whether it was renamed cannot be told");
    blobless.run("index --fetch");
    assert_eq!(blobless.ids("b.py"), ["r-aaaaaa"]);
    assert_eq!(repo.clone_to("treeless", "--filter=tree:0").json("query b.py")["history"], "shallow");
}

#[test]
fn missing_objects_are_reported() {
    let repo = Repo::new();
    let remove = |id: &str| {
        std::fs::remove_file(repo.dir.join(format!(".git/objects/{}/{}", &id[..2], &id[2..]))).unwrap()
    };
    let (first, second) = (repo.warn("a.py", "r-aaaaaa"), repo.warn("b.py", "r-bbbbbb"));
    repo.note("scars", "HEAD", "Warn: w\n");
    remove(&repo.git("notes --ref=scars list HEAD"));
    repo.run("query --no-index").code(3).says("its note is not in this clone");
    remove(&first);
    repo.run("query --no-index").code(3).says("r-bbbbbb").says("part of the history");
    remove(&second);
    assert_eq!(repo.json("query")["history"], "unavailable");
}

#[cfg(target_os = "linux")]
#[test]
fn messages_and_paths_that_are_not_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let repo = Repo::new();
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9.txt");
    std::fs::write(repo.dir.join(name), "x").unwrap();
    repo.git("config i18n.commitEncoding ISO-8859-1");
    repo.commit_all(b"Add\n\nWarn: na\xefve\n");
    let found = |name| {
        String::from_utf8(repo.command(BINARY).arg("query").arg(name).output().unwrap().stdout).unwrap()
    };
    assert!(found(name).contains("naïve"));
    assert!(found(std::ffi::OsStr::from_bytes(b"caf\xe8.txt")).contains("Nothing fits"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = repo.command(BINARY).arg("query").stdout(writer).output().unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(0), vec![]));
}

#[test]
fn a_record_past_a_limit_is_left_out_and_named() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    let large = record("r-toolarge", &format!("Warn: {}", "x".repeat(70_000)));
    repo.commit_all(&large);
    repo.commit_all(record("r-toomany", "Warn: w\n".repeat(1001).trim_end()));
    repo.write(".gitscars/scars/big.md", "x".repeat(2 << 20));
    repo.run("query").code(0).says("r-aaaaaa").says("r-toolarge").says("r-toomany").says("big.md");
    repo.feed("validate", large).code(3).says("64 KiB");
    repo.write(
        ".gitscars/scars/big.md",
        format!("---\nid: x\nlesson: y\nz: {}{}\n---\n", "[".repeat(40), "]".repeat(40)),
    );
    repo.run("query").says("big.md:4:");
}

#[test]
fn a_path_is_spelt_as_git_does_where_the_file_system_takes_several_spellings() {
    let repo = Repo::trusting();
    repo.warn("Src/Caf\u{e9}.py", "r-accent");
    let found = |path: &str| repo.run(&format!("query '{path}'")).out.contains("r-accent");
    let shouted = format!("{}/src", repo.dir.display().to_string().to_uppercase());
    let spellings = ["src/CAF\u{c9}.py", "SRC", &shouted, "Src/Cafe\u{301}.py"];
    assert_eq!(spellings.map(found), [false; 4]);
    repo.git("config core.ignoreCase true");
    repo.git("config core.precomposeUnicode true");
    assert_eq!(spellings.map(found), [true; 4]);
}
