//! The agent's tools. Each is one file with its schema and its presenter, and one line in [`TOOLS`]. A tool that needs
//! the session returns an [`Effect`] for the driver to apply.

pub mod briefing;
mod files;
pub mod output;
pub mod session;
mod web;

use std::sync::Arc;

pub use files::text;
use futures_util::future::BoxFuture;
use remuda_egress::Egress;
use remuda_proto::{
    cards::{CallCard, ResultCard, ToolView},
    events::{Question, Todo, ToolCall, ToolResult},
    hosts::Destination,
    json,
};
use remuda_workspace::Workspace;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
pub use web::search::SearchEngine;

/// In a fixed order, since the list is part of every request's cached prefix.
pub const TOOLS: &[Definition] = &[
    define::<session::bash::Bash>(),
    define::<files::read::Read>(),
    define::<files::write::Write>(),
    define::<files::edit::Edit>(),
    define::<files::grep::Grep>(),
    define::<files::glob::Glob>(),
    define::<files::skill::Skill>(),
    define::<session::todo_write::TodoWrite>(),
    define::<session::ask_user_question::AskUserQuestion>(),
    define::<session::subagent::Subagent>(),
    define::<session::job_list::JobList>(),
    define::<session::job_output::JobOutput>(),
    define::<session::job_kill::JobKill>(),
    define::<web::fetch::WebFetch>(),
    define::<web::search::WebSearch>(),
];

pub const SUBAGENT: &str = session::subagent::Subagent::NAME;

/// What a tool may do, which decides whether it needs an approval and what it may run beside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    /// Runs at the same time as its neighbours of this kind.
    Reads,
    /// Changes the session and no file.
    Steers,
    Writes,
    /// In a read-only session it runs too, and finds the workspace read-only.
    Runs,
}

trait Tool: DeserializeOwned + Send + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const ACCESS: Access;

    /// The `properties` of its JSON Schema, and the names of those that are required.
    fn parameters() -> (Value, &'static [&'static str]);

    fn effect(self) -> Result<Effect, String>;

    fn call_card(self) -> CallCard;

    /// `None` shows the text.
    fn result_card(self, _text: &str, _meta: &Value) -> Option<ResultCard> {
        None
    }
}

type Work<Input> = Box<dyn FnOnce(Input) -> BoxFuture<'static, Result<Outcome, String>> + Send>;

pub enum Effect {
    Files(Work<(Arc<Workspace>, CancellationToken)>),
    /// Its first host is approved before it starts, so that the wait survives a restart.
    Web(Option<Destination>, Work<(Egress, Option<SearchEngine>)>),
    Command(session::bash::Bash),
    Todos(Vec<Todo>),
    Ask(Vec<Question>),
    Subagent {
        label: String,
        prompt: String,
    },
    ListJobs,
    ReadJob {
        id: String,
        wait: bool,
    },
    KillJob {
        id: String,
    },
}

impl Effect {
    /// Work on the workspace that blocks its thread.
    fn files(work: impl FnOnce(&Workspace, &CancellationToken) -> Result<Outcome, String> + Send + 'static) -> Self {
        Self::Files(Box::new(|(workspace, stop)| {
            let done = remuda_workspace::blocking(move || Ok::<_, std::io::Error>(work(&workspace, &stop)));
            Box::pin(async { done.await.map_err(|error| error.to_string())? })
        }))
    }
}

/// A tool's result.
#[derive(Debug, Default)]
pub struct Outcome {
    pub text: String,
    pub meta: Option<Value>,
    /// A code, if it failed.
    pub error: Option<&'static str>,
}

impl Outcome {
    pub fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn failed(code: &'static str, text: impl Into<String>) -> Self {
        Self { error: Some(code), ..Self::of(text) }
    }

    #[must_use]
    pub fn with(self, meta: &impl Serialize) -> Self {
        Self { meta: serde_json::to_value(meta).ok(), ..self }
    }
}

pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    pub access: Access,
    pub schema: fn() -> Value,
    /// The error is for the model.
    pub effect: fn(&str) -> Result<Effect, String>,
    call_card: fn(&str) -> Option<CallCard>,
    result_card: fn(&str, &str, &Value) -> Option<ResultCard>,
}

fn parse<T: Tool>(arguments: &str) -> Result<T, String> {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    json::decode("arguments", arguments.as_bytes()).map_err(|error| error.message)
}

const fn define<T: Tool>() -> Definition {
    Definition {
        name: T::NAME,
        description: T::DESCRIPTION,
        access: T::ACCESS,
        schema: || serde_json::json!({"type": "object", "properties": T::parameters().0, "required": T::parameters().1}),
        effect: |arguments| parse::<T>(arguments)?.effect(),
        call_card: |arguments| parse::<T>(arguments).ok().map(T::call_card),
        result_card: |arguments, text, meta| parse::<T>(arguments).ok()?.result_card(text, meta),
    }
}

pub fn find(name: &str) -> Option<&'static Definition> {
    TOOLS.iter().find(|tool| tool.name == name)
}

fn generic(title: &str, detail: impl Into<Option<String>>) -> CallCard {
    CallCard::Generic { title: title.to_owned(), detail: detail.into() }
}

pub fn call_view(call: &ToolCall) -> ToolView {
    let card = find(&call.name).and_then(|tool| (tool.call_card)(&call.arguments));
    ToolView::Call(card.unwrap_or_else(|| generic(&call.name, json::prefix(&call.arguments, 200).to_owned())))
}

pub fn result_view(name: &str, arguments: &str, result: &ToolResult) -> ToolView {
    let (text, meta) = (result.message.text(), result.meta.as_ref().unwrap_or(&Value::Null));
    // A call that failed before it did anything has only its reason to show.
    let tool = find(name).filter(|_| result.message.is_error != Some(true) || !meta.is_null());
    ToolView::Result(
        tool.and_then(|tool| (tool.result_card)(arguments, &text, meta))
            .unwrap_or(ResultCard::Generic { text, session_id: None }),
    )
}
