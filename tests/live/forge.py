"""Runs the generated workflows' own lines: GitHub's with the real `gh` against a mock of its API, and GitLab's.

The comment is rendered by GitHub's Markdown library.
"""

import json
import re
from html.parser import HTMLParser

import cmarkgfm
import yaml
from cmarkgfm.cmark import Options

from github_api import BOT, Forge
from scratch import Scratch, record, scratch

LIVELY = (
    "@ada, #12 GH-3 team/pool#4 !5 ~bug www.evil.example https://evil.example a@evil.example ![i](//evil.example/i) "
    "[x]: y <img src=x> </details> <!-- `a`@bob `` :tada: $x$ &#64;eve \\@eve **b** deadbeef12"
)


class Rendered(HTMLParser):
    """The tags of a comment, and the text in which a forge would look for mentions and references."""

    def __init__(self, markdown: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.outside_code = ""
        self.is_in_code = False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.is_in_code = tag == "code"

    def handle_endtag(self, tag: str) -> None:
        self.is_in_code = False

    def handle_data(self, data: str) -> None:
        self.outside_code += "" if self.is_in_code else data


def start(repo: Scratch, system: str) -> None:
    repo.sh(f"git scars init --no-hooks --ci {system}")
    repo.commit("pool.py", "size = 1\n", record("r-noeval", "Warn: parse it\nX-Scar-Dont: eval(x)\nX-Scar-File: **"))
    repo.sh("git switch -qc topic")


def step(repo: Scratch, name: str) -> str:
    jobs = yaml.safe_load((repo.root / ".github/workflows/git-scars.yml").read_text())["jobs"].values()
    return str(next(it["run"] for job in jobs for it in job["steps"] if it.get("name") == name))


def start_github(repo: Scratch, forge: Forge) -> None:
    start(repo, "github")
    repo.environment |= {
        "BASE": "main",
        "TIP": "HEAD",
        "GITHUB_SERVER_URL": "https://github.com",
        "GITHUB_BASE_REF": "main",
        "GITHUB_ENV": str(repo.home / "environment"),
        "NUMBER": "7",
        "GH_TOKEN": "none",
        "GH_NO_UPDATE_NOTIFIER": "1",
        "DO_NOT_TRACK": "1",
        "GITHUB_API_URL": forge.url,
        "GITHUB_REPOSITORY": "team/pool",
        "GITHUB_STEP_SUMMARY": str(repo.home / "summary.md"),
        "RUNNER_TEMP": str(repo.home),
    }


def check_gate(repo: Scratch, forge: Forge) -> None:
    """A branch adds what a scar forbids that the base has gained since."""
    start_github(repo, forge)
    repo.commit("run.py", "run(key, shell=True)\n", "Use the shell")
    repo.sh("git switch -q main")
    repo.sh("git scars add --title Shell --lesson 'Use a list.' --files '**/*.py' --bad-pattern shell=True")
    repo.sh("git scars promote $(basename .gitscars/scars/*.md .md) --reviewer dev --exception seen")
    repo.sh("git add -A; git commit -qm 'Add a scar'; git update-ref refs/remotes/origin/main main; git switch -q topic")
    repo.sh("bash -e", step(repo, "Merge with the base as it is now"))
    assert repo.sh("git rev-parse main") in (repo.home / "environment").read_text()
    assert "bad_pattern_present" in repo.sh("! bash -e", step(repo, "Check the pull request"))
    assert '"error"' not in (repo.home / "sarif/guard.sarif").read_text()


def check_carry(repo: Scratch, forge: Forge) -> None:
    """A merge queue lands two squashed pull requests in one push."""
    start_github(repo, forge)
    repo.sh("git clone -q --bare . ../forge.git; git remote add origin ../forge.git")
    repo.environment["BEFORE"] = repo.sh("git rev-parse main").strip()
    for number in (1, 2):
        repo.sh(f"git switch -q --detach {repo.environment['BEFORE']}")
        repo.commit(f"{number}.py", f"value = compute({number})\n", record(f"r-pull0{number}", f"Warn: mind {number}"))
        repo.sh(f"git push -q origin HEAD:refs/pull/{number}/head; tip=$(git rev-parse HEAD); git switch -q main\n"
                f"git merge -q --squash $tip; git commit -qm 'Squash (#{number})'")
        landed = repo.environment["GITHUB_SHA"] = repo.sh("git rev-parse HEAD").strip()
        for other in range(100, 135):
            forge.add_pull(landed, other, is_merged=False)
        forge.add_pull(landed, number, is_merged=True)
    repo.sh("git push -q origin main")
    forge.is_down = True
    repo.sh("! bash -e", step(repo, "Carry the records"))
    forge.is_down = False
    repo.sh("bash -e", step(repo, "Carry the records"))
    for number, commit in ((1, "main~"), (2, "main")):
        assert f"r-pull0{number}" in repo.sh(f"git -C ../forge.git notes --ref=scars show {commit}")


def check_comment(repo: Scratch, forge: Forge) -> None:
    start_github(repo, forge)
    lines, summary = step(repo, "Tell the reviewers"), repo.home / "summary.md"

    def run() -> list[str]:
        repo.sh("bash -e", lines)
        return forge.ours()

    forge.add("eve", "<!-- git scars report --> is hers")
    for _ in range(230):
        forge.add(BOT, "Another workflow's comment")
    assert run() == []

    repo.commit("pool.py", "size = eval(x)\n", "Evaluate")
    [first] = run()
    assert "1 objection" in first

    for number in range(40):
        repo.write("/".join(["é" * 100] * 12) + f"/{number}.py", "eval(x)\n")
    repo.sh("git add -A; git commit -qm Spread")
    [second] = run()
    assert "41 objections" in second
    assert not summary.exists()

    repo.sh("git reset -q --hard main")
    assert run() == []
    assert len(forge.comments) == 231

    forge.may_write = False
    repo.commit("pool.py", "size = eval(x)\n", "Evaluate")
    assert run() == []
    assert "1 objection" in summary.read_text()


def check_text_stays_text(repo: Scratch) -> None:
    repo.commit("a.py", "a = 1\n", "Start")
    words = LIVELY.split()
    for first in range(len(words)):
        text = " ".join(words[first : first + 5])
        repo.commit("a.py", f"a = {first}\n", record(f"r-lively{first}", f"Ruled-out: it {text} | {text}"))
        markdown = repo.sh("git scars report --diff HEAD~1")
        rendered = Rendered(markdown)
        assert "withheld" not in markdown
        assert set(rendered.tags) <= {"h3", "p", "strong", "em", "ul", "li", "code", "details", "summary"}, markdown
        assert not re.search(r"[@#<>$~\[]|!\d|GH-|evil|deadbeef|:tada", rendered.outside_code), markdown


def check_gitlab(repo: Scratch) -> None:
    start(repo, "gitlab")
    repo.commit("pool.py", "size = eval(x)\n", "Evaluate")
    repo.sh("git clone -q --bare . ../forge.git; git remote add origin ../forge.git; git switch -q --detach")
    job = yaml.safe_load((repo.root / ".gitlab/git-scars.yml").read_text())["git-scars"]
    repo.environment |= {
        "CI_DEFAULT_BRANCH": "main",
        
        "CI_PROJECT_URL": "https://gitlab.example/team/pool",
    }
    repo.sh("bash -e || [ $? = 1 ]", "\n".join(job["script"]))
    [finding] = json.loads((repo.root / job["artifacts"]["reports"]["codequality"]).read_text())
    assert set(finding) == {"description", "check_name", "fingerprint", "severity", "location"}
    assert finding["location"] == {"path": "pool.py", "lines": {"begin": 1}}
    assert "/team/pool/-/blob/" in (repo.root / job["artifacts"]["paths"][0]).read_text()
    assert "rules" not in job and job["stage"] == ".post"
    repo.environment["CI_COMMIT_REF_PROTECTED"] = "true"
    repo.sh("bash -e", "\n".join(job["script"]))
    assert json.loads((repo.root / job["artifacts"]["reports"]["codequality"]).read_text()) == []


if __name__ == "__main__":
    for check_github in (check_comment, check_gate, check_carry):
        with scratch() as project, Forge() as mock:
            check_github(project, mock)
            assert not mock.faults
    for check in (check_text_stays_text, check_gitlab):
        with scratch() as project:
            check(project)
    print("The workflows post as they should.")
