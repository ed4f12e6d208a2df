//! Whether any page is open, so that a run which ends can first show it the final table.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::lock;

/// A page that has not asked for this long is closed. A browser lets a hidden tab ask once a minute.
const SILENCE: Duration = Duration::from_secs(70);
/// A cached answer may be two seconds old, and a run's page asks every two seconds at least.
const TIME_TO_CATCH_UP: Duration = Duration::from_secs(5);

/// The pages that follow a site.
#[derive(Clone, Default)]
pub struct Audience {
    last_request: Arc<Mutex<Option<Instant>>>,
}

impl Audience {
    pub(super) fn note_request(&self) {
        *lock(&self.last_request) = Some(Instant::now());
    }

    /// Waits until open pages have had time to ask again. With none open, it does not wait.
    pub async fn catch_up(&self) {
        let last_request = *lock(&self.last_request);
        if last_request.is_some_and(|time| time.elapsed() < SILENCE) {
            tokio::time::sleep(TIME_TO_CATCH_UP).await;
        }
    }
}
