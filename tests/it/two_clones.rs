//! Random work in two clones of one remote: no record is lost or doubled, and none gains trust.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::support::{Repo, Team, column, record, seeded, source};

struct Member {
    name: &'static str,
    repo: Repo,
    expected: BTreeSet<String>,
}

impl Member {
    fn unpushed(&self) -> usize {
        self.repo.git("rev-list --count origin/main..HEAD").parse().unwrap()
    }

    fn step(&mut self, action: u8, n: usize, published: &mut BTreeSet<String>) {
        let (repo, id) = (&self.repo, format!("r-{}{n:04}", self.name));
        let rebase = |edit: &str| {
            repo.env("GIT_SEQUENCE_EDITOR", &format!("sed -i.bak '{edit}'"))
                .git("rebase -q -i -f origin/main")
        };
        match action {
            0..=2 => {
                repo.commit(
                    &id,
                    &source(&id[2..]),
                    &if action == 0 { "Add".into() } else { record(&id, &format!("Warn: w{n}")) },
                );
                if action == 0 {
                    repo.run(&format!("record --commit HEAD --id {id} --warn w{n}")).code(0);
                }
                self.expected.insert(id);
            }
            3 => {
                repo.run(&format!("record --commit origin/main --id {id} --limit l{n}")).code(0);
                self.expected.insert(id);
            }
            4 if self.unpushed() > 0 => drop(repo.git(&format!("commit -q --amend -m Amend{n}"))),
            5 if self.unpushed() > 1 => drop(rebase("2s/^pick/squash/")),
            6 if self.unpushed() > 1 => drop(rebase("2s/^pick/fixup/")),
            7 | 8 if self.unpushed() > 0 => {
                let (old, redo) =
                    (repo.git("rev-parse HEAD"), ["cherry-pick origin/main..", "merge -q --squash "]);
                repo.git("reset -q --hard origin/main");
                repo.git(&format!("{}{old}", redo[usize::from(action - 7)]));
                repo.try_git("commit -q --no-edit");
            }
            _ => {
                repo.git("pull -q --rebase");
                repo.git("push -q");
                self.expected.extend(published.iter().cloned());
                published.extend(self.expected.iter().cloned());
            }
        }
    }

    fn check(&self) {
        let records = &self.repo.json("query")["records"];
        let ids = column(records, "record_id");
        assert_eq!(ids.iter().cloned().collect::<BTreeSet<_>>(), self.expected, "{}", self.name);
        assert_eq!(ids.len(), self.expected.len());
        for (id, grade) in ids.iter().zip(column(records, "grade")) {
            assert_eq!(grade == "directive", id.starts_with("r-dev"), "{id} for {}", self.name);
        }
    }
}

proptest! {
    #![proptest_config(seeded(5))]

    #[test]
    fn records_are_conserved(steps in prop::collection::vec((0..2_usize, 0..11_u8), 28)) {
        let team = Team::new();
        let mut members = ["dev", "other"].map(|name| Member { name, repo: team.member(name), expected: BTreeSet::new() });
        let mut published = BTreeSet::new();
        for (n, (who, action)) in steps.into_iter().chain([(0, 10), (1, 10), (0, 10)]).enumerate() {
            members[who].step(action, n, &mut published);
            members[who].check();
        }
        prop_assert_eq!(&members[0].expected, &members[1].expected);
    }
}
