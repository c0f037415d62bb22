//! The chat completions API of OpenAI, which DeepSeek, llama.cpp and most others speak too.

mod request;
mod stream;

pub use request::request;
pub use stream::Stream;

const REASONING_CONTENT: &str = "reasoning_content";
const REASONING: &str = "reasoning";
