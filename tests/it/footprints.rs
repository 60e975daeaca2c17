//! The right record at the right edit.

use crate::support::{Repo, column, record};

fn function(n: usize) -> String {
    format!(
        "def handler_{n}(request):\n    payload = decode_{n}(request)\n    return respond_{n}(payload)\n\n"
    )
}

/// A file of forty functions, each added by a commit with a long record.
fn busy() -> Repo {
    let repo = Repo::new();
    for n in 0..40 {
        let link = if n == 3 { "\nFollows: r-000001" } else { "" };
        let message = record(
            &format!("r-{n:06}"),
            &format!("Warn: {}{link}", "mind the order of things. ".repeat(6).trim()),
        );
        repo.commit("app.py", &(0..=n).map(function).collect::<String>(), &message);
    }
    repo
}

#[test]
fn lines_symbols_and_changes_rank_the_record_that_wrote_them_first() {
    let repo = busy();
    let first = |args: &str| repo.json(&format!("inject {args}"))["included"][0].clone();
    assert_eq!(first("app.py"), "r-000039");
    assert_eq!(first("app.py:14"), "r-000003");
    assert_eq!(first("app.py --symbols handler_5"), "r-000005");
    assert_eq!(first("--symbols handler_6"), "r-000006");
    repo.write("app.py", repo.read("app.py").replace("decode_7(", "parse("));
    assert_eq!(first("--diff HEAD"), "r-000007");
    repo.git("add app.py");
    for command in ["query --staged", "recall --staged"] {
        let report = repo.json(command);
        assert_eq!(report.get("records").unwrap_or(&report["results"])[0]["record_id"], "r-000007");
    }
    assert_eq!(repo.json("inject app.py:1-40")["included"].as_array().unwrap().len(), 10);

    let why = repo.json("why app.py:13-15");
    assert_eq!(column(&why["records"], "record_id"), ["r-000003"]);
    assert_eq!(column(&why["records"][0]["chain"], "record_id"), ["r-000001"]);
    repo.run("why app.py --symbol handler_3").says("it follows r-000001").says("39 other records");
    repo.run("why app.py:999").code(3).says("no line 999");
    repo.run("why app.py --symbol nothing").code(3).says("does not declare");
}

#[test]
fn records_follow_code_from_file_to_file() {
    let repo = Repo::new();
    repo.commit("util.py", &function(9), "Add");
    repo.commit("app.py", &(function(0) + &function(2) + &function(3)), &record("r-stayed", "Warn: w"));
    repo.commit("app.py", &(0..4).map(function).collect::<String>(), &record("r-moving", "Warn: w"));
    repo.write("app.py", function(0) + &function(2) + &function(3));
    repo.commit("split.py", &function(1), "Split");
    assert_eq!(repo.ids("split.py"), ["r-moving"]);
    repo.write("split.py", "\n");
    repo.commit("util.py", &(function(9) + &function(1)), "Move again");
    assert_eq!([repo.ids("util.py"), repo.ids("util.py --no-index")], [["r-moving"]; 2]);
    repo.run("why util.py:6").says("r-moving");
    repo.write("util.py", function(9));
    repo.run("guard --diff HEAD").code(1).says("reversal");
}
