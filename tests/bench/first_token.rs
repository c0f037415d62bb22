//! What Remuda adds to the wait for a reply, on one quiet session.

use std::time::Duration;

use remuda_harness::{Cluster, Plan, User};
use remuda_scripted_model::{Keep, micros};
use serde_json::json;

use crate::{
    measure::{Samples, report},
    tab::Tab,
};

const SESSIONS: usize = 10;
const TURNS: usize = 20;

pub fn plan() -> Plan {
    Plan { keep: Keep::Prompts, ..crate::plan() }
}

/// The way to the model, the way back, and their sums.
pub async fn measure(cluster: &Cluster, user: &User) -> [Samples; 3] {
    let (mut sent, mut to_tab, earlier) = (Vec::new(), Samples::default(), cluster.model.received().len());
    let mut quiet = tokio::time::interval(Duration::from_millis(100));
    for _ in 0..SESSIONS {
        let session = user.create(json!({})).await;
        let mut tab = Tab::open(&session).await;
        for _ in 0..TURNS {
            quiet.tick().await;
            sent.push(micros());
            let prompt = session.play(json!([[{"words": 2, "perSecond": 50, "stamp": true}]]));
            to_tab.0.push(tokio::join!(prompt, tab.reply()).1[0]);
        }
    }
    let requests =
        cluster.model.received().into_iter().skip(earlier).filter(|request| request.prompt.contains("stamp"));
    let to_model =
        Samples(requests.zip(sent).map(|(request, sent)| Duration::from_micros(request.at - sent)).collect());
    let both = Samples(to_model.0.iter().zip(&to_tab.0).map(|(there, back)| *there + *back).collect());
    [to_model, to_tab, both]
}

pub async fn run() {
    let mut cluster = plan().start().await;
    let ann = cluster.ann().await;
    let [to_model, to_tab, both] = measure(&cluster, &ann).await;
    report("from the prompt to the model's request", to_model);
    report("from the model's first token to the tab", to_tab);
    report("prompt-to-first-token overhead", both);
    cluster.finish().await;
}
