//! The accounts that a test's connections play under.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::model::{Name, Secret};

/// The name and the key of each connection's account. They outlast a run, so that a repeat
/// registers nothing.
#[derive(Default)]
pub struct Logins(Mutex<HashMap<usize, (Name, Secret)>>);

impl Logins {
    /// Uses accounts that already exist on the daemon.
    pub fn given(accounts: Vec<(Name, Secret)>) -> Logins {
        Logins(Mutex::new(accounts.into_iter().enumerate().collect()))
    }

    fn known(&self) -> MutexGuard<'_, HashMap<usize, (Name, Secret)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The account of connection `index`, once it has one.
    pub(super) fn of(&self, index: usize) -> Option<(Name, Secret)> {
        self.known().get(&index).cloned()
    }

    /// Records the account that connection `index` has registered.
    pub(super) fn add(&self, index: usize, name: Name, key: Secret) {
        self.known().insert(index, (name, key));
    }
}
