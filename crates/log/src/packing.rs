//! Packs a reply's chunks into runs, and back.

use remuda_proto::{
    Millis,
    stream::{Chunk, Packed, TextRun},
};

#[derive(Default)]
pub struct Packer {
    packed: Vec<Packed>,
    last_time: Millis,
}

impl Packer {
    pub fn push(&mut self, time: Millis, chunk: Chunk) {
        let gap = time - std::mem::replace(&mut self.last_time, time);
        let run = |index, text| TextRun { time0: time, index, dt: vec![], texts: vec![text] };
        match (self.packed.last_mut(), chunk) {
            (Some(Packed::TextChunks(run)), Chunk::TextDelta { index, text })
            | (Some(Packed::ReasoningChunks(run)), Chunk::ReasoningDelta { index, text })
                if run.index == index =>
            {
                run.dt.push(gap);
                run.texts.push(text);
            }
            (
                Some(Packed::ToolCallChunks { index: run_index, name: run_name, dt, args, .. }),
                Chunk::ToolCallDelta { index, name, arguments_delta, .. },
            ) if *run_index == index && *run_name == name => {
                dt.push(gap);
                args.push(arguments_delta);
            }
            (_, chunk) => self.packed.push(match chunk {
                Chunk::TextDelta { index, text } => Packed::TextChunks(run(index, text)),
                Chunk::ReasoningDelta { index, text } => Packed::ReasoningChunks(run(index, text)),
                Chunk::ToolCallDelta { index, id, name, arguments_delta } => {
                    Packed::ToolCallChunks { time0: time, index, dt: vec![], id, name, args: vec![arguments_delta] }
                }
                chunk => Packed::Chunk { time, chunk },
            }),
        }
    }

    pub fn packed(&self) -> &[Packed] {
        &self.packed
    }
}

pub fn unpack(packed: &[Packed]) -> Vec<(Millis, Chunk)> {
    let mut chunks = Vec::new();
    let mut run = |mut time: Millis, gaps: &[Millis], texts: &[String], make: &dyn Fn(String) -> Chunk| {
        for (gap, text) in [0].iter().chain(gaps).zip(texts) {
            time += gap;
            chunks.push((time, make(text.clone())));
        }
    };
    for entry in packed {
        match entry {
            Packed::Chunk { time, chunk } => run(*time, &[], &[String::new()], &|_| chunk.clone()),
            Packed::TextChunks(TextRun { time0, index, dt, texts }) => {
                run(*time0, dt, texts, &|text| Chunk::TextDelta { index: *index, text });
            }
            Packed::ReasoningChunks(TextRun { time0, index, dt, texts }) => {
                run(*time0, dt, texts, &|text| Chunk::ReasoningDelta { index: *index, text });
            }
            Packed::ToolCallChunks { time0, index, dt, id, name, args } => {
                run(*time0, dt, args, &|arguments_delta| Chunk::ToolCallDelta {
                    index: *index,
                    id: id.clone(),
                    name: name.clone(),
                    arguments_delta,
                });
            }
        }
    }
    chunks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use remuda_proto::stream::BlockType;

    use super::*;
    use crate::testing::seeded;

    fn any_chunk() -> impl Strategy<Value = Chunk> {
        (0..5, 0..2usize, ".{0,3}").prop_map(|(kind, index, text)| match kind {
            0 => Chunk::BlockStart { index, block_type: BlockType::Text },
            1 => Chunk::TextDelta { index, text },
            2 => Chunk::ReasoningDelta { index, text },
            _ => Chunk::ToolCallDelta {
                index,
                id: format!("call-{index}"),
                name: (kind == 3).then(|| "read".to_owned()),
                arguments_delta: text,
            },
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn unpacking_gives_back_every_chunk_and_time(chunks in prop::collection::vec((0..999i64, any_chunk()), 0..80)) {
            let mut packer = Packer::default();
            chunks.iter().for_each(|(time, chunk)| packer.push(*time, chunk.clone()));
            prop_assert_eq!(unpack(packer.packed()), chunks);
        }
    }
}
