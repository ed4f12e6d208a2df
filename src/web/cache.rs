//! Answers that are made once and shared, so that the hub's work does not grow with open pages.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;

const FRESH_TIME: Duration = Duration::from_millis(250);
const MAX_ENTRIES: usize = 256;

#[derive(Default)]
pub struct Cache(Mutex<HashMap<String, (Instant, Bytes)>>);

impl Cache {
    pub fn get_or_make<E>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<serde_json::Value, E>,
    ) -> Result<Bytes, E> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, body)) = entries.get(key).filter(|(made, _)| made.elapsed() < FRESH_TIME) {
            return Ok(body.clone());
        }
        let (body, now) = (Bytes::from(make()?.to_string()), Instant::now());
        entries.retain(|_, (made, _)| now - *made < FRESH_TIME);
        if entries.len() < MAX_ENTRIES {
            entries.insert(key.into(), (now, body.clone()));
        }
        Ok(body)
    }
}
