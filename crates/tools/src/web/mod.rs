//! The tools that read the web.

pub mod fetch;
mod html;
pub mod search;

use std::time::Duration;

const BODY_BYTES: usize = 10 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// At most `BODY_BYTES` of the body.
async fn body(mut response: reqwest::Response) -> Result<Vec<u8>, String> {
    let read = async {
        let mut body = Vec::new();
        while body.len() < BODY_BYTES
            && let Some(bytes) = response.chunk().await.map_err(|error| error.without_url().to_string())?
        {
            body.extend_from_slice(&bytes);
        }
        Ok(body)
    };
    tokio::time::timeout(BODY_TIMEOUT, read).await.map_err(|_| "the answer came too slowly".to_owned())?
}
