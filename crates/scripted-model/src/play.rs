//! Plays one step's acts into a response.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::{sync::mpsc::Sender, time::Instant};

use crate::{
    Shared,
    dialect::{Dialect, Events},
    micros,
    script::{Act, Action},
};

/// Ends early, with `None`, when the client has gone.
pub async fn play(
    shared: Arc<Shared>,
    dialect: Dialect,
    acts: Vec<Act>,
    input: usize,
    out: Sender<Bytes>,
) -> Option<()> {
    let mut player = Player { events: Events::begin(dialect, input), out };
    for act in acts {
        match act.action {
            Action::Think { think, per_second } => player.speak(&think, per_second, Events::thinking).await?,
            Action::Say { say, per_second } => player.speak(&say, per_second, Events::text).await?,
            Action::Words { words, per_second, stamp } => {
                let (start, start_micros) = (Instant::now(), micros());
                for index in 0..words {
                    let due = player.pace(start, index, per_second).await?;
                    let word = match stamp {
                        Some(true) => format!("w{index}@{} ", start_micros + due.as_micros() as u64),
                        _ => format!("w{index} "),
                    };
                    player.events.text(&word);
                }
            }
            Action::Call { call, args } => {
                player.events.call(&call, &args.as_str().map_or_else(|| args.to_string(), str::to_owned));
            }
            Action::Gate { gate } => {
                player.flush().await?;
                tokio::select! {
                    () = shared.gate(&gate).cancelled_owned() => {}
                    () = player.out.closed() => return None,
                }
            }
            Action::Raw { raw } => {
                for byte in raw.bytes() {
                    player.out.send(Bytes::from(vec![byte])).await.ok()?;
                }
                return Some(());
            }
            Action::Cut { .. } | Action::Fail { .. } => return player.flush().await,
        }
    }
    player.events.end();
    player.flush().await
}

struct Player {
    events: Events,
    out: Sender<Bytes>,
}

impl Player {
    async fn flush(&mut self) -> Option<()> {
        if !self.events.buffer.is_empty() {
            self.out.send(std::mem::take(&mut self.events.buffer).into()).await.ok()?;
        }
        Some(())
    }

    /// Waits by the clock, not by the reader, until word `index` is due. Returns how long after `start` that is.
    async fn pace(&mut self, start: Instant, index: u32, per_second: Option<f64>) -> Option<Duration> {
        self.flush().await?;
        let due =
            per_second.and_then(|rate| Duration::try_from_secs_f64(f64::from(index) / rate).ok()).unwrap_or_default();
        if !due.is_zero() {
            tokio::time::sleep(due.saturating_sub(start.elapsed())).await;
        }
        Some(due)
    }

    async fn speak(&mut self, text: &str, per_second: Option<f64>, write: fn(&mut Events, &str)) -> Option<()> {
        let start = Instant::now();
        for (index, piece) in (0..).zip(text.split_inclusive(|c| per_second.is_some() && c == ' ')) {
            self.pace(start, index, per_second).await?;
            write(&mut self.events, piece);
        }
        Some(())
    }
}
