use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Building a large case takes about 100 MiB, so more threads cost more than they save.
const MAX_THREADS: usize = 4;

/// Does `work` on each item, starting them in order, and gives the results in any order.
pub(crate) fn map<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let next = AtomicUsize::new(0);
    let worker = || {
        std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)))
            .map(&work)
            .collect::<Result<Vec<R>, E>>()
            .inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
    };
    let threads = thread::available_parallelism().map_or(1, |it| it.get().min(MAX_THREADS));
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        let mut results = Vec::with_capacity(items.len());
        for worker in workers {
            results.extend(
                worker
                    .join()
                    .unwrap_or_else(|it| panic::resume_unwind(it))?,
            );
        }
        Ok(results)
    })
}
