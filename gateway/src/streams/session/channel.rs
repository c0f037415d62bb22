//! The task that keeps one session subscribed at its owner, whoever that is, and admits joiners at marks.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use remuda_bus::Topic;
use remuda_proto::{
    Error, Seq, Target,
    grpc::{self, feed_request::Ask, item::Kind},
};
use remuda_store::ownership::Located;
use tokio::{
    sync::{Notify, mpsc},
    time::{Instant, sleep_until},
};

use super::{Input, Joiner, Wants, follow::Followers, presence::Presence, state::States};
use crate::{Gateway, access::Access, calls::DEADLINE, hosts::Upstream};

/// How long Redis gets to bring a state that the host has named, and how long changes of presence are gathered.
const PATIENCE: Duration = Duration::from_millis(200);

enum Source {
    /// Resolves with where the session is now, or `None` if it is gone.
    Seeking(BoxFuture<'static, Option<Located>>),
    Subscribed(Upstream),
}

enum Heard {
    Located(Option<Located>),
    Items(Option<Vec<grpc::Item>>),
}

impl Source {
    async fn next(&mut self) -> Heard {
        match self {
            Self::Seeking(seeking) => Heard::Located(seeking.await),
            Self::Subscribed(upstream) => Heard::Items(upstream.next().await),
        }
    }
}

struct Channel {
    gateway: Arc<Gateway>,
    target: Target,
    source: Source,
    /// Tries since the last mark.
    tries: u32,
    /// Set while a mark is on its way, to those that it will admit. Who comes later gets a later mark, so that a
    /// snapshot holds all that was acknowledged before it was asked for.
    marking: Option<Vec<Joiner>>,
    unmarked: Vec<Joiner>,
    followers: Followers,
    states: States,
    presence: Presence,
    /// Some tab has closed its stream.
    left: Arc<Notify>,
    chores_at: Option<Instant>,
}

pub fn spawn(access: &Access) -> mpsc::UnboundedSender<Input> {
    let (gateway, located) = (access.principal().gateway.clone(), access.located());
    let (sender, inputs) = mpsc::unbounded_channel();
    let published = sender.clone();
    let hear = move |state| drop(published.send(Input::Published(Box::new(state))));
    let subscription = gateway.subscriber.listen(Topic::State(located.target.session), hear);
    let mut channel = Box::new(Channel {
        source: Source::Seeking(Box::pin(std::future::ready(Some(located)))),
        target: located.target,
        tries: 0,
        marking: None,
        unmarked: Vec::new(),
        followers: Followers::default(),
        states: States::default(),
        presence: Presence::default(),
        left: Arc::default(),
        chores_at: None,
        gateway,
    });
    tokio::spawn(async move {
        channel.run(inputs).await;
        drop(subscription);
    });
    sender
}

impl Channel {
    async fn run(&mut self, mut inputs: mpsc::UnboundedReceiver<Input>) {
        loop {
            tokio::select! {
                biased;
                Some(input) = inputs.recv() => match input {
                    Input::Join(joiner) => self.join(*joiner),
                    Input::Published(state) => self.states.offer(*state),
                },
                () = self.followers.load_next() => {}
                () = self.left.notified() => {
                    self.prune();
                    if self.is_empty() {
                        if self.gateway.sessions.retire(self.target.session, &inputs) {
                            return;
                        }
                        // What has just come in may be no joiner, so look again after it.
                        self.left.notify_one();
                    }
                    self.schedule_chores();
                }
                () = async { sleep_until(self.chores_at.unwrap_or_else(Instant::now)).await }, if self.chores_at.is_some() => {
                    self.do_chores();
                }
                heard = self.source.next() => match heard {
                    Heard::Located(Some(located)) => self.subscribe(located),
                    Heard::Located(None) => self.end(&Error::not_found(&self.target.session.into())),
                    Heard::Items(items) => {
                        if !items.is_some_and(|items| self.take(items)) {
                            self.seek();
                        }
                    }
                },
            }
        }
    }

    fn join(&mut self, joiner: Joiner) {
        joiner.sink.on_close(&self.left);
        self.unmarked.push(joiner);
        self.ask_for_mark();
        self.schedule_chores();
    }

    fn ask_for_mark(&mut self) {
        if let (Source::Subscribed(upstream), None) = (&self.source, &self.marking) {
            upstream.ask(Ask::Mark(grpc::Nothing {}));
            self.marking = Some(std::mem::take(&mut self.unmarked));
        }
    }

    fn subscribe(&mut self, located: Located) {
        let Some(host) = self.gateway.hosts.serving(located) else { return self.seek() };
        let subscribe = grpc::Subscribe { target: Some(self.target.into()), resume: self.followers.resume_point() };
        self.source = Source::Subscribed(host.subscribe(subscribe));
        self.marking = Some(std::mem::take(&mut self.unmarked));
        self.presence.reset();
        self.schedule_chores();
    }

    fn seek(&mut self) {
        self.unmarked.extend(self.marking.take().into_iter().flatten());
        let (gateway, session, first) = (self.gateway.clone(), self.target.session, self.tries);
        self.tries += 1;
        self.source = Source::Seeking(Box::pin(async move {
            let mut tries = first;
            loop {
                gateway.hosts.pause(tries).await;
                if let Ok(Ok(located)) = tokio::time::timeout(DEADLINE, gateway.store.locate(session)).await {
                    return located;
                }
                tries += 1;
            }
        }));
    }

    /// Returns whether the subscription still holds.
    fn take(&mut self, items: Vec<grpc::Item>) -> bool {
        let holds = items.into_iter().filter_map(|item| item.kind).all(|kind| {
            match kind {
                Kind::Record(record) => return self.followers.relay.record(record),
                Kind::Start(start) => self.followers.relay.start(start),
                Kind::ChunkJson(chunk) => self.followers.relay.chunk(&chunk),
                Kind::Mark(mark) => self.admit(mark),
                Kind::Changed(changed) => {
                    self.states.expect(changed.states);
                    self.schedule_chores();
                }
                Kind::Viewers(elsewhere) => {
                    self.presence.elsewhere = elsewhere.viewers;
                    self.schedule_chores();
                }
                Kind::Behind(_) => self.followers.fail(&Error::overflow()),
                Kind::Lost(_) => return false,
            }
            true
        });
        self.followers.send();
        holds
    }

    fn admit(&mut self, mut mark: grpc::Mark) {
        self.tries = 0;
        std::mem::take(&mut mark.states).into_iter().for_each(|state| self.states.offer(state));
        let (mut readers, mut viewers) = (Vec::new(), Vec::new());
        for Joiner { access, sink, wants, .. } in self.marking.take().into_iter().flatten() {
            match wants {
                Wants::Log { extent, live } => readers.push((access, sink, extent, live)),
                Wants::State { present } => viewers.push((present.then(|| access.principal().identity.clone()), sink)),
            }
        }
        if !viewers.is_empty() {
            self.states.admit(self.target.session, Seq(mark.cursor), viewers, &self.presence);
            self.schedule_chores();
        }
        self.followers.admit(mark, readers);
        if !self.unmarked.is_empty() {
            self.ask_for_mark();
        }
    }

    fn schedule_chores(&mut self) {
        self.chores_at.get_or_insert_with(|| Instant::now() + PATIENCE);
    }

    fn do_chores(&mut self) {
        self.chores_at = None;
        if self.states.is_behind() {
            self.ask_for_mark();
            self.schedule_chores();
        }
        let here = self.states.share_presence(self.target.session, &self.presence);
        if let Source::Subscribed(upstream) = &self.source {
            self.presence.report(here, upstream);
        }
        // Tabs that have their snapshot wait for an owner as long as it takes. Joiners are told to try again.
        self.joiners()
            .filter(|joiner| joiner.since.elapsed() > DEADLINE)
            .for_each(|joiner| joiner.sink.fail(&Error::unavailable()));
        if self.joiners().next().is_some() {
            self.schedule_chores();
        }
    }

    fn joiners(&self) -> impl Iterator<Item = &Joiner> {
        self.marking.iter().flatten().chain(&self.unmarked)
    }

    fn prune(&mut self) {
        for joiners in self.marking.iter_mut().chain([&mut self.unmarked]) {
            joiners.retain(|joiner| joiner.sink.is_open());
        }
        self.followers.prune();
        self.states.prune();
    }

    fn is_empty(&self) -> bool {
        self.joiners().next().is_none() && self.followers.is_empty() && self.states.is_empty()
    }

    fn end(&mut self, error: &Error) {
        self.joiners().for_each(|joiner| joiner.sink.fail(error));
        self.followers.fail(error);
        self.states.fail(error);
        self.seek();
    }
}
