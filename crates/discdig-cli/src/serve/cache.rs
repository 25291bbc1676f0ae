//! What was made for one request and may serve the next: open nodes, views, results of jobs.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use discdig::{Result, lock};

/// What something that holds a file open weighs at least, which keeps them under the host's limit.
pub const OPEN_FILE: usize = 2 << 20;
/// What a row, a hit or a record is taken to weigh.
pub const ROW: usize = 256;

type Key = (TypeId, String);

struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    weight: usize,
    used: u64,
}

#[derive(Default)]
struct State {
    entries: HashMap<Key, Entry>,
    by_use: BTreeMap<u64, Key>,
    clock: u64,
    weight: usize,
}

impl State {
    fn take(&mut self, key: &Key) -> Option<Entry> {
        let entry = self.entries.remove(key)?;
        self.by_use.remove(&entry.used);
        self.weight -= entry.weight;
        Some(entry)
    }

    fn put(&mut self, key: Key, entry: Entry) {
        self.take(&key);
        self.clock += 1;
        self.weight += entry.weight;
        self.by_use.insert(self.clock, key.clone());
        self.entries.insert(key, Entry { used: self.clock, ..entry });
    }
}

/// Values by their type and a name. Past its `budget` of bytes, the least recently used go.
pub struct Cache {
    budget: usize,
    state: Mutex<State>,
}

impl Cache {
    pub fn new(budget: usize) -> Self {
        Self { budget, state: Mutex::default() }
    }

    /// The value called `name`, or else what `make` gives, with its weight. Nothing is locked while it runs.
    pub fn get<T: Send + Sync + 'static>(
        &self,
        name: &str,
        make: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let key = (TypeId::of::<T>(), name.to_owned());
        let mut state = lock(&self.state);
        if let Some(entry) = state.take(&key)
            && let Ok(value) = entry.value.clone().downcast()
        {
            state.put(key, entry);
            return Ok(value);
        }
        drop(state);

        let (value, weight) = make()?;
        let value = Arc::new(value);
        let mut state = lock(&self.state);
        state.put(key, Entry { value: value.clone(), weight: weight + name.len() + ROW, used: 0 });
        while state.weight > self.budget
            && let Some((_, oldest)) = state.by_use.pop_first()
        {
            state.take(&oldest);
        }
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_value_goes_first() {
        let cache = Cache::new(25_000);
        let get = |name, value: u8| *cache.get(name, || Ok((value, 10_000))).unwrap();
        assert_eq!([get("a", 1), get("b", 2), get("a", 0), get("c", 3)], [1, 2, 1, 3]);
        assert_eq!([get("a", 0), get("b", 0)], [1, 0]);
        assert!(lock(&cache.state).weight <= 25_000);
    }
}
