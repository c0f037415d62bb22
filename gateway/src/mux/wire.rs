//! The bytes of one WebSocket. tungstenite reads and does the control frames. Data frames are put together here, so
//! that all that is pending leaves in one write and an idle socket keeps no buffer.

use std::{
    io::{self, Read, Write},
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Buf, BufMut, Bytes, buf::Chain};
use remuda_proto::limits::{self, KIB};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tungstenite::{
    Message,
    protocol::{
        CloseFrame, Role, WebSocketConfig, WebSocketContext,
        frame::{
            FrameHeader,
            coding::{Control, Data, OpCode},
        },
    },
};

use super::outbox::Outbox;

/// A ping follows every so many bytes, inside a long message too. A slow reader then keeps answering while it works
/// through a backlog that a timed ping would be stuck behind.
const BYTES_PER_PING: usize = 16 * KIB;
const WRITE_BYTES: usize = 128 * KIB;

type Payload = Chain<Chain<Bytes, Bytes>, &'static [u8]>;

pub struct Wire<Io> {
    io: Io,
    protocol: WebSocketContext,
    /// Whole frames that the kernel has not taken yet.
    unsent: Vec<u8>,
    /// The rest of a message whose first fragment is out.
    fragmented: Option<Payload>,
    since_ping: usize,
}

/// The blocking-style stream that tungstenite wants.
struct Port<'a, 'b, Io> {
    io: &'a mut Io,
    context: &'a mut Context<'b>,
    unsent: &'a mut Vec<u8>,
}

impl<Io: AsyncRead + Unpin> Read for Port<'_, '_, Io> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(buffer);
        match Pin::new(&mut self.io).poll_read(self.context, &mut buffer) {
            Poll::Ready(result) => result.map(|()| buffer.filled().len()),
            Poll::Pending => Err(io::ErrorKind::WouldBlock.into()),
        }
    }
}

impl<Io> Write for Port<'_, '_, Io> {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        if self.unsent.len() > 2 * WRITE_BYTES {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        Write::write(self.unsent, frames)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<Io: AsyncRead + AsyncWrite + Unpin> Wire<Io> {
    pub fn new(io: Io) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(512)
            .write_buffer_size(0)
            .max_write_buffer_size(KIB)
            .max_frame_size(Some(limits::FRAME_BYTES))
            .max_message_size(Some(limits::FRAME_BYTES));
        let protocol = WebSocketContext::new(Role::Server, Some(config));
        Self { io, protocol, unsent: Vec::new(), fragmented: None, since_ping: 0 }
    }

    /// Writes what it can of `outbox`, and resolves with the next message from the client.
    pub fn poll(&mut self, context: &mut Context, outbox: &Outbox) -> Poll<tungstenite::Result<Message>> {
        let read = self.protocol.read(&mut Port { io: &mut self.io, context, unsent: &mut self.unsent });
        match read {
            Err(tungstenite::Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => {
                Poll::Ready(Err(ready!(self.poll_write(context, outbox)).into()))
            }
            read => Poll::Ready(read),
        }
    }

    /// Resolves only if the socket fails.
    fn poll_write(&mut self, context: &mut Context, outbox: &Outbox) -> Poll<io::Error> {
        loop {
            while self.unsent.len() < WRITE_BYTES && self.next_frame(context, outbox) {}
            if self.unsent.is_empty() {
                self.unsent = Vec::new();
                return ready!(Pin::new(&mut self.io).poll_flush(context)).err().map_or(Poll::Pending, Poll::Ready);
            }
            match ready!(Pin::new(&mut self.io).poll_write(context, &self.unsent)) {
                Ok(0) => return Poll::Ready(io::ErrorKind::WriteZero.into()),
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) => return Poll::Ready(error),
            }
        }
    }

    fn next_frame(&mut self, context: &Context, outbox: &Outbox) -> bool {
        let (data, mut payload) = match self.fragmented.take() {
            Some(rest) => (Data::Continue, rest),
            None => match outbox.pop(context.waker()) {
                Some(entry) => (Data::Text, entry.head.chain(entry.value).chain(&b"}"[..])),
                None => return false,
            },
        };
        let length = payload.remaining().min(BYTES_PER_PING);
        self.unsent.reserve(length.max(KIB / 2) + 16);
        self.header(OpCode::Data(data), length, length == payload.remaining());
        self.unsent.put(Buf::take(&mut payload, length));
        self.fragmented = payload.has_remaining().then_some(payload);
        self.since_ping += length;
        if self.since_ping >= BYTES_PER_PING {
            self.ping();
        }
        true
    }

    pub fn ping(&mut self) {
        self.since_ping = 0;
        if self.unsent.len() < 2 * WRITE_BYTES {
            self.header(OpCode::Control(Control::Ping), 0, true);
        }
    }

    fn header(&mut self, opcode: OpCode, length: usize, is_final: bool) {
        // Writing to a vector cannot fail.
        let _ = FrameHeader { is_final, opcode, ..FrameHeader::default() }.format(length as u64, &mut self.unsent);
    }

    /// Sends the streams' last frames and says why, then reads until the client hangs up: closing with unread data would reset the connection and lose
    /// the reason.
    pub async fn close(mut self, outbox: &Outbox, frame: Option<CloseFrame>) -> io::Result<()> {
        let idle = std::task::Waker::noop();
        while self.unsent.len() < WRITE_BYTES && self.next_frame(&Context::from_waker(idle), outbox) {}
        let (io, unsent) = (&mut self.io, &mut self.unsent);
        let _ = self.protocol.close(&mut Port { io, context: &mut Context::from_waker(idle), unsent }, frame);
        self.io.write_all(&self.unsent).await?;
        self.io.shutdown().await?;
        tokio::io::copy(&mut self.io, &mut tokio::io::sink()).await.map(drop)
    }
}
