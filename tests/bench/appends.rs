//! Durable, fenced appends of 500-byte events: through the writer, and with one row to a commit.

use std::time::{Duration, Instant};

use futures_util::future::{join_all, try_join_all};
use remuda_proto::{CallKey, Epoch, Seq, SessionId, Target, events::Landmark};
use remuda_store::writer::{Append, Writer};
use sqlx::{Connection, PgConnection};

use crate::measure::report;

const SPAN: Duration = Duration::from_secs(5);
static EVENT: [u8; 500] = [b'x'; 500];

/// An append of these events alone, to a session that nobody has owned.
pub fn append(session: SessionId, first: Seq, events: Vec<(Landmark, bytes::Bytes)>) -> Append {
    let (target, epoch) = (Target { session, root: session }, Epoch(0));
    let (calls, needs_work, summary, checkpoint, files, terms, spent, deeds) = Default::default();
    Append { target, epoch, first, events, calls, needs_work, summary, checkpoint, files, terms, spent, deeds }
}

async fn through_writer(writer: Writer, session: SessionId, each: usize) -> i64 {
    let (began, mut next) = (Instant::now(), 0);
    while began.elapsed() < SPAN {
        let events = vec![(Landmark::Other, EVENT[..].into()); each];
        assert!(writer.append(append(session, Seq(next), events)).await.is_ok());
        next += each as i64;
    }
    next
}

/// The least that a fenced append needs, without the list row, calls, search terms or usage.
async fn row_by_row(mut connection: PgConnection, session: SessionId) -> i64 {
    let (began, mut next) = (Instant::now(), 0);
    while began.elapsed() < SPAN {
        let query = sqlx::query(
            "WITH fenced AS (UPDATE sessions SET next_seq = $2 + 1 WHERE id = $1 AND epoch = 0 AND next_seq = $2 RETURNING id)
             INSERT INTO events SELECT id, $2, 0, $3 FROM fenced",
        );
        next +=
            query.bind(session.0).bind(next).bind(&EVENT[..]).execute(&mut connection).await.unwrap().rows_affected()
                as i64;
    }
    next
}

async fn rate(what: &str, clients: impl IntoIterator<Item = impl Future<Output = i64> + Send + 'static>) -> f64 {
    let began = Instant::now();
    let events: i64 = try_join_all(clients.into_iter().map(tokio::spawn)).await.unwrap().iter().sum();
    let rate = events as f64 / began.elapsed().as_secs_f64();
    report(what, format!("{rate:.0} events/s"));
    rate
}

pub async fn run() {
    let cluster = crate::plan().nodes(0, 0).start().await;
    let (store, url) = (&cluster.store, cluster.postgres.0.url());
    let (member, writer) = (store.enrol("acme", "ann@acme.example", None).await.unwrap(), Writer::spawn(store));
    let fresh = async |_| {
        let key = CallKey::new(member.user, "append", &uuid::Uuid::new_v4().to_string());
        store.create_session(member, key, None).await.unwrap()
    };
    let mut singles = Vec::new();
    for session in join_all((0..64).map(fresh)).await {
        singles.push(row_by_row(PgConnection::connect(&url).await.unwrap(), session));
    }
    let plain = rate("one row a commit, from 64 connections", singles).await;
    for each in [1, 4] {
        let sessions = join_all((0..500).map(fresh)).await;
        let clients = sessions.into_iter().map(|session| through_writer(writer.clone(), session, each));
        let ours = rate(&format!("the writer, from 500 sessions, {each} to an append"), clients).await;
        report("to one row a commit", format!("{:.2}×", ours / plain));
    }
    cluster.abandon().await;
}
