//! The places for games that are played at once, each with its share of the cores.

use std::cell::RefCell;
use std::rc::Rc;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::program::Process;
use crate::sys::usable_cores;

/// The places that are free.
pub struct Slots {
    free: RefCell<Vec<Vec<usize>>>,
    count: Semaphore,
}

/// A place, which is free again when this is dropped.
pub struct Slot<'a> {
    cores: Vec<usize>,
    slots: &'a Slots,
    _permit: Option<SemaphorePermit<'a>>,
}

impl Slots {
    pub fn new(count: usize) -> Rc<Slots> {
        let free = RefCell::new(shares(&usable_cores(), count));
        Rc::new(Slots { free, count: Semaphore::new(count) })
    }

    /// Waits for a free place, and gives its cores to these processes.
    pub async fn take_for(&self, processes: &[&Process]) -> Slot<'_> {
        let permit = self.count.acquire().await.ok();
        let cores = self.free.borrow_mut().pop().unwrap_or_default();
        for restraint in processes.iter().filter_map(|process| process.restraint.as_ref()) {
            restraint.assign(&cores);
        }
        Slot { cores, slots: self, _permit: permit }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.slots.free.borrow_mut().push(std::mem::take(&mut self.cores));
    }
}

/// Equal shares, which overlap only if there are more games than cores.
fn shares(cores: &[usize], count: usize) -> Vec<Vec<usize>> {
    let size = (cores.len() / count).max(1);
    cores.chunks_exact(size).cycle().take(count).map(Vec::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_get_equal_shares() {
        assert_eq!(shares(&[0, 2, 3, 5, 7], 1), [[0, 2, 3, 5, 7]]);
        assert_eq!(shares(&[0, 2, 3, 5, 7], 2), [[0, 2], [3, 5]]);
        assert_eq!(shares(&[4, 6], 3), [[4], [6], [4]]);
    }
}
