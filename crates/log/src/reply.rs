//! Builds a model's reply from its deltas: the blocks of the message, and the chunks that tabs are sent.

use remuda_proto::{
    Millis,
    message::{Block, ToolUse, Usage},
    stream::{BlockType, Chunk, Delta, FinishReason},
};

use crate::packing::Packer;

#[derive(Default)]
pub struct Reply {
    blocks: Vec<Block>,
    /// The text or reasoning block that has not ended. Tool calls may interleave, so they all end with the reply.
    open_prose: Option<usize>,
    unsent: Vec<Chunk>,
    sent: Packer,
}

impl Reply {
    /// Returns whether the delta began a block, which is worth showing at once.
    pub fn push(&mut self, delta: Delta) -> bool {
        let (Delta::Text { index, .. }
        | Delta::Reasoning { index, .. }
        | Delta::ToolCall { index, .. }
        | Delta::Arguments { index, .. }) = delta;
        let begins = index == self.blocks.len();
        if begins {
            self.begin(&delta);
        }
        match (delta, self.blocks.get_mut(index), self.unsent.last_mut()) {
            (Delta::Text { text, .. }, Some(Block::Text { text: whole }), last) => {
                whole.push_str(text);
                match last {
                    Some(Chunk::TextDelta { index: at, text: merged }) if *at == index => merged.push_str(text),
                    _ => self.unsent.push(Chunk::TextDelta { index, text: text.to_owned() }),
                }
            }
            (Delta::Reasoning { text, .. }, Some(Block::Reasoning { text: whole }), last) => {
                whole.push_str(text);
                match last {
                    Some(Chunk::ReasoningDelta { index: at, text: merged }) if *at == index => merged.push_str(text),
                    _ => self.unsent.push(Chunk::ReasoningDelta { index, text: text.to_owned() }),
                }
            }
            (Delta::ToolCall { id, name, .. }, ..) => {
                let (id, name) = (id.to_owned(), Some(name.to_owned()));
                self.unsent.push(Chunk::ToolCallDelta { index, id, name, arguments_delta: String::new() });
            }
            (Delta::Arguments { text, .. }, Some(Block::ToolCall(call)), last) => {
                call.arguments.push_str(text);
                match last {
                    Some(Chunk::ToolCallDelta { index: at, arguments_delta, .. }) if *at == index => {
                        arguments_delta.push_str(text);
                    }
                    _ => {
                        let (id, arguments_delta) = (call.id.clone(), text.to_owned());
                        self.unsent.push(Chunk::ToolCallDelta { index, id, name: None, arguments_delta });
                    }
                }
            }
            _ => {}
        }
        begins
    }

    fn begin(&mut self, delta: &Delta) {
        let index = self.blocks.len();
        let (block_type, block) = match *delta {
            Delta::Text { .. } => (BlockType::Text, Block::text("")),
            Delta::Reasoning { .. } => (BlockType::Reasoning, Block::Reasoning { text: String::new() }),
            Delta::ToolCall { id, name, .. } => {
                let call = ToolUse { id: id.to_owned(), name: name.to_owned(), arguments: String::new() };
                (BlockType::ToolCall, Block::ToolCall(call))
            }
            Delta::Arguments { .. } => return,
        };
        if let Some(index) =
            std::mem::replace(&mut self.open_prose, (block_type != BlockType::ToolCall).then_some(index))
        {
            self.unsent.push(Chunk::BlockEnd { index, block: self.blocks[index].clone() });
        }
        self.blocks.push(block);
        self.unsent.push(Chunk::BlockStart { index, block_type });
    }

    pub fn finish(&mut self, usage: Option<Usage>, reason: FinishReason) {
        if !matches!(reason, FinishReason::Error { .. }) {
            for (index, block) in self.blocks.iter().enumerate() {
                if matches!(block, Block::ToolCall(_)) || self.open_prose == Some(index) {
                    self.unsent.push(Chunk::BlockEnd { index, block: block.clone() });
                }
            }
        }
        self.unsent.extend(usage.map(|usage| Chunk::Usage { usage }));
        self.unsent.push(Chunk::Finish { reason });
    }

    /// Hands `send` the chunks since the last call, with neighbouring deltas merged.
    pub fn drain(&mut self, time: Millis, mut send: impl FnMut(&Chunk)) {
        for chunk in self.unsent.drain(..) {
            send(&chunk);
            self.sent.push(time, chunk);
        }
    }

    /// Every chunk that was drained.
    pub fn sent(&self) -> &Packer {
        &self.sent
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deltas_merge_within_a_tick_and_blocks_are_framed() {
        let mut reply = Reply::default();
        assert!(reply.push(Delta::Reasoning { index: 0, text: "hm" }));
        assert!(reply.push(Delta::Text { index: 1, text: "a" }));
        assert!(!reply.push(Delta::Text { index: 1, text: "b" }));
        reply.finish(None, FinishReason::Stop);
        let mut chunks = vec![];
        reply.drain(0, |chunk| chunks.push(chunk.clone()));
        assert_eq!(
            chunks,
            [
                Chunk::BlockStart { index: 0, block_type: BlockType::Reasoning },
                Chunk::ReasoningDelta { index: 0, text: "hm".into() },
                Chunk::BlockEnd { index: 0, block: Block::Reasoning { text: "hm".into() } },
                Chunk::BlockStart { index: 1, block_type: BlockType::Text },
                Chunk::TextDelta { index: 1, text: "ab".into() },
                Chunk::BlockEnd { index: 1, block: Block::text("ab") },
                Chunk::Finish { reason: FinishReason::Stop },
            ]
        );
    }
}
