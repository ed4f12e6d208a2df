//! Answers that are made once and shared, so that the hub's work does not grow with open pages. A
//! request waits for the answer that it asked for, and for no other.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use serde_json::Value;
use tokio::sync::watch;

use super::lock;
use super::source::ApiError;
use super::workers::WorkerTurn;

/// An answer is fresh for ten times as long as it took to make, within these bounds.
const MIN_FRESH_TIME: Duration = Duration::from_millis(250);
const MAX_FRESH_TIME: Duration = Duration::from_secs(2);
const MAX_KEPT: usize = 256;
const MAX_KEPT_BYTES: usize = 32 * 1024 * 1024;

/// A JSON body, ready to send.
#[derive(Clone)]
pub struct Answer {
    pub body: Bytes,
    /// Its ETag.
    pub tag: String,
    fresh_until: Instant,
}

/// An answer that is being made, and then how that went.
type Making = watch::Receiver<Option<Result<Answer, ApiError>>>;

/// The answers that are fresh or being made, by key.
#[derive(Default)]
pub struct Cache {
    entries: Arc<Mutex<Entries>>,
}

#[derive(Default)]
struct Entries {
    kept: HashMap<String, Answer>,
    /// Only work that is running is here. Sharing work that still waits for its turn would put one
    /// client at the back of another's line.
    running: HashMap<String, Making>,
}

impl Cache {
    /// `turn` is awaited only if the answer is neither fresh nor being made.
    pub async fn get_or_make(
        &self,
        key: String,
        turn: impl Future<Output = Result<WorkerTurn, ApiError>>,
        make: impl FnOnce() -> Result<Value, ApiError> + Send + 'static,
    ) -> Result<Answer, ApiError> {
        let asked = Instant::now();
        let mut making = match self.find(&key, asked) {
            Some(making) => making,
            None => {
                let turn = turn.await?;
                // Somebody else may have begun it meanwhile.
                self.find(&key, asked).unwrap_or_else(|| self.start(key, turn, make))
            }
        };
        let outcome = making.wait_for(Option::is_some).await.map_err(|_| ApiError::Failed)?;
        outcome.clone().unwrap_or(Err(ApiError::Failed))
    }

    fn find(&self, key: &str, time: Instant) -> Option<Making> {
        let entries = lock(&self.entries);
        match entries.kept.get(key).filter(|answer| answer.fresh_until > time) {
            Some(answer) => Some(watch::channel(Some(Ok(answer.clone()))).1),
            None => entries.running.get(key).cloned(),
        }
    }

    fn start(
        &self,
        key: String,
        turn: WorkerTurn,
        make: impl FnOnce() -> Result<Value, ApiError> + Send + 'static,
    ) -> Making {
        let ((sender, making), entries) = (watch::channel(None), self.entries.clone());
        lock(&entries).running.insert(key.clone(), making.clone());
        turn.start(move || {
            let outcome = Answer::made_by(make);
            lock(&entries).finish(key, outcome.as_ref().ok());
            sender.send_replace(Some(outcome));
        });
        making
    }
}

impl Entries {
    fn finish(&mut self, key: String, answer: Option<&Answer>) {
        self.running.remove(&key);
        let Some(answer) = answer else { return };
        let now = Instant::now();
        self.kept.retain(|_, other| other.fresh_until > now);
        let bytes: usize = self.kept.values().map(|other| other.body.len()).sum();
        if self.kept.len() < MAX_KEPT && bytes + answer.body.len() <= MAX_KEPT_BYTES {
            self.kept.insert(key, answer.clone());
        }
    }
}

impl Answer {
    fn made_by(make: impl FnOnce() -> Result<Value, ApiError>) -> Result<Answer, ApiError> {
        let began = Instant::now();
        // Boxed, so that it holds no more memory than the limits count.
        let body = Bytes::from(make()?.to_string().into_bytes().into_boxed_slice());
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
    use crate::workers::{Share, Workers};

    #[tokio::test]
    async fn those_who_wait_share_one_answer_and_hold_up_no_other() {
        let (cache, workers) = (Cache::default(), Workers::default());
        let turn = || workers.turn(Share { address: [192, 0, 2, 1].into(), route: "/".into() });
        let (finish, finished) = std::sync::mpsc::channel();
        let (first, second, ()) = tokio::join!(
            cache.get_or_make("a".into(), turn(), move || Ok(finished.recv().unwrap())),
            cache.get_or_make("a".into(), turn(), || Ok("it was made twice".into())),
            async {
                let other = cache.get_or_make("b".into(), turn(), || Ok(8.into())).await;
                assert_eq!(other.unwrap().body, "8");
                finish.send(7.into()).unwrap();
            },
        );
        assert_eq!([first.unwrap().body, second.unwrap().body], ["7"; 2]);
    }
}
