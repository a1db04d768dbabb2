//! Processes a module's functions on several threads, and hands the results over in a fixed order.
//!
//! Threads take the next function from a shared counter. The calling thread is one of them, and between functions it
//! merges whatever is next in order, so merging overlaps with compiling and few results wait in memory.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::{Global, GlobalId, GlobalKind, Module};

/// With less input and fewer functions than this, starting threads costs more than they save.
const SMALL_INPUT_BYTES: usize = 32 << 10;
const FEW_FUNCTIONS: usize = 64;
/// As much as a main thread usually has, so that any nesting that the readers accept works on every thread.
const STACK_BYTES: usize = 8 << 20;

/// Something to do to each function.
pub(super) struct Work<'a, NewContext, Process> {
    pub module: &'a Module,
    pub threads: Option<NonZeroUsize>,
    /// Which functions and variables take part.
    pub wanted: fn(&Global) -> bool,
    /// Makes what a thread keeps from one function to the next.
    pub new_context: NewContext,
    /// Also gets a number for the function, which is unique and the same in every run.
    pub process: Process,
}

/// The functions of one round.
struct Queue {
    functions: Vec<GlobalId>,
    first_number: usize,
    next: AtomicUsize,
}

impl<Context, Done, NewContext, Process> Work<'_, NewContext, Process>
where
    Context: Send,
    Done: Send,
    NewContext: Fn() -> Context + Sync,
    Process: Fn(&mut Context, u32, GlobalId) -> Result<Done> + Sync,
{
    /// Calls `merge` for each variable, and for each function with its result: first for the input's, in order, and
    /// then for those that were added meanwhile, by name. It stops at the first error in that order. Returns the
    /// threads' contexts.
    pub fn run(&self, mut merge: impl FnMut(GlobalId, Option<Done>) -> Result<()>) -> Result<Vec<Context>> {
        let mut own = (self.new_context)();
        let (mut contexts, mut seen) = (Vec::new(), 0);
        while seen < self.module.global_count() {
            let globals = self.module.globals();
            let first_number = std::mem::replace(&mut seen, globals.len());
            let takes_part = |global: &Global| global.kind <= GlobalKind::Function && (self.wanted)(global);
            let mut round: Vec<_> = globals.skip(first_number).filter(|(_, global)| takes_part(global)).collect();
            if first_number > 0 {
                round.sort_unstable_by_key(|(_, global)| &global.name);
            }
            let functions = round.iter().filter(|(_, global)| global.has_body).map(|&(id, _)| id).collect();
            let queue = Queue { functions, first_number, next: AtomicUsize::new(0) };
            contexts.extend(self.run_round(&round, &queue, &mut own, &mut merge)?);
        }
        contexts.push(own);
        Ok(contexts)
    }

    fn thread_count(&self, functions: usize) -> usize {
        let is_small = self.module.input().len() < SMALL_INPUT_BYTES && functions < FEW_FUNCTIONS;
        let cores = || if is_small || functions < 2 { None } else { std::thread::available_parallelism().ok() };
        self.threads.or_else(cores).map_or(1, NonZeroUsize::get).min(functions)
    }

    fn run_round(
        &self,
        round: &[(GlobalId, &Global)],
        queue: &Queue,
        own: &mut Context,
        merge: &mut impl FnMut(GlobalId, Option<Done>) -> Result<()>,
    ) -> Result<Vec<Context>> {
        let helpers = self.thread_count(queue.functions.len()).saturating_sub(1);
        if helpers == 0 {
            for &(id, global) in round {
                let result = global.has_body.then(|| self.process_next(queue, own)).flatten();
                merge(id, result.map(|(_, done)| done).transpose()?)?;
            }
            return Ok(Vec::new());
        }
        let (sender, results) = mpsc::channel();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(helpers).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
        let contexts = Mutex::new(Vec::new());
        pool.in_place_scope(|scope| {
            for sender in vec![sender; helpers] {
                let contexts = &contexts;
                scope.spawn(move |_| {
                    let mut context = (self.new_context)();
                    while self.process_next(queue, &mut context).is_some_and(|result| sender.send(result).is_ok()) {}
                    contexts.lock().unwrap_or_else(PoisonError::into_inner).push(context);
                });
            }
            let merged = self.merge_in_order(round, queue, own, &results, merge);
            queue.close();
            merged
        })?;
        Ok(contexts.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes a function from the queue and processes it. After an error, a context is not used again.
    fn process_next(&self, queue: &Queue, context: &mut Context) -> Option<(GlobalId, Result<Done>)> {
        let index = queue.next.fetch_add(1, Ordering::Relaxed);
        let &id = queue.functions.get(index)?;
        Some((id, (self.process)(context, (queue.first_number + index) as u32, id).inspect_err(|_| queue.close())))
    }

    fn merge_in_order(
        &self,
        round: &[(GlobalId, &Global)],
        queue: &Queue,
        own: &mut Context,
        results: &mpsc::Receiver<(GlobalId, Result<Done>)>,
        merge: &mut impl FnMut(GlobalId, Option<Done>) -> Result<()>,
    ) -> Result<()> {
        let mut waiting = FxHashMap::default();
        for &(id, global) in round {
            while global.has_body && !waiting.contains_key(&id) {
                let next = results.try_recv().ok().or_else(|| self.process_next(queue, own));
                // Only a thread that panicked leaves a function undone, and the scope passes its panic on.
                let (done, result) =
                    next.or_else(|| results.recv().ok()).ok_or_else(|| Error::new("a thread failed"))?;
                waiting.insert(done, result);
            }
            merge(id, waiting.remove(&id).transpose()?)?;
        }
        Ok(())
    }
}

impl Queue {
    /// Lets no thread start another function. All that come before a failed one have been started.
    fn close(&self) {
        self.next.store(self.functions.len(), Ordering::Relaxed);
    }
}
