use encoding_rs::{Encoding, UTF_8};
use remuda_egress::Egress;
use remuda_proto::{
    cards::{CallCard, ResultCard, WebResult},
    events::ToolResult,
    hosts::Destination,
    json,
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::html;
use crate::{Access, Effect, Outcome, Tool, generic};

#[derive(Deserialize)]
pub struct WebFetch {
    url: String,
}

impl Tool for WebFetch {
    const NAME: &'static str = "web_fetch";
    const DESCRIPTION: &'static str =
        "Fetch a page as text. A host that is new to this session waits for a person's approval.";
    const ACCESS: Access = Access::Reads;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({"url": {"type": "string"}}), &["url"])
    }

    fn effect(self) -> Result<Effect, String> {
        let url = Url::parse(self.url.trim()).ok().and_then(|url| Some((Destination::of(&url)?, url)));
        let (destination, url) = url.ok_or("url: expected an http or https URL")?;
        Ok(Effect::Web(Some(destination), Box::new(|(egress, _)| Box::pin(fetch(egress, url)))))
    }

    fn call_card(self) -> CallCard {
        generic("Fetch", self.url)
    }

    fn result_card(self, text: &str, meta: &Value) -> Option<ResultCard> {
        Some(ResultCard::Web(WebResult::Fetch {
            url: meta["url"].as_str().map_or(self.url, str::to_owned),
            status: Deserialize::deserialize(&meta["status"]).unwrap_or(200),
            excerpt: json::prefix(text, 1000).to_owned(),
            whole: ToolResult::whole(meta),
        }))
    }
}

async fn fetch(egress: Egress, url: Url) -> Result<Outcome, String> {
    let response = egress.get(url).await.map_err(|refusal| refusal.to_string())?;
    let (url, status) = (response.url().clone(), response.status());
    let kind =
        response.headers().get("content-type").and_then(|kind| kind.to_str().ok()).unwrap_or_default().to_lowercase();
    let body = super::body(response).await?;
    let meta = json!({"url": url.as_str(), "status": status.as_u16()});
    let read = move || {
        let charset =
            kind.split_once("charset=").and_then(|(_, label)| Encoding::for_label(label.trim_matches('"').as_bytes()));
        match charset.unwrap_or(UTF_8).decode(&body).0 {
            text if text.contains('\0') => Err(format!("it is not text but {kind:?}; download it with bash")),
            text if kind.contains("html") => Ok(html::to_text(&text, &url)),
            text => Ok(text.into_owned()),
        }
    };
    let text = tokio::task::spawn_blocking(read).await.map_err(|error| error.to_string())??;
    Ok(if status.is_success() {
        Outcome::of(text)
    } else {
        Outcome::failed("HTTP_ERROR", format!("HTTP {status}\n{text}"))
    }
    .with(&meta))
}
