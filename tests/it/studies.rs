use serde_json::json;

use crate::support::Repo;

fn runs(tasks: u32) -> String {
    let run = |task: u32, seed: u32, arm: u32| {
        let (success, tokens) =
            ((task * 7 + seed * 3 + arm * task) % 5 < 2 + arm, 1000 + arm * (task * task * 10 + seed));
        let arm = ["control", "scars"][arm as usize];
        json!({ "task": format!("t{task}"), "agent": "a", "arm": arm, "seed": seed, "success": success, "tokens": tokens })
    };
    (0..tasks * 6).map(|n| format!("{}\n", run(n / 6, n / 2 % 3, n % 2))).collect()
}

#[test]
fn intervals_are_clustered_by_task() {
    let repo = Repo::nowhere();
    let study = |args: &str, runs: String| {
        repo.feed(&format!("eval-agents --json --report - {args}"), runs).code(0).json()["comparisons"][0]
            .clone()
    };
    let arm = study("", runs(8));
    // From SciPy: ttest_1samp over the mean difference of each task.
    let expected = [[0.166667, 0.017709, 0.315624], [176.0, 26.916114, 325.083886]];
    for (measure, expected) in ["success", "tokens"].into_iter().zip(expected) {
        for (field, expected) in ["mean", "low", "high"].into_iter().zip(expected) {
            assert!(
                (arm[measure][field].as_f64().unwrap() - expected).abs() < 1e-5,
                "{measure} {field}: {arm}"
            );
        }
    }
    assert_eq!(study("--margin 0.5", runs(8))["verdict"], "non_inferior");
    assert_eq!(study("--margin 0 --baseline scars", runs(60))["verdict"], "inferior");
    assert_eq!(study("", runs(3))["verdict"], "too_few_runs");
    repo.feed("eval-agents --report -", runs(1) + "{}").code(3).says("line 7");
    repo.feed("eval-agents --report -", runs(1).repeat(2)).code(3).says("repeats");
}

#[test]
fn names_pair_up_whatever_their_case_and_spacing() {
    let repo = Repo::nowhere();
    let study = |runs: String| repo.feed("eval-agents --json --baseline Control --report -", runs);
    let untidy = runs(8)
        .replacen("\"control\"", "\" CONTROL \"", 5)
        .replacen("\"t1\"", "\"Ｔ1\"", 1)
        .replacen("\"a\"", "\"A\"", 1);
    let report = study(untidy).code(0).json();
    assert_eq!(report["comparisons"][0]["pairs"], 24);
    assert_eq!(report, study(runs(8)).code(0).json());
    study(runs(1).replacen("control", " ", 1)).code(3).says("line 1").says("no name");
}

#[test]
fn authoring_time_is_logged_and_its_median_taken() {
    let repo = Repo::new();
    repo.run("eval-authoring").code(0).says("empty");
    repo.feed("add -i", "It broke\n").code(0);
    assert_eq!(repo.json("eval-authoring")["sessions"], 1);
    let log: String = [900, 10, 400, 250].map(|seconds| format!("{{\"seconds\": {seconds}}}\n")).concat();
    repo.feed("eval-authoring --log -", log).code(0).says("325 s, over");
    repo.feed("eval-authoring --log -", "{\"minutes\": 3}").code(3).says("line 1");
}
