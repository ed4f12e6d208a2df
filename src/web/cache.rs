//! Answers that are made once and shared, so that the hub's work does not grow with open pages. They
//! are made one at a time, off HTTP's thread, which goes on with whatever needs no making.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;

/// An answer is fresh for ten times as long as it took to make, within these bounds.
const MIN_FRESH_TIME: Duration = Duration::from_millis(250);
const MAX_FRESH_TIME: Duration = Duration::from_secs(2);
const MAX_ENTRIES: usize = 256;

#[derive(Clone)]
pub struct Answer {
    pub body: Bytes,
    /// Its ETag.
    pub tag: String,
    fresh_until: Instant,
}

#[derive(Default)]
pub struct Cache {
    entries: Mutex<HashMap<String, Answer>>,
    making: tokio::sync::Mutex<()>,
}

impl Cache {
    pub async fn get_or_make<E: Send + 'static>(
        &self,
        key: String,
        make: impl FnOnce() -> Result<serde_json::Value, E> + Send + 'static,
    ) -> Result<Answer, E> {
        let asked = Instant::now();
        if let Some(answer) = self.fresh_at(&key, asked) {
            return Ok(answer);
        }
        let _turn = self.making.lock().await;
        // Somebody ahead in the line may have made it.
        if let Some(answer) = self.fresh_at(&key, asked) {
            return Ok(answer);
        }

        let made = tokio::task::spawn_blocking(|| Answer::made_by(make)).await;
        let answer = made.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
        let mut entries = self.entries();
        entries.retain(|_, other| other.fresh_until > asked);
        if entries.len() < MAX_ENTRIES {
            entries.insert(key, answer.clone());
        }
        Ok(answer)
    }

    fn fresh_at(&self, key: &str, time: Instant) -> Option<Answer> {
        self.entries().get(key).filter(|answer| answer.fresh_until > time).cloned()
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<String, Answer>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Answer {
    fn made_by<E>(make: impl FnOnce() -> Result<serde_json::Value, E>) -> Result<Answer, E> {
        let began = Instant::now();
        let body = Bytes::from(make()?.to_string());
        let mut hasher = DefaultHasher::new();
        hasher.write(&body);
        let fresh_time = (10 * began.elapsed()).clamp(MIN_FRESH_TIME, MAX_FRESH_TIME);
        Ok(Answer {
            body,
            tag: format!("\"{:x}\"", hasher.finish()),
            fresh_until: Instant::now() + fresh_time,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn those_who_wait_share_one_answer_and_the_thread_stays_free() {
        let (cache, (finish, finished)) = (Cache::default(), std::sync::mpsc::channel());
        let (first, second, ()) = tokio::join!(
            cache.get_or_make("a".into(), move || finished.recv()),
            cache.get_or_make("a".into(), || Err("it was made twice")),
            async { finish.send(7.into()).unwrap() },
        );
        assert_eq!([first.unwrap().body, second.unwrap().body], ["7"; 2]);
    }
}
