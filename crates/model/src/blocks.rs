//! Numbers a reply's blocks, whichever API they come from.

use std::collections::HashSet;

use remuda_proto::{limits, stream::Delta};

use crate::{Fault, text::Text};

const MAX_BLOCKS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Reasoning,
    Arguments,
}

pub struct Blocks<'a> {
    sink: &'a mut (dyn FnMut(Delta) + Send),
    count: usize,
    /// The block that the last delta went to.
    current: Option<(Kind, usize)>,
    half_pair: Option<u16>,
    call_ids: HashSet<String>,
    bytes: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(sink: &'a mut (dyn FnMut(Delta) + Send)) -> Self {
        Self { sink, count: 0, current: None, half_pair: None, call_ids: HashSet::new(), bytes: 0 }
    }

    /// Continues the last block if it is of this kind, and else begins one.
    pub fn prose(&mut self, kind: Kind, text: &Text) -> Result<(), Fault> {
        match self.current {
            _ if text.is_empty() => Ok(()),
            Some((current, index)) if current == kind => self.write(kind, index, text),
            _ => {
                let index = self.begin()?;
                self.write(kind, index, text)
            }
        }
    }

    /// Begins a reasoning block even if it stays empty, since its signature must go back with it.
    pub fn begin_reasoning(&mut self) -> Result<usize, Fault> {
        let index = self.begin()?;
        self.write(Kind::Reasoning, index, &Text::default())?;
        Ok(index)
    }

    /// An id that is missing, or used already in this reply, is replaced: a result must name exactly one call.
    pub fn begin_call(&mut self, id: &str, name: &str) -> Result<usize, Fault> {
        let index = self.begin()?;
        self.bytes += id.len() + name.len();
        let mut id = id.to_owned();
        while id.is_empty() || !self.call_ids.insert(id.clone()) {
            id = format!("call_{}", uuid::Uuid::new_v4().simple());
        }
        self.current = Some((Kind::Arguments, index));
        (self.sink)(Delta::ToolCall { index, id: &id, name });
        Ok(index)
    }

    pub fn write(&mut self, kind: Kind, index: usize, text: &Text) -> Result<(), Fault> {
        if self.current != Some((kind, index)) {
            self.settle_half_pair();
            self.current = Some((kind, index));
        }
        let text = text.mend(&mut self.half_pair);
        self.bytes += text.len();
        if self.bytes > limits::REPLY_BYTES {
            return Err(Fault::too_long());
        }
        self.emit(&text);
        Ok(())
    }

    /// Returns whether the reply called a tool.
    pub fn finish(mut self) -> bool {
        self.settle_half_pair();
        !self.call_ids.is_empty()
    }

    fn begin(&mut self) -> Result<usize, Fault> {
        self.settle_half_pair();
        self.count += 1;
        if self.count > MAX_BLOCKS { Err(Fault::too_long()) } else { Ok(self.count - 1) }
    }

    fn settle_half_pair(&mut self) {
        if self.half_pair.take().is_some() {
            self.emit("\u{fffd}");
        }
    }

    fn emit(&mut self, text: &str) {
        let Some((kind, index)) = self.current else { return };
        (self.sink)(match kind {
            Kind::Text => Delta::Text { index, text },
            Kind::Reasoning => Delta::Reasoning { index, text },
            Kind::Arguments => Delta::Arguments { index, text },
        });
    }
}
