//! A time limit that leaves out pauses of this process, as after Ctrl-Z.

use std::pin::pin;
use std::time::Duration;

use tokio::time::timeout;

/// A pause of any length uses up only one slice of the limit.
const SLICE: Duration = Duration::from_millis(100);

/// What `work` comes to, unless it takes longer than `limit`.
pub async fn within<T>(mut limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    within_budget(&mut limit, work).await
}

/// As [`within`], and takes the time that `work` has used from `limit`, in whole slices.
pub async fn within_budget<T>(limit: &mut Duration, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    loop {
        let slice = SLICE.min(*limit);
        if let Ok(result) = timeout(slice, &mut work).await {
            return Some(result);
        }
        *limit -= slice;
        if limit.is_zero() {
            return None;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::{advance, sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_pause_is_not_charged_but_waiting_is() {
        let second = Duration::from_secs(1);
        let (slow, paused) = (sleep(second * 2), async {
            advance(second * 60).await;
            sleep(second / 2).await;
        });
        assert_eq!(within(second, slow).await, None);
        assert_eq!(within(second, paused).await, Some(()));
    }
}
