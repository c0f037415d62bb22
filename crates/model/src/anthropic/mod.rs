//! Anthropic's messages API.

mod request;
mod stream;

pub use request::request;
pub use stream::Stream;
