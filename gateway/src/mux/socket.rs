//! One socket's life: opening and cancelling streams, pings, and the end.

use std::{future::poll_fn, pin::pin, sync::Arc, task::Poll, time::Duration};

use remuda_proto::{Error, ErrorCode, envelope::ClientFrame, json, limits};
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::{Instant, sleep_until},
};
use tungstenite::{
    Message,
    protocol::{CloseFrame, frame::coding::CloseCode},
};

use super::{
    Sink,
    outbox::Outbox,
    warden::{Dismissal, Ward},
    wire::Wire,
};
use crate::{admission::Principal, calls};

const PING: Duration = Duration::from_secs(2);
/// Pings in a row after which nothing at all came. Counting them, not seconds, spares clients if this process stalls.
const MISSED_PONGS: u32 = 5;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// The most that a close frame can say.
const REASON_BYTES: usize = 123;

struct Socket {
    principal: Principal,
    outbox: Arc<Outbox>,
    ward: Arc<Ward>,
}

fn closing(code: CloseCode, reason: &str) -> Option<CloseFrame> {
    Some(CloseFrame { code, reason: reason[..reason.floor_char_boundary(REASON_BYTES)].into() })
}

/// Two seconds on, give or take the step to a tenth of a second, so that many sockets share one wake-up.
fn next_ping() -> Instant {
    Instant::now() + PING - Duration::from_millis(remuda_proto::now().unsigned_abs() % 100)
}

pub async fn run(principal: Principal, io: impl AsyncRead + AsyncWrite + Unpin) {
    let task = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
    let ward = principal.gateway.warden.enter(principal.identity.clone(), task);
    let socket = Socket { principal, outbox: Arc::default(), ward };
    let mut wire = Wire::new(io);
    let frame = socket.serve(&mut wire).await;
    socket.principal.gateway.warden.leave(&socket.ward);
    socket.ward.streams.lock().iter().for_each(Sink::cancel);
    let _ = Box::pin(tokio::time::timeout(CLOSE_TIMEOUT, wire.close(&socket.outbox, frame))).await;
}

impl Socket {
    async fn serve(&self, wire: &mut Wire<impl AsyncRead + AsyncWrite + Unpin>) -> Option<CloseFrame> {
        let (mut ping, mut missed) = (pin!(sleep_until(next_ping())), 0);
        loop {
            let read = tokio::select! {
                biased;
                why = poll_fn(|_| self.ward.dismissal.get().map_or(Poll::Pending, Poll::Ready)) => return self.leave(*why),
                () = &mut ping => {
                    if missed == MISSED_PONGS {
                        return closing(CloseCode::Away, "the pings were not answered");
                    }
                    missed += 1;
                    wire.ping();
                    ping.as_mut().reset(next_ping());
                    continue;
                }
                read = poll_fn(|context| wire.poll(context, &self.outbox)) => read,
            };
            missed = 0;
            match read {
                Ok(Message::Text(text)) => {
                    if let Err(error) = self.receive(text.as_bytes()) {
                        return closing(CloseCode::Policy, &error.message);
                    }
                }
                Ok(Message::Binary(_)) => return closing(CloseCode::Policy, "frames must be text"),
                Ok(Message::Close(_)) => return None,
                Ok(_) => {}
                Err(tungstenite::Error::Capacity(_)) => {
                    return closing(
                        CloseCode::Size,
                        &format!("a frame may have at most {} bytes", limits::FRAME_BYTES),
                    );
                }
                Err(tungstenite::Error::Utf8(_)) => return closing(CloseCode::Invalid, "the frame is not UTF-8"),
                Err(error) => return closing(CloseCode::Protocol, &error.to_string()),
            }
        }
    }

    fn leave(&self, why: Dismissal) -> Option<CloseFrame> {
        match why {
            Dismissal::Stopping => closing(CloseCode::Restart, "this gateway is stopping; connect again"),
            Dismissal::Revoked => {
                let error = self.principal.gateway.unauthenticated("the credential is no longer good");
                self.ward.streams.lock().iter().for_each(|sink| sink.fail(&error));
                closing(CloseCode::Policy, &error.message)
            }
        }
    }

    /// An error here ends the socket. What is wrong with one stream alone ends only that.
    fn receive(&self, text: &[u8]) -> Result<(), Error> {
        match json::decode("frame", text)? {
            ClientFrame::Open { stream_id, endpoint, payload } => {
                calls::check_id("streamId", &stream_id)?;
                if self.stream(&stream_id).is_some() {
                    return Err(Error::invalid("streamId: a stream with this id is open"));
                }
                if self.outbox.is_jammed() {
                    return Err(Error::overflow());
                }
                let sink = Sink::new(self.outbox.clone(), stream_id);
                if let Err(error) = self.open(&sink, &endpoint, &payload) {
                    sink.fail(&error);
                }
            }
            ClientFrame::Cancel { stream_id } => self.stream(&stream_id).iter().for_each(Sink::cancel),
            ClientFrame::Item { .. } | ClientFrame::End { .. } => {}
        }
        Ok(())
    }

    fn stream(&self, id: &str) -> Option<Sink> {
        self.ward.streams.lock().iter().find(|sink| sink.id() == id && sink.is_open()).cloned()
    }

    fn open(&self, sink: &Sink, endpoint: &str, payload: &Value) -> Result<(), Error> {
        self.principal.gateway.limits.open(self.principal.identity.member)?;
        let mut streams = self.ward.streams.lock();
        streams.retain(Sink::is_in_use);
        if streams.len() >= limits::SOCKET_STREAMS {
            let message = format!("a socket may have at most {} streams", limits::SOCKET_STREAMS);
            return Err(Error::new(ErrorCode::RateLimited, message));
        }
        let (_, opener) = self.principal.gateway.streams.get(endpoint)?;
        let args = payload.get("args").ok_or_else(|| Error::invalid("payload: missing field `args`"))?;
        let (opening, sink) = (opener(self.principal.clone(), sink.clone(), &json::encode(args))?, sink.clone());
        streams.push(sink.clone());
        tokio::spawn(
            async move { calls::within(calls::DEADLINE, opening).await.inspect_err(|error| sink.fail(error)) },
        );
        Ok(())
    }
}
