//! Short ways to write logs in tests.

use proptest::{prelude::*, test_runner::RngSeed};
use remuda_proto::{Seq, events::*, message::*};

use crate::State;

#[derive(Default)]
pub struct Log {
    pub state: State,
}

impl Log {
    pub fn push(&mut self, body: Body) {
        let seq = self.state.cursor().next();
        self.state.apply(&Event::new(seq, 1000 + seq.0, body));
    }

    pub fn replace(&mut self, start: i64, end: i64, body: Body) {
        let op = SurfaceOp::Replace(Replacement::Replace { start_seq: Seq(start), end_seq: Seq(end) });
        self.state.apply(&Event { surface_op: Some(op), ..Event::new(self.state.cursor().next(), 0, body) });
    }
}

fn message(role: Role, kind: &str, text: &str) -> Message {
    Message::new(role, vec![Block::text(text)], Source::of(kind))
}

pub fn said(text: &str) -> Body {
    Body::UserMessage(message(Role::User, Source::USER, text))
}

pub fn replied(text: &str) -> Body {
    Body::AssistantMessage(AssistantMessage {
        turn: 1,
        step: 1,
        message: message(Role::Assistant, "model", text),
        usage: Some(Usage { output_tokens: text.len() as u64, ..Usage::default() }),
        stream: vec![],
        interrupted: None,
        attempt_id: None,
    })
}

pub fn queued(target: InboxList, start: usize, removed: usize, text: &str) -> Body {
    let inserted = vec![message(Role::User, Source::USER, text)];
    Body::InboxSpliced(Splice { target, start, removed_count: Some(removed), inserted, outcome: None, by: None })
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Events in any order, lawful or not: a fold must take whatever an imported log holds.
pub fn any_body() -> impl Strategy<Value = Body> {
    let list = prop_oneof![Just(InboxList::NextTurn), Just(InboxList::NextStep)];
    prop_oneof![
        ".{0,8}".prop_map(|text| said(&text)),
        ".{0,8}".prop_map(|text| replied(&text)),
        (list, 0..4usize, 0..3usize, ".{0,8}").prop_map(|(list, at, removed, text)| queued(list, at, removed, &text)),
        ".{0,2}".prop_map(|title| Body::Title(Title { title, message_seqs: vec![], source: TitleSource::Fallback })),
        (1..4u32).prop_map(|turn| Body::TurnStart(TurnRef { turn })),
        (1..4u32).prop_map(|step| Body::StepStart(StepRef { turn: 1, step })),
        Just(Body::StepEnd(StepRef { turn: 1, step: 1 })),
        Just(Body::TurnEnd(TurnEnd { turn: 1, reason: EndReason::Completed })),
        Just(Body::QueuePaused(Actor { by: None })),
        Just(Body::QueueResumed(Actor { by: None })),
    ]
}
