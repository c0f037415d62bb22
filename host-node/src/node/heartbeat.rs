//! Shows that this node lives, and gives up peers that do not.

use std::{collections::HashSet, error::Error, io, sync::Arc, time::Duration};

use remuda_proto::{NodeId, grpc};
use remuda_store::nodes::{self, HEARTBEAT, LEASE};
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, MissedTickBehavior},
};

use super::Node;

/// A longer gap in our own heartbeats means that the database or this process was away, and so perhaps not the peer.
const GAP: Duration = Duration::from_millis(1500);
const PROBE_TIMEOUT: Duration = Duration::from_millis(500);

/// Returns when peers have given this node up.
pub async fn run(node: &Arc<Node>, address: &str, ready: &watch::Sender<bool>) {
    let mut pulse = node.store.pulse();
    let mut beats = tokio::time::interval(HEARTBEAT);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut registered, mut healthy, mut announced) = (false, true, false);
    let (mut last_beat, mut steady_since) = (Instant::now(), Instant::now());
    let (mut trials, mut on_trial) = (JoinSet::new(), HashSet::new());
    loop {
        tokio::select! {
            _ = beats.tick() => {}
            // Say so at once, or sessions that were just handed over would be sent back here.
            () = node.draining.cancelled(), if !announced => announced = true,
        }
        let draining = node.draining.is_cancelled();
        let beat = async {
            if !registered {
                pulse.register(node.id, address).await?;
                registered = true;
                tracing::info!(node = %node.id, address, "joined the cluster");
            }
            pulse.beat(node.id, node.sessions.running(), draining).await
        };
        let sent = Instant::now();
        let result = beat.await;
        metrics::gauge!("remuda_postgres_up").set(u8::from(result.is_ok()));
        metrics::gauge!("remuda_turns_waiting").set(node.turns.waiting() as f64);
        ready.send_replace(result.is_ok() && !node.draining.is_cancelled());
        let all = match result {
            Ok(all) => all,
            // The lease allows for one slow answer.
            Err(remuda_store::Error::Timeout) if last_beat.elapsed() < LEASE => continue,
            Err(error) => {
                if std::mem::take(&mut healthy) {
                    tracing::warn!(%error, "heartbeats fail");
                }
                continue;
            }
        };
        match all.iter().find(|peer| peer.id == node.id) {
            None => return,
            Some(own) if own.drain_asked => node.draining.cancel(),
            Some(_) => {}
        }
        node.beat.send_replace(sent);
        if !healthy || last_beat.elapsed() > GAP {
            steady_since = Instant::now();
        }
        (healthy, last_beat) = (true, Instant::now());

        while let Some(judged) = trials.try_join_next() {
            on_trial.retain(|id| Some(id) != judged.as_ref().ok());
        }
        for peer in all.iter().filter(|peer| peer.id != node.id && peer.is_late()) {
            if on_trial.insert(peer.id) {
                trials.spawn(judge(node.clone(), peer.clone(), steady_since.elapsed() >= LEASE));
            }
        }
        // A peer that has left, or is leaving, has sessions to take over.
        if node.peers.lock().len() != all.len() || all.iter().any(|peer| peer.draining) {
            node.orphans.notify_one();
        }
        *node.peers.lock() = all;
    }
}

async fn judge(node: Arc<Node>, peer: nodes::Node, may_judge_silence: bool) -> NodeId {
    let (silence, evidence) = if may_judge_silence && peer.silence >= LEASE {
        (LEASE, "its lease ran out")
    } else if is_gone(&node, &peer).await {
        (peer.silence, "its process is gone")
    } else {
        return peer.id;
    };
    // A failure is tried again at the next heartbeat.
    if matches!(node.store.bury(peer.id, silence).await, Ok(true)) {
        tracing::info!(peer = %peer.id, evidence, "gave up a node");
        metrics::counter!("remuda_nodes_given_up_total").increment(1);
        node.orphans.notify_one();
    }
    peer.id
}

/// A refused connection, or another node at the address, is proof. Silence is not.
async fn is_gone(node: &Node, peer: &nodes::Node) -> bool {
    let Ok(mut client) = grpc::dial(&node.key, peer.id, &peer.address) else { return false };
    let Ok(Err(status)) = tokio::time::timeout(PROBE_TIMEOUT, client.identify(grpc::IdentifyRequest {})).await else {
        return false;
    };
    let refused = |cause: &(dyn Error + 'static)| {
        cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    };
    status.code() == tonic::Code::NotFound
        || std::iter::successors(status.source(), |&cause| cause.source()).any(refused)
}
