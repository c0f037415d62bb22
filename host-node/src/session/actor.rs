//! An actor's life: claim and load, serve, unload.

use std::sync::Arc;

use remuda_proto::Target;
use tokio::sync::mpsc::Receiver;

use super::{Handle, Session, Stop, allowance, handle::Command, model_call};
use crate::node::{Lease, Node};

/// How many waiting commands may share one commit.
const BURST: usize = 32;

pub fn spawn(node: Arc<Node>, target: Target) -> Handle {
    let (handle, mut commands) = Handle::new();
    let (feed, own) = (handle.feed.clone(), handle.clone());
    tokio::spawn(async move {
        let lease = Lease::of(&node, target.root);
        let life = async {
            let mut session = Box::pin(Session::load(node.clone(), target, lease.clone(), own)).await?;
            session.serve(&mut commands).await
        };
        match lease.guard(life).await {
            None | Some(Ok(()) | Err(Stop::NotOwner)) => {}
            Some(Err(Stop::Store(error))) if error.is_transient() => {}
            Some(Err(error)) => tracing::error!(session = %target.session, %error, "a session cannot run"),
        }
        node.sessions.remove(target.session);
        feed.close();
    });
    handle
}

impl Session {
    pub fn lease(&self) -> Arc<Lease> {
        self.lease.clone()
    }

    async fn serve(&mut self, commands: &mut Receiver<Command>) -> Result<(), Stop> {
        // A recovery counts even if the very next thing kills this node too.
        Box::pin(self.commit()).await?;
        loop {
            // Boxed, so that a session that only waits holds no room for the state of a commit.
            Box::pin(self.advance()).await?;
            let draining = self.node.draining.is_cancelled();
            if draining && self.lease.family.is_quiet() {
                if self.needs_work() {
                    self.lease.leave_unfinished(self.target.session);
                }
                return Box::pin(self.unload()).await;
            }
            let (node, lease) = (self.node.clone(), self.lease.clone());
            tokio::select! {
                Some(command) = commands.recv() => Box::pin(self.take(command, commands)).await?,
                outcome = model_call::finished(&mut self.model_call) => self.settle_model_call(outcome),
                () = allowance::granted(&self.place) => {}
                () = node.draining.cancelled(), if !draining => {}
                () = async { Box::pin(lease.family.quiet()).await }, if draining => {}
                () = tokio::time::sleep(node.timing.idle), if !self.needs_work() => {
                    self.context.forget();
                    lease.family.close_workspace();
                    if !self.feed.is_watched() && !self.has_waiting_parent() {
                        return Box::pin(self.unload()).await;
                    }
                }
            }
        }
    }

    async fn advance(&mut self) -> Result<(), Stop> {
        loop {
            self.drive();
            self.commit().await?;
            self.report_to_parent();
            let committed = self.state.cursor();
            self.start_model_call().await?;
            if self.state.cursor() == committed {
                return Ok(());
            }
        }
    }

    async fn take(&mut self, first: Command, commands: &mut Receiver<Command>) -> Result<(), Stop> {
        for command in [first].into_iter().chain(std::iter::from_fn(|| commands.try_recv().ok())).take(BURST) {
            match command {
                Command::Change(change) => {
                    self.stage_call(*change).await;
                    self.drive();
                }
                Command::Act(act) => {
                    act(self);
                    self.drive();
                }
                Command::Read(read) => {
                    self.commit().await?;
                    read(self);
                }
                Command::Watch(watch) => {
                    self.commit().await?;
                    self.watch(&watch.0, watch.1).await;
                }
            }
            if self.staged.is_heavy() {
                break;
            }
        }
        Ok(())
    }
}
