//! The fault runner: busy sessions on real processes, seeded faults, and a checker that trusts only what clients, the
//! model and the tools saw, and the final log. The seed fixes the faults and the prompts, not the machine's timing.

mod check;
mod inject;
mod workload;

use std::{collections::BTreeMap, time::Duration};

use remuda_scripted_model::Keep;
use serde_json::json;

use crate::{Plan, Site};

pub const SESSIONS: usize = 50;
/// How long all work may take to finish once nothing is broken any more.
const HEALING: Duration = Duration::from_secs(120);

pub struct Trial {
    pub seed: u64,
    pub faults: usize,
    /// The usual time between two faults, and between one session's prompts.
    pub fault_gap: Duration,
    pub prompt_gap: Duration,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub violations: Vec<String>,
    /// How often each kind of fault was injected, and what work was done meanwhile.
    pub counts: BTreeMap<&'static str, usize>,
}

pub async fn run(plan: Plan, trial: &Trial) -> Findings {
    // Tools report to it as they start, through the sandbox's proxy.
    let witness = Site::serve(axum::Router::new().fallback("")).await;
    let plan = Plan { keep: Keep::Prompts, ..plan.nodes(0, 0) }.set("REMUDA_ALLOW_HOSTS", witness.rule());
    let plan =
        plan.set("REMUDA_DRAIN_SPREAD", "500ms").set("REMUDA_DRAIN_GRACE", "10s").set("REMUDA_IDLE_UNLOAD", "2s");
    let mut cluster = plan.start().await;
    let mut injector = inject::Injector::start(&mut cluster, trial.seed).await;
    let ann = cluster.ann().await;

    let mut people = Vec::new();
    for index in 0..SESSIONS {
        let session = ann.create(json!({"permission": if index % 4 == 0 { "ask" } else { "workspace-write" }})).await;
        people.push(workload::Person::start(
            session,
            injector.gateways(),
            witness.rule(),
            trial.seed << 8 | index as u64,
            trial.prompt_gap,
        ));
    }
    let mut findings = Findings::default();
    for _ in 0..trial.faults {
        *findings.counts.entry(injector.inject(&mut cluster, trial.fault_gap).await).or_default() += 1;
    }
    findings.violations.extend(injector.heal(&mut cluster).await);

    let seen = futures_util::future::join_all(people.into_iter().map(|person| person.finish(&cluster, HEALING))).await;
    let outside = check::Outside::new(witness.requests(), cluster.model.received());
    for seen in seen {
        check::session(&cluster, seen, &outside, &mut findings).await;
    }
    let errors = cluster.hosts.iter().chain(&cluster.gateways).flat_map(crate::Process::output);
    findings.violations.extend(errors.filter(|line| line.contains(r#""level":"ERROR""#) || line.contains("panicked")));
    cluster.abandon().await;
    findings
}
