use std::time::Duration;

use remuda_harness::{Flow, SECRET, eventually};
use remuda_proto::{
    CallKey, Epoch, NodeId, Seq, SessionId, Target,
    events::{Landmark, ModelRef},
    grpc,
    message::Usage,
};
use remuda_store::{
    Store,
    usage::Spent,
    writer::{Append, Writer},
};

use super::*;

fn empty_append(session: SessionId, epoch: Epoch, first: i64) -> Append {
    Append {
        target: Target { session, root: session },
        epoch,
        first: Seq(first),
        events: vec![],
        calls: vec![],
        spent: vec![],
        deeds: vec![],
        needs_work: false,
        summary: None,
        checkpoint: None,
        files: None,
        terms: vec![],
    }
}

#[tokio::test]
async fn usage_with_no_event_counts_once_whether_its_commit_or_the_answer_is_lost() {
    let cluster = plan().nodes(0, 0).start().await;
    let (store, node) = (&cluster.store, NodeId::fresh());
    let member = store.enrol("acme", "ann@acme.example", None).await.unwrap();
    let session = store.create_session(member, CallKey::fresh(), None).await.unwrap();
    store.pulse().register(node, "127.0.0.1:1").await.unwrap();
    let epoch = store.claim(session, node).await.unwrap().unwrap();
    let (link, flag) = cluster.database_link().await;
    let writer = Writer::spawn(&Store::connect(flag.split_once('=').unwrap().1).await.unwrap());
    let spend = async || {
        let model = ModelRef { provider: "default".into(), model: "scripted".into() };
        let spent = vec![Spent { by: member, model, usage: Usage::default() }];
        writer.append(Append { spent, ..empty_append(session, epoch, 0) }).await.unwrap();
    };
    let count =
        async || -> i64 { sqlx::query_scalar("SELECT calls::int8 FROM usage").fetch_one(&cluster.sql).await.unwrap() };

    spend().await;
    link.set(Flow::Open, Flow::Held);
    tokio::join!(spend(), async {
        eventually("the commit", async || (count().await == 2).then_some(())).await;
        link.reset();
        link.heal();
    });
    assert_eq!(count().await, 2);
    link.reset();
    spend().await;
    assert_eq!(count().await, 3);
    cluster.finish().await;
}

#[tokio::test]
async fn a_stale_epochs_append_is_refused_and_fails_no_other() {
    let cluster = plan().nodes(0, 0).start().await;
    let (store, [old, new]) = (&cluster.store, [NodeId::fresh(), NodeId::fresh()]);
    let member = store.enrol("acme", "ann@acme.example", None).await.unwrap();
    let create =
        async |name| store.create_session(member, CallKey::new(member.user, "test", name), None).await.unwrap();
    let (taken, other) = (create("taken").await, create("other").await);
    for node in [old, new] {
        store.pulse().register(node, "127.0.0.1:1").await.unwrap();
    }
    let writer = Writer::spawn(store);
    let append = async |session: SessionId, epoch, seq| {
        let event = json!({"type": "x-test", "seq": seq, "time": 0, "data": {}, "ignorable": true});
        let events = vec![(Landmark::Other, event.to_string().into())];
        writer.append(Append { events, ..empty_append(session, epoch, seq) }).await.is_ok()
    };

    let stale = store.claim(taken, old).await.unwrap().unwrap();
    assert!(append(taken, stale, 0).await);
    assert_eq!(store.claim(taken, new).await.unwrap(), None, "a live node's session was claimed");
    assert!(store.bury(old, Duration::ZERO).await.unwrap());
    let (fresh, others) =
        (store.claim(taken, new).await.unwrap().unwrap(), store.claim(other, new).await.unwrap().unwrap());
    assert_eq!(tokio::join!(append(taken, stale, 1), append(other, others, 0)), (false, true));
    assert_eq!(
        tokio::join!(append(taken, fresh, 1), append(taken, fresh, 1), append(taken, fresh, 3)),
        (true, false, false)
    );
    assert_eq!(cluster.log(&taken.to_string()).await.len(), 2);
    cluster.finish().await;
}

#[tokio::test]
async fn a_host_refuses_callers_without_the_secret() {
    let (mut cluster, session) = started(plan()).await;
    let host = &mut cluster.hosts[0];
    let (node, address) = (host.logged("joined", "node").await, host.logged("joined", "address").await);
    let dial = |secret: &str, node| grpc::dial(&grpc::NodeKey::new(&secret.parse().unwrap()), node, &address).unwrap();
    let node = NodeId(node.parse().unwrap());
    assert!(dial(SECRET, node).identify(grpc::IdentifyRequest {}).await.is_ok());
    let other_node = dial(SECRET, NodeId::fresh()).identify(grpc::IdentifyRequest {}).await;
    assert_eq!(other_node.unwrap_err().code(), tonic::Code::NotFound);

    let id = SessionId(session.id.parse().unwrap());
    let page = grpc::CallRequest {
        target: Some(Target { session: id, root: id }.into()),
        method: "session/page".into(),
        json: json!({"address": session.address()}).to_string().into(),
        ..Default::default()
    };
    let mut stranger = dial("another secret, which is long enough too", node);
    let channel = tonic::transport::Endpoint::from_shared(format!("http://{address}")).unwrap().connect_lazy();
    for refusal in [
        stranger.call(page.clone()).await.err(),
        stranger.feed(futures_util::stream::empty()).await.err(),
        grpc::host_client::HostClient::new(channel).call(page).await.err(),
    ] {
        assert_eq!(refusal.unwrap().code(), tonic::Code::Unauthenticated);
    }
    cluster.finish().await;
}
