//! All of Remuda's Redis. Nothing here is reliable, and nothing needs to be: every message is a whole, versioned
//! value that a gateway which missed it fetches by itself.

mod publisher;
mod subscriber;

use std::time::Duration;

pub use publisher::Publisher;
pub use redis::RedisError as Error;
use remuda_proto::{SessionId, TenantId};
pub use subscriber::{Subscriber, Subscription};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);
const PING_AFTER: Duration = Duration::from_secs(5);
const PROBE: &str = "remuda:probe";
const RETRY_PAUSE: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    /// The frames of `session/state`.
    State(SessionId),
    /// The changed rows of one tenant's lists. The key is a session's id, and the seq its row's version.
    Index(TenantId),
}

impl Topic {
    fn channel(self) -> String {
        match self {
            Self::State(session) => format!("remuda:state:{session}"),
            Self::Index(tenant) => format!("remuda:index:{tenant}"),
        }
    }
}

#[derive(Clone)]
pub struct Bus(redis::Client);

impl Bus {
    /// Checks the URL and connects later, so that a process starts while Redis is away.
    pub fn open(url: &str) -> Result<Self, Error> {
        redis::Client::open(url).map(Self)
    }

    /// Publishes to nobody.
    pub async fn check(&self) -> Result<(), Error> {
        answer(async {
            redis::cmd("PUBLISH")
                .arg(PROBE)
                .arg("")
                .exec_async(&mut self.0.get_multiplexed_async_connection().await?)
                .await
        })
        .await
    }
}

async fn answer<T>(request: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let timed_out = |_| std::io::Error::from(std::io::ErrorKind::TimedOut);
    tokio::time::timeout(ANSWER_TIMEOUT, request).await.map_err(timed_out)?
}
