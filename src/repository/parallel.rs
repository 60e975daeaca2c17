//! Many small jobs on every core.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

/// Neighbouring jobs often share what they read, so each thread takes this many in a row.
pub const BATCH: usize = 128;
/// Fewer jobs than this are done before another thread could have started.
const FEW: usize = 8;

/// More threads than this gain nothing, as one of them has to file what all find.
pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(8)
}

/// Runs `work` for each job, and hands the results to `keep` on this thread in any order, until that
/// says stop. Returns whether it never did. Each thread has a `tool` of its own.
pub fn run<Tool: Send, T: Send>(
    jobs: &[usize],
    tool: impl Fn() -> Tool,
    work: impl Fn(&Tool, usize) -> T + Sync,
    mut keep: impl FnMut(usize, T) -> bool,
) -> bool {
    if jobs.is_empty() {
        return true;
    }
    if jobs.len() < FEW {
        let tool = tool();
        return jobs.iter().all(|job| keep(*job, work(&tool, *job)));
    }
    let batches: Vec<_> = jobs.chunks(BATCH.min(jobs.len().div_ceil(threads()))).collect();
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (reply, results) = mpsc::channel();
        for _ in 0..threads() {
            let (tool, reply, work, batches, next) = (tool(), reply.clone(), &work, &batches, &next);
            scope.spawn(move || {
                while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let done: Vec<_> = batch.iter().map(|job| (*job, work(&tool, *job))).collect();
                    if reply.send(done).is_err() {
                        break;
                    }
                }
            });
        }
        drop(reply);
        results.into_iter().flatten().all(|(job, result)| keep(job, result))
    })
}
