//! `remuda ask`: standard output gets the reply and nothing else.

use std::{
    io::{IsTerminal, Read, Write},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use remuda_client::Client;
use remuda_proto::{
    SessionId,
    calls::{Cancel, EventRecord, Page, Prompt, PromptMode, QueueAction, QueueItem, UpdateQueue},
    events::{Body, EndReason},
    limits,
    message::{Message, Usage},
};
use serde::Serialize;

use super::{
    Server, Setup,
    attach::prompt,
    requests::{Requests, typed_lines},
    transcript,
    watch::{Happening, Happenings, watch},
};
use crate::{commands::shutdown_signal, table::inert};

/// A script must not wait for ever on a server that has gone.
const OUTAGE: Duration = Duration::from_secs(120);
/// Nothing orders a request against the log, so one may come just before its own turn does.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Ask {
    /// What is piped in follows it
    prompt: Vec<String>,
    /// Go on in this session, by its id or link [default: a new one]
    #[arg(long, value_parser = super::session, conflicts_with_all = ["repo", "permission"])]
    session: Option<SessionId>,
    /// Print one JSON object, also when the turn fails
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    server: Server,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    session_id: SessionId,
    url: String,
    reply: String,
    reason: Option<EndReason>,
    usage: Usage,
    /// The approvals and questions that nobody was there for.
    declined: Vec<String>,
    /// The prompt's id in the queue, until its turn begins.
    #[serde(skip)]
    queued: Option<String>,
    #[serde(skip)]
    begun: bool,
}

fn piped() -> Result<String> {
    let (stdin, mut bytes) = (std::io::stdin(), Vec::new());
    if !stdin.is_terminal() {
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(stdin);
        text.take(limits::PROMPT_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    }
    if bytes.len() > limits::PROMPT_BYTES {
        bail!("standard input has more than the {} bytes that a prompt may", limits::PROMPT_BYTES);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Outcome {
    fn hear(&mut self, body: Body, request: &Prompt) -> Result<()> {
        let is_ours = |message: &Message| message.source.rpc_id.as_ref() == Some(&request.request_id);
        match body {
            Body::UserMessage(message) if is_ours(&message) => (self.begun, self.queued) = (true, None),
            Body::InboxSpliced(splice) => {
                self.queued =
                    splice.inserted.into_iter().find(is_ours).map(|message| message.id).or(self.queued.take());
            }
            Body::QueuePaused(_) if self.queued.is_some() => {
                bail!("somebody has stopped the session, so the prompt waits in its queue")
            }
            Body::AssistantMessage(said) if self.begun => {
                let (usage, total) = (said.usage.unwrap_or_default(), &mut self.usage);
                (total.input_tokens, total.output_tokens) = (
                    total.input_tokens + usage.total() - usage.output_tokens,
                    total.output_tokens + usage.output_tokens,
                );
                self.reply = said.message.text();
            }
            Body::TurnEnd(end) if self.begun => self.reason = Some(end.reason),
            _ => {}
        }
        Ok(())
    }

    async fn follow(&mut self, client: &Client, mut happenings: Happenings, request: &Prompt) -> Result<()> {
        let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        let (mut requests, mut lines, mut connected) = (Requests::default(), is_attended.then(typed_lines), true);
        while self.reason.is_none() {
            tokio::select! {
                Some(happening) = happenings.recv() => match happening? {
                    Happening::Event(record) => {
                        let removes = matches!(&record.event.body, Body::InboxSpliced(splice) if splice.outcome.is_some());
                        self.hear(record.event.body, request)?;
                        if removes {
                            self.check_still_queued(client).await?;
                        }
                    }
                    Happening::Pending { session, approvals, questions } => requests.update(session, approvals, questions),
                    Happening::Current => connected = true,
                    Happening::Disconnected => connected = false,
                    Happening::Text { .. } => {}
                },
                Some(line) = async { lines.as_mut()?.recv().await } => requests.answer(client, line.trim()).await?,
                // What an earlier turn waits for is not this script's to turn down.
                () = tokio::time::sleep(SETTLING), if !self.begun && !is_attended && !requests.is_empty() => {
                    if self.is_queued(client).await {
                        self.withdraw(client).await;
                        bail!("an earlier turn waits for a person, at {}", self.url);
                    }
                }
                () = tokio::time::sleep(OUTAGE), if !connected => bail!("the server has been away for {OUTAGE:?}; the turn goes on at {}", self.url),
            }
            if is_attended {
                requests.unshown(client).await?.inspect(|text| eprintln!("{}", inert(text)));
            }
            while self.begun
                && !is_attended
                && let Some(text) = requests.decline(client).await?
            {
                eprintln!("Declined, since nobody is here to answer. {}", inert(&text));
                self.declined.push(text);
            }
        }
        Ok(())
    }

    /// By the server's word, which may be ahead of the events that have come.
    async fn is_queued(&self, client: &Client) -> bool {
        let Some(item_id) = self.queued.clone() else { return false };
        client.call(&QueueItem { session_id: self.session_id.into(), item_id }).await.is_ok()
    }

    async fn check_still_queued(&self, client: &Client) -> Result<()> {
        if self.queued.is_none() || self.is_queued(client).await {
            return Ok(());
        }
        // It may have left the queue for its turn just now.
        let page =
            Page { address: self.session_id.into(), through_seq: None, before_seq: None, extent: Default::default() };
        let sent = |record: &EventRecord| matches!(&record.event.body, Body::UserMessage(message) if Some(&message.id) == self.queued.as_ref());
        client
            .call(&page)
            .await?
            .records
            .iter()
            .any(sent)
            .then_some(())
            .context("somebody has taken the prompt out of the queue")
    }

    /// Takes back what was asked, as far as that goes.
    async fn withdraw(&self, client: &Client) {
        let session_id = self.session_id.into();
        let _ = match self.queued.clone() {
            Some(item_id) => client.call(&UpdateQueue { session_id, item_id, action: QueueAction::Remove }).await,
            None if self.begun && self.reason.is_none() => client.call(&Cancel { session_id }).await,
            None => return,
        };
    }
}

impl Ask {
    pub async fn run(self) -> Result<()> {
        let text = [self.prompt.join(" "), piped()?]
            .into_iter()
            .filter(|part| !part.trim().is_empty())
            .collect::<Vec<_>>()
            .join("\n\n");
        if text.is_empty() {
            bail!("give a prompt, or pipe one in");
        }
        let (client, interrupted) = (self.server.connect().await?, shutdown_signal()?);
        let session = match self.session {
            Some(session) => session,
            None => self.setup.create(&client).await?,
        };
        let (mut happenings, request) = (watch(&client, session, 1, false), prompt(session, PromptMode::Queue, &text));
        let current = async {
            while !matches!(happenings.recv().await.transpose()?, Some(Happening::Current) | None) {}
            anyhow::Ok(())
        };
        tokio::time::timeout(OUTAGE, current)
            .await
            .context("the session's stream does not open; does the proxy pass WebSockets?")??;
        client.call(&request).await?;

        let (url, (reply, reason, usage, declined, queued, begun)) =
            (super::link(&client, session), Default::default());
        let mut outcome = Outcome { session_id: session, url, reply, reason, usage, declined, queued, begun };
        if interrupted.run_until_cancelled(outcome.follow(&client, happenings, &request)).await.transpose()?.is_none() {
            outcome.withdraw(&client).await;
            bail!("interrupted");
        }
        if self.json {
            super::print_json(&outcome)?;
        } else if !outcome.reply.is_empty() {
            writeln!(std::io::stdout(), "{}", inert(outcome.reply.trim_end()))?;
        }
        outcome
            .reason
            .as_ref()
            .and_then(transcript::failure)
            .map_or(Ok(()), |failure| bail!("{failure} ({})", outcome.url))
    }
}
