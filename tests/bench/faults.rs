//! The long run of the fault runner. `FAULTS` and `SEED` change it.

use std::time::Duration;

use remuda_harness::faults::{self, Trial};

use crate::measure::report;

pub async fn run() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (fault_gap, prompt_gap) = (Duration::from_millis(400), Duration::from_secs(2));
    let findings = faults::run(
        crate::plan(),
        &Trial { seed: number("SEED", 1), faults: number("FAULTS", 1000) as usize, fault_gap, prompt_gap },
    )
    .await;
    findings.counts.iter().for_each(|(what, count)| report(what, count));
    findings.violations.iter().take(20).for_each(|violation| println!("  {violation}"));
    report("violations", findings.violations.len());
    assert!(findings.violations.is_empty());
}
