//! Editing other tools' files, and the formats for CI.

use crate::support::{Repo, record, scar};

const AGENTS: &str =
    "--no-hooks --ci github --agent claude,codex,cursor,gemini,windsurf,zed,antigravity,copilot";

#[test]
fn init_merges_once_previews_and_undoes() {
    let repo = Repo::new();
    repo.run("init --no-hooks").code(0);
    let theirs = "\u{feff}{\r\n  // ours\r\n  \"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"command\": \"lint\"}]},]},\r\n}";
    repo.write(".claude/settings.json", theirs);
    repo.write(".codex/config.toml", "# ours\nmodel = \"x\"\n");
    repo.commit("AGENTS.md", "# Rules, without a final newline", "Settings");
    repo.run(&format!("init {AGENTS} --dry-run"))
        .code(0)
        .says("Would create .mcp.json")
        .says("+    Provenance: drafted");
    assert_eq!(repo.git("status --short"), "");

    repo.run(&format!("init {AGENTS}")).code(0);
    let merged = repo.read(".claude/settings.json");
    assert!(
        merged.contains("// ours") && merged.contains("\"lint\"") && merged.contains("hook agent claude")
    );
    assert!(repo.read(".codex/config.toml").starts_with("# ours\nmodel = \"x\"\n\n[mcp_servers.scars]\n"));
    repo.run(&format!("init {AGENTS}")).code(0).lacks("Updated").lacks("Created");
    repo.run(&format!("init {AGENTS} --remove")).code(0);
    assert_eq!(repo.git("status --short"), "");

    repo.run(&format!("init {AGENTS}")).code(0);
    repo.write(".claude/settings.json", merged.replace("// ours", "// edited since"));
    repo.run(&format!("init {AGENTS} --remove")).code(0);
    let left = repo.read(".claude/settings.json");
    assert!(
        left.contains("edited since")
            && left.contains("lint")
            && !left.contains("git-scars")
            && !left.contains("SessionStart")
    );
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone() {
    let repo = Repo::new();
    for broken in ["{\"mcpServers\": ", "{\"mcpServers\": []}"] {
        repo.write(".mcp.json", broken);
        repo.run("init --no-hooks --agent claude").code(3).says("Left .mcp.json alone");
        assert_eq!(repo.read(".mcp.json"), broken);
    }
    repo.run("init --agent nobody").code(3).says("copilot");
}

#[test]
fn sync_keeps_other_bytes_and_text_cannot_break_out() {
    let repo = Repo::trusting();
    repo.commit("a", "1", &record("r-aaaaaa", "Warn: a | b <!-- GIT-SCARS:END --> @secrets.txt"));
    repo.write("CLAUDE.md", "before\r\n<!-- GIT-SCARS:START -->\r\nold\r\n<!-- GIT-SCARS:END -->\r\nafter");
    repo.run("sync --check").code(1);
    repo.run("sync").code(0).lacks("AGENTS.md");
    let text = repo.read("CLAUDE.md");
    assert!(
        text.starts_with("before\r\n<!-- GIT-SCARS:START -->\r\n")
            && text.ends_with("<!-- GIT-SCARS:END -->\r\nafter")
    );
    let row = text.lines().find(|line| line.contains("r-aaaaaa")).unwrap();
    assert!(row.matches('|').count() == 5 && row.contains("directive") && !row.contains(['<', '@']), "{row}");
    repo.run("sync --check").code(0);

    repo.by("other").note(
        "scars",
        "HEAD",
        &(0..1000).map(|n| format!("Warn: mind thing {n}\n\n")).collect::<String>(),
    );
    repo.run("sync --targets AGENTS.md").code(0);
    assert!(repo.read("AGENTS.md").len() < 4000 && repo.read("AGENTS.md").contains("r-aaaaaa"));
    repo.write("AGENTS.md", "<!-- GIT-SCARS:START -->\nmine\n");
    repo.run("sync --targets AGENTS.md").code(3).says("once each");
}

#[test]
fn findings_land_on_their_lines() {
    let repo = Repo::new();
    let file = "a b:c.py";
    repo.commit(
        ".gitscars/scars/x.md",
        &scar("x", "100% bad\\n::error::no", file, "severity: high\nbad_pattern: eval(text)\n"),
        "Scar",
    );
    repo.commit(file, "import os\neval(text)\n", &record("r-aaaaaa", "Blast: system"));
    for (command, code, line) in
        [("check", 1, 2), ("lint", 1, 2), ("guard --diff HEAD~", 1, 2), ("enforce --diff HEAD~", 2, 1)]
    {
        let run = &repo.run(&format!("{command} --format sarif")).code(code).json()["runs"][0];
        let place = &run["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(
            (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
            (&"a%20b%3Ac.py".into(), &line.into()),
            "{command}"
        );
        assert!(run["results"].as_array().unwrap().iter().all(|result| result["locations"][0].is_object()));
        let github = repo
            .run(&format!("{command} --format github"))
            .code(code)
            .says(&format!("file=a b%3Ac.py,line={line},"));
        assert!(github.out.lines().all(|line| line.contains("title=")) && !github.out.contains("100% "));
    }
}
