//! `remuda attach`.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use remuda_client::{Client, Error};
use remuda_proto::{
    SessionId,
    calls::{Cancel, ExecuteCommand, List, Part, Prompt, PromptMode, Resume},
};

use super::{
    Server, Setup,
    requests::{Requests, typed_lines},
    transcript::Transcript,
    watch::{Happening, watch},
};

const HISTORY_MESSAGES: u32 = 10;
/// Lines that come this close together were pasted, and are one prompt.
const PASTE_GAP: Duration = Duration::from_millis(15);
const HELP: &str = "[type to prompt; /steer TEXT, /stop, /resume, /compact, /model, /permission; Ctrl-D leaves, and the session goes on]";

#[derive(Args)]
pub struct Attach {
    /// Its id or link [default: the one that you prompted last]
    #[arg(value_parser = super::session, conflicts_with_all = ["new", "repo", "permission"])]
    session: Option<SessionId>,
    /// Start a new session
    #[arg(long)]
    new: bool,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    server: Server,
}

pub fn prompt(session: SessionId, mode: PromptMode, text: &str) -> Prompt {
    let (request_id, content) = (uuid::Uuid::new_v4().to_string(), vec![Part::Text { text: text.to_owned() }]);
    Prompt { request_id, session_id: session.into(), mode, content, client_time_zone: None }
}

async fn obey(client: &Client, requests: &mut Requests, session: SessionId, line: &str) -> Result<(), Error> {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    match word.to_lowercase().as_str() {
        "" => Ok(()),
        "/stop" => client.call(&Cancel { session_id: session.into() }).await.map(drop),
        "/resume" => client.call(&Resume { session_id: session.into() }).await.map(drop),
        "/steer" => client.call(&prompt(session, PromptMode::Steer, rest)).await.map(drop),
        // A prompt may begin with a path.
        word if word.rfind('/') == Some(0) => {
            client.call(&ExecuteCommand { agent_id: session.into(), line: line.to_owned() }).await.map(drop)
        }
        _ if !requests.is_empty() => requests.answer(client, line).await,
        _ => client.call(&prompt(session, PromptMode::Queue, line)).await.map(drop),
    }
}

impl Attach {
    pub async fn run(self) -> Result<()> {
        let client = self.server.connect().await?;
        let session = match self.session {
            Some(session) => session,
            None if self.new || self.setup.repo.is_some() || self.setup.permission.is_some() => {
                self.setup.create(&client).await?
            }
            None => {
                let roots = client.call(&List::default()).await?.items.into_iter().filter(|row| row.origin.is_none());
                roots
                    .max_by_key(|row| row.updated_at)
                    .context("you have no session yet; start one with --new")?
                    .session_id
            }
        };
        let (mut happenings, mut lines) = (watch(&client, session, HISTORY_MESSAGES, true), typed_lines());
        let (mut transcript, mut requests, mut greeting) = (Transcript::default(), Requests::default(), HELP);
        transcript.line(&super::link(&client, session))?;
        loop {
            tokio::select! {
                Some(happening) = happenings.recv() => match happening? {
                    Happening::Event(record) => transcript.event(&record)?,
                    Happening::Text { attempt, text, whole } => transcript.text(&attempt, &text, whole)?,
                    Happening::Pending { session, approvals, questions } => requests.update(session, approvals, questions),
                    Happening::Current if greeting.is_empty() => {}
                    Happening::Current => transcript.line(std::mem::take(&mut greeting))?,
                    Happening::Disconnected => {
                        greeting = "[connected again]";
                        transcript.line("[the connection is lost; trying again]")?;
                    }
                },
                line = lines.recv() => {
                    let Some(mut text) = line else { return Ok(()) };
                    while let Ok(Some(more)) = tokio::time::timeout(PASTE_GAP, lines.recv()).await {
                        text = text + "\n" + &more;
                    }
                    if let Err(error) = obey(&client, &mut requests, session, text.trim()).await {
                        transcript.line(&format!("[not sent: {error}]"))?;
                    }
                }
            }
            match requests.unshown(&client).await {
                Ok(Some(request)) => transcript.line(&request)?,
                // It is shown when the connection is back.
                Err(error) if !error.is_transient() => return Err(error.into()),
                _ => {}
            }
        }
    }
}
