//! Search over 100,000 messages of one person.

use std::time::Instant;

use futures_util::{StreamExt, stream};
use remuda_proto::{
    CallKey, Seq,
    events::{Body, Event, Landmark, Title, TitleSource},
    json,
};
use remuda_store::{
    search,
    writer::{Append, Summary, Writer},
};
use serde_json::json;

use crate::measure::{Samples, report};

const SESSIONS: u64 = 1000;
const MESSAGES: i64 = 100;

/// Eighty words or, one time in four, two hundred Chinese characters, each as uneven in frequency as real ones.
fn message(random: &mut fastrand::Rng) -> String {
    match random.u32(..4) {
        0 => (0..200).filter_map(|_| char::from_u32(0x4E00 + 3000f64.powf(random.f64()) as u32)).collect(),
        _ => crate::logs::prose(random, 80),
    }
}

pub async fn run() {
    let mut cluster = crate::plan().start().await;
    let (ann, member) = (cluster.ann().await, cluster.store.enrol("acme", "ann@acme.example", None).await.unwrap());
    let (store, writer) = (&cluster.store, Writer::spawn(&cluster.store));
    // Through the writer and not the model, which would take ten minutes. Titles are indexed as messages are.
    let fill = async |seed: u64| {
        let session =
            store.create_session(member, CallKey::new(member.user, "fill", &seed.to_string()), None).await.unwrap();
        let (mut random, mut events, mut terms) = (fastrand::Rng::with_seed(seed), Vec::new(), Vec::new());
        for seq in (0..MESSAGES).map(Seq) {
            let title = message(&mut random);
            terms.extend(search::index(&title).into_iter().map(|row| (seq, row)));
            let event = Event::new(
                seq,
                0,
                Body::Title(Title { title, message_seqs: vec![], source: TitleSource::User { author: None } }),
            );
            events.push((Landmark::Other, json::encode(&event)));
        }
        let summary = Some(Summary { title: None, last_prompt_at: None, running: false, waiting: false });
        let append = Append { summary, terms, ..crate::appends::append(session, Seq::FIRST, events) };
        assert!(writer.append(append).await.is_ok());
    };
    stream::iter(0..SESSIONS).for_each_concurrent(8, fill).await;
    sqlx::query("ANALYZE").execute(&cluster.sql).await.unwrap();

    for (kind, query) in [
        ("a rare word", "w40000x"),
        ("a word in most messages", "w1x"),
        ("three words", "w2x w30x w500x"),
        ("an unfinished word", "w12"),
        ("three Chinese characters", "丁丂七"),
        ("one Chinese character", "丁"),
    ] {
        let mut times = Samples::default();
        for _ in 0..30 {
            let began = Instant::now();
            assert!(ann.call("session/search", json!({"query": query})).await["items"][0].is_object(), "{query}");
            times.0.push(began.elapsed());
        }
        report(kind, times);
    }
    cluster.finish().await;
}
