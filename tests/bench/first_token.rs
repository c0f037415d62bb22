//! What Remuda adds to the wait for a reply, on one quiet session.

use std::time::Duration;

use remuda_harness::Plan;
use remuda_scripted_model::micros;
use serde_json::json;

use crate::{
    measure::{Samples, report},
    tokens::Tab,
};

const SESSIONS: usize = 10;
const TURNS: usize = 20;

pub async fn run() {
    let mut cluster = Plan { keep: remuda_scripted_model::Keep::Prompts, ..crate::plan() }.start().await;
    let ann = cluster.ann().await;
    let (mut sent, mut to_tab) = (Vec::new(), Samples::default());
    let mut quiet = tokio::time::interval(Duration::from_millis(100));
    for _ in 0..SESSIONS {
        let session = ann.create(json!({})).await;
        let mut tab = Tab::open(&session).await;
        for _ in 0..TURNS {
            quiet.tick().await;
            sent.push(micros());
            let prompt = session.play(json!([[{"words": 2, "perSecond": 50, "stamp": true}]]));
            to_tab.0.push(tokio::join!(prompt, tab.reply()).1[0]);
        }
    }
    let requests = cluster.model.received().into_iter().filter(|request| request.prompt.starts_with("script:"));
    let to_model =
        Samples(requests.zip(sent).map(|(request, sent)| Duration::from_micros(request.at - sent)).collect());
    let both = Samples(to_model.0.iter().zip(&to_tab.0).map(|(there, back)| *there + *back).collect());
    report("from the prompt to the model's request", to_model);
    report("from the model's first token to the tab", to_tab);
    report("prompt-to-first-token overhead", both);
    cluster.finish().await;
}
