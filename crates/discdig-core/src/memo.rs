//! Values that are worked out once and found again by their type.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::Result;

type Slot<T> = OnceLock<Result<Arc<T>>>;

/// Locks a mutex whose contents stay valid if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The value in `cell`, made if need be. Two threads may both make it: waiting instead could deadlock, since
/// a thread that waits for the pool inside `make` runs other tasks meanwhile, and they may want this cell.
pub(crate) fn race<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

#[derive(Default)]
pub(crate) struct Memo(Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Memo {
    fn slot<T: Send + Sync + 'static>(&self) -> Arc<Slot<T>> {
        let slot =
            lock(&self.0).entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(Slot::<T>::new())).clone();
        slot.downcast().unwrap_or_default()
    }

    pub fn has<T: Send + Sync + 'static>(&self) -> bool {
        self.slot::<T>().get().is_some()
    }

    pub fn set<T: Send + Sync + 'static>(&self, value: Result<T>) {
        let _ = self.slot().set(value.map(Arc::new));
    }

    /// For quick work; see [`race`].
    pub fn get<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        race(&self.slot(), || make().map(Arc::new)).clone()
    }

    /// For long, parallel work that many tasks want at once. It runs once, on a pool of its own, so the
    /// threads that wait for it hold up nothing that it needs.
    pub fn get_once<T: Send + Sync + 'static>(
        &self,
        make: impl FnOnce() -> Result<T> + Send,
    ) -> Result<Arc<T>> {
        let apart = || {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(rayon::current_num_threads())
                .stack_size(crate::walk::STACK_SIZE)
                .build()
                .map_err(|error| crate::Error::usage(format!("cannot start threads: {error}")))?;
            std::thread::scope(|scope| scope.spawn(|| pool.install(make)).join())
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        self.slot().get_or_init(|| apart().map(Arc::new)).clone()
    }
}
