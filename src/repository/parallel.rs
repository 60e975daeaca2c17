//! Many small jobs on every core.

use std::sync::{LazyLock, Mutex, PoisonError, mpsc};

use rayon::prelude::*;

/// Neighbouring jobs often share what they read, so each thread takes this many in a row.
pub const BATCH: usize = 128;
/// Fewer jobs than this are done before another thread could have started.
const FEW: usize = 8;
/// More threads than this gain nothing, as one of them has to file what all find.
const MOST_THREADS: usize = 8;

pub static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("the system can start threads")
});

/// Runs `work` for each job, and hands the results to `keep` on this thread in any order, until that
/// says stop. Returns whether it never did. Each thread has a copy of `tool`.
pub fn run<Tool: Clone + Send, T: Send>(
    jobs: &[usize],
    tool: Tool,
    work: impl Fn(&Tool, usize) -> T + Sync,
    mut keep: impl FnMut(usize, T) -> bool,
) -> bool {
    if jobs.len() < FEW {
        return jobs.iter().all(|job| keep(*job, work(&tool, *job)));
    }
    let (tool, (reply, results)) = (Mutex::new(tool), mpsc::channel());
    let copy = || tool.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let batches = jobs.par_chunks(BATCH.min(jobs.len().div_ceil(POOL.current_num_threads())));
    let (work, copy) = (&work, &copy);
    POOL.in_place_scope(|scope| {
        scope.spawn(move |_| {
            // Sending fails, and so ends the work, once `keep` has said stop.
            let _ = batches.try_for_each_init(copy, |tool, batch| {
                reply.send(Vec::from_iter(batch.iter().map(|job| (*job, work(tool, *job)))))
            });
        });
        results.into_iter().flatten().all(|(job, result)| keep(job, result))
    })
}
