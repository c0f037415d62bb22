use std::time::Duration;

use remuda_proto::{
    cards::{CallCard, ResultCard, WebResult, WebSource},
    json,
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::{Access, Effect, Outcome, Tool, generic};

const QUERIES: usize = 5;
const RESULTS: usize = 8;

/// The operator's SearXNG-compatible endpoint. The operator chose it, so it needs no guard.
#[derive(Clone)]
pub struct SearchEngine {
    url: Url,
    http: reqwest::Client,
}

impl SearchEngine {
    pub const TOOL: &str = WebSearch::NAME;

    pub fn new(mut url: Url) -> reqwest::Result<Self> {
        url.set_path(&format!("{}/search", url.path().trim_end_matches('/').trim_end_matches("/search")));
        // Some queries make SearXNG redirect to another site.
        let http =
            reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(Duration::from_secs(30));
        Ok(Self { url, http: http.build()? })
    }

    async fn search(&self, query: &str) -> Result<Vec<WebSource>, String> {
        #[derive(Deserialize)]
        struct Answer {
            results: Vec<Value>,
        }
        let mut url = self.url.clone();
        url.query_pairs_mut().append_pair("q", query).append_pair("format", "json");
        let response = self.http.get(url).send().await.and_then(reqwest::Response::error_for_status);
        let body =
            super::body(response.map_err(|error| format!("the search failed: {}", error.without_url()))?).await?;
        let answer: Answer = serde_json::from_slice(&body).map_err(|_| "the search endpoint did not answer in JSON")?;
        let field = |result: &Value, name| json::prefix(result[name].as_str().unwrap_or_default(), 500).to_owned();
        let source = |result: &Value| WebSource {
            url: field(result, "url"),
            title: field(result, "title"),
            snippet: field(result, "content"),
        };
        Ok(answer.results.iter().take(RESULTS).map(source).collect())
    }
}

#[derive(Deserialize)]
pub struct WebSearch {
    queries: Vec<String>,
}

impl Tool for WebSearch {
    const NAME: &'static str = "web_search";
    const DESCRIPTION: &'static str = "Search the web.";
    const ACCESS: Access = Access::Reads;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({"queries": {"type": "array", "items": {"type": "string"}}}), &["queries"])
    }

    fn effect(self) -> Result<Effect, String> {
        if !(1..=QUERIES).contains(&self.queries.len()) {
            return Err(format!("give 1 to {QUERIES} queries"));
        }
        Ok(Effect::Web(None, Box::new(|(_, engine)| Box::pin(self.run(engine)))))
    }

    fn call_card(self) -> CallCard {
        generic("Search the web", self.queries.join("; "))
    }

    fn result_card(self, _: &str, meta: &Value) -> Option<ResultCard> {
        Some(ResultCard::Web(WebResult::Search { sources: Deserialize::deserialize(&meta["sources"]).ok()? }))
    }
}

impl WebSearch {
    async fn run(self, engine: Option<SearchEngine>) -> Result<Outcome, String> {
        let engine = engine.ok_or("no search endpoint is set")?;
        let sources =
            futures_util::future::try_join_all(self.queries.iter().map(|query| engine.search(query))).await?.concat();
        let text: String =
            sources.iter().map(|source| format!("\n{}\n{}\n{}\n", source.title, source.url, source.snippet)).collect();
        Ok(Outcome::of(format!("Found {} results.\n{text}", sources.len())).with(&json!({"sources": sources})))
    }
}
