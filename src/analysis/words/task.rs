//! Judging a task in words: whether it collides with a scar, names an action, or destroys something.

use std::collections::BTreeSet;

use super::{keywords, stem};

pub use super::destruction::destruction;

/// One keyword in common is chance.
const FEWEST_SHARED: usize = 2;
/// How much of a text's keywords a task must have, so that a long text does not collide with everything.
const LEAST_SHARED_PERCENT: usize = 40;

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
    let is_large_share = shared.len() * 100 >= own.len() * LEAST_SHARED_PERCENT;
    (shared.len() >= FEWEST_SHARED && is_large_share).then_some(shared)
}

/// Whether a text has the two keywords without which nothing collides with it.
pub fn can_collide(text: &str) -> bool {
    keywords(text).len() >= FEWEST_SHARED
}

pub fn has_verb(task: &str) -> bool {
    let words = keywords(task);
    VERBS.split_whitespace().any(|verb| words.contains(&stem(verb)))
        || JAPANESE_VERBS.split_whitespace().any(|verb| task.contains(verb))
}
