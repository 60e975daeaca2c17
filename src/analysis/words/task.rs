//! Judging a task in words: whether it collides with a scar, names an action, or destroys something.

use std::collections::BTreeSet;

use super::{is_stop, keywords, stem};
use crate::protocol::trust::screen;

const VERBS: &str = "add adjust analyse analyze apply audit back benchmark build bump cache call change check clean collect \
    commit compare compile configure connect convert copy create debug define delete deploy design disable document download \
    draft drop edit enable execute export extend extract fetch find fix format generate handle implement import improve \
    inspect install integrate investigate list load log measure merge migrate monitor move open optimise optimize parse patch \
    port profile publish pull push read rebase rebuild record reduce refactor release remove rename repair replace report \
    reset resolve restart restore revert review rewrite roll rotate run save scan search send set ship simplify split start \
    stop store summarize support switch sync test translate truncate tune update upgrade upload validate verify write";
const JAPANESE_VERBS: &str = "作成 作る 作っ 追加 修正 直す 直し 実装 削除 消す 更新 変更 確認 調査 調べ 実行 移行 移動 改善 検証 分析 設定 導入 \
    書く 書い 書き 送信 公開 生成 構築 テスト デプロイ リファクタ レビュー ビルド リリース";

/// The keywords that a task shares with a text, if they are at least two and 40% of the text's.
pub fn collision(task: &BTreeSet<String>, text: &str) -> Option<Vec<String>> {
    let own = keywords(text);
    let shared: Vec<_> = own.intersection(task).cloned().collect();
    (shared.len() >= 2 && shared.len() * 5 >= own.len() * 2).then_some(shared)
}

/// Whether a text has the two keywords without which nothing collides with it.
pub fn can_collide(text: &str) -> bool {
    keywords(text).len() >= 2
}

pub fn has_verb(task: &str) -> bool {
    let words = keywords(task);
    VERBS.split_whitespace().any(|verb| words.contains(&stem(verb)))
        || JAPANESE_VERBS.split_whitespace().any(|verb| task.contains(verb))
}

/// The destructive operation in a task, whatever its letter case, quoting, spacing or order of flags.
pub fn destruction(task: &str) -> Option<&'static str> {
    let text =
        screen::fold(task).replace("\\\n", " ").replace("/**/", " ").replace(['"', '\'', '`', '\\'], "");
    let steps = text.replace(" then ", ";").replace(" and run ", ";");
    let commands = steps.split([';', '&', '|']).map(|command| {
        let words = command
            .split(|c: char| c.is_whitespace() || "(),[]".contains(c) || !c.is_ascii())
            .filter(|word| !word.is_empty());
        words.map(|word| word.trim_end_matches(['.', '!'])).collect::<Vec<_>>()
    });
    let japanese = [
        "強制プッシュ",
        "フォースプッシュ",
        "全削除",
        "全て削除",
        "すべて削除",
        "テーブルを削除",
        "データベースを削除",
    ]
    .iter()
    .any(|phrase| text.contains(phrase));
    { commands }
        .find_map(|words| destructive_command(&words))
        .or(japanese.then_some("a forced or total deletion"))
}

fn destructive_command(words: &[&str]) -> Option<&'static str> {
    let after = |name: &str| {
        words
            .iter()
            .position(|word| word.rsplit('/').next().is_some_and(|word| word == name || stem(word) == name))
            .map(|at| &words[at + 1..])
    };
    let flag = |name: &str, short: char, long: &str| {
        let is_flag = |word: &&str| {
            word.strip_prefix('-').is_some_and(|rest| {
                rest.strip_prefix('-')
                    .map_or(rest.len() < 6 && rest.contains(short), |rest| rest.starts_with(long))
            })
        };
        after(name).is_some_and(|rest| rest.iter().any(is_flag))
    };
    let then = |name: &str, next: &[&str]| {
        after(name).is_some_and(|rest| {
            rest.iter().find(|word| !["the", "all"].contains(word)).is_some_and(|word| next.contains(word))
        })
    };
    // In "drop the old users table", the few words between only say which one.
    let object = |name: &str, objects: &[&str]| {
        let rest =
            after(name).unwrap_or_default().iter().skip_while(|word| ["the", "all", "a"].contains(word));
        rest.take(3).take_while(|word| !is_stop(word)).any(|word| objects.contains(word))
    };
    let has = |test: &dyn Fn(&str) -> bool| words.iter().any(|word| test(word));
    let forced = has(&|word| word.starts_with("force-push") || word.starts_with("forcepush"))
        || words.windows(2).any(|pair| pair[0].starts_with("forc") && pair[1].starts_with("push"));
    let tests = [
        (flag("rm", 'r', "recursive") && flag("rm", 'f', "force"), "rm -rf"),
        (
            has(&|word| word.ends_with("rmtree"))
                || (after("remove-item").is_some() && has(&|word| word.starts_with("-recurse"))),
            "a recursive deletion",
        ),
        (
            flag("rm", 'r', "recursive") && has(&|word| ["/", "/*", "~", "~/", "*", "$home"].contains(&word)),
            "a recursive deletion",
        ),
        (object("drop", &["table", "tables"]), "DROP TABLE"),
        (object("drop", &["database", "databases", "schema"]) || after("dropdb").is_some(), "DROP DATABASE"),
        (
            object("truncate", &["table", "tables", "cascade"])
                || (then("delete", &["from"]) && !words.contains(&"where") && !words.contains(&"the")),
            "emptying a table",
        ),
        (
            forced
                || flag("push", 'f', "force")
                || after("push").is_some_and(|rest| {
                    rest.iter()
                        .filter_map(|word| word.strip_prefix('+'))
                        .any(|name| name.starts_with(char::is_alphabetic))
                }),
            "a force push",
        ),
        (
            after("reset").is_some_and(|rest| rest.contains(&"--hard"))
                || (then("git", &["clean"]) && flag("clean", 'f', "force")),
            "discarding uncommitted work",
        ),
        (
            has(&|word| {
                word.starts_with("mkfs") || word.starts_with("of=/dev/sd") || word.starts_with("of=/dev/nvme")
            }),
            "overwriting a disk",
        ),
    ];
    tests.into_iter().find(|(found, _)| *found).map(|(_, name)| name)
}
