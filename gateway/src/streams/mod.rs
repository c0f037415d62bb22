//! The stream table.

mod index;
mod job;
mod session;

use futures_util::future::BoxFuture;
pub use index::Index;
use remuda_proto::{
    Error, SessionRef,
    calls::SessionRole,
    catalog::Stream,
    frames::{Follow, WatchIndex, WatchState},
};
pub use session::Sessions;

use self::session::{Joiner, Wants};
use crate::{access::Access, admission::Principal, dsh, mux::Sink, routes::Named};

/// Resolves once the stream has been handed to whatever feeds it.
type Opening = BoxFuture<'static, Result<(), Error>>;
type Opener = Box<dyn Fn(Principal, Sink, &[u8]) -> Result<Opening, Error> + Send + Sync>;
pub type Table = Named<Opener>;

pub fn table() -> Table {
    dsh::streams(Table::default())
        .stream(job::open)
        .stream(|principal, sink, args: Follow| async move {
            let access = principal.watch(&sink, args.address.session()).await?;
            let wants = Wants::Log { extent: args.extent, live: args.assistant_stream == Some(true) };
            principal.gateway.sessions.join(Joiner::new(access, sink, wants));
            Ok(())
        })
        .stream(|principal, sink, args: WatchState| async move { principal.watch_state(sink, &args.session_id, true).await })
        .stream(|principal, sink, _: WatchIndex| async move {
            principal.gateway.index.join(&principal, sink);
            Ok(())
        })
}

impl Principal {
    pub async fn watch_state(&self, sink: Sink, session: &SessionRef, present: bool) -> Result<(), Error> {
        let access = self.watch(&sink, session).await?;
        self.gateway.sessions.join(Joiner::new(access, sink, Wants::State { present }));
        Ok(())
    }

    /// The stream names its session before the check, so a revocation is seen either by the check or by the warden.
    pub async fn watch(&self, sink: &Sink, session: &SessionRef) -> Result<Access, Error> {
        session.parse().inspect(|session| sink.set_session(*session));
        self.reach(session, SessionRole::Viewer).await
    }
}

impl Table {
    fn stream<S: Stream, F>(self, open: fn(Principal, Sink, S) -> F) -> Self
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.with(
            S::NAME,
            Box::new(move |principal, sink, args| Ok(Box::pin(open(principal, sink, S::from_args(args)?)))),
        )
    }
}
