//! Lookups that come together share a statement, as when a gateway's tabs all connect at once. Nothing is cached: each
//! answer comes from a statement that began after it was asked for.

use std::{collections::HashMap, hash::Hash, time::Duration};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::Result;

/// A statement that takes longer may hang on a dead connection, so the next does not wait for it.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Lookup<K, V> {
    asked: Mutex<Vec<(K, oneshot::Sender<Option<V>>)>>,
    turn: tokio::sync::Mutex<()>,
}

impl<K, V> Default for Lookup<K, V> {
    fn default() -> Self {
        Self { asked: Mutex::default(), turn: Default::default() }
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Lookup<K, V> {
    /// Whoever gets the turn runs `fetch` for all who wait.
    pub async fn get<F>(&self, key: K, fetch: impl Fn(Vec<K>) -> F) -> Result<Option<V>>
    where
        F: Future<Output = Result<HashMap<K, V>>>,
    {
        let (sender, mut answer) = oneshot::channel();
        self.asked.lock().push((key, sender));
        let answer = tokio::select! {
            biased;
            answer = &mut answer => answer,
            turn = tokio::time::timeout(PATIENCE, self.turn.lock()) => {
                let asked = std::mem::take(&mut *self.asked.lock());
                if !asked.is_empty() {
                    let found = fetch(asked.iter().map(|(key, _)| *key).collect()).await?;
                    asked.into_iter().for_each(|(key, sender)| drop(sender.send(found.get(&key).cloned())));
                }
                drop(turn);
                answer.await
            }
        };
        match answer {
            Ok(found) => Ok(found),
            // The caller that took it along has failed or left.
            Err(_) => Ok(fetch(vec![key]).await?.remove(&key)),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, future::join_all};

    use super::*;

    #[tokio::test]
    async fn those_who_wait_share_the_next_statement_and_outlive_whoever_runs_it() {
        let (lookup, batches) = (Lookup::default(), Mutex::new(Vec::new()));
        let fetch = async |keys: Vec<u32>| {
            batches.lock().push(keys.clone());
            tokio::task::yield_now().await;
            Ok(keys.into_iter().filter(|key| *key != 3).map(|key| (key, key * 10)).collect())
        };
        let mut callers: Vec<_> = (0..4).map(|key| Box::pin(lookup.get(key, &fetch))).collect();
        assert!(callers.iter_mut().all(|caller| caller.now_or_never().is_none()));
        assert_eq!(callers.remove(0).await.unwrap(), Some(0));
        assert!(callers.remove(0).now_or_never().is_none());
        let rest: Vec<_> = join_all(callers).await.into_iter().map(Result::unwrap).collect();
        assert_eq!(rest, [Some(20), None]);
        assert_eq!(batches.lock()[..2], [vec![0], vec![1, 2, 3]]);
    }
}
