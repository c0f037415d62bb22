//! The approvals and questions that wait for a person, one at a time, each answered by a line.

use std::collections::{HashSet, VecDeque};

use remuda_client::{Client, Error};
use remuda_proto::{
    ErrorCode, SessionId,
    calls::{Answer, Approve, Extent, Page, Reply},
    cards::ToolView,
    events::{ApprovalOutcome, Body, Question},
    frames::{PendingApproval, PendingQuestion},
};

use super::transcript::describe;

enum Asked {
    Approval(PendingApproval),
    /// With the answers so far.
    Questions(PendingQuestion, Vec<Reply>),
}

struct Request {
    session: SessionId,
    id: String,
    asked: Asked,
    shown: bool,
}

#[derive(Default)]
pub struct Requests {
    open: VecDeque<Request>,
    seen: HashSet<(SessionId, String)>,
}

/// Numbers choose options, and anything else is the person's own answer.
fn reply(question: &Question, line: &str) -> Reply {
    let option = |number: &str| {
        Some(question.options.as_ref()?.get(number.parse::<usize>().ok()?.checked_sub(1)?)?.label.clone())
    };
    let chosen: Option<Vec<_>> = line.split([',', ' ']).filter(|part| !part.is_empty()).map(option).collect();
    let chosen = chosen.filter(|chosen| chosen.len() == 1 || question.multi_select == Some(true));
    Reply {
        id: question.id.clone(),
        custom: chosen.is_none().then(|| line.to_owned()),
        selected: chosen.unwrap_or_default(),
    }
}

/// What a person approves must be what runs, so a character that would not show is spelt out.
fn exact(text: &str) -> String {
    let shown = |c: char| {
        if crate::table::inert(&c.to_string()).is_empty() { c.escape_unicode().to_string() } else { c.to_string() }
    };
    text.chars().map(shown).collect()
}

async fn call_of(client: &Client, session: SessionId, id: &str) -> Result<String, Error> {
    let mut before_seq = None;
    loop {
        let extent = Extent { views: Some(true), ..Extent::default() };
        let page = client.call(&Page { address: session.into(), through_seq: None, before_seq, extent }).await?;
        for record in page.records.iter().rev() {
            if let (Body::ToolCall(call), Some(ToolView::Call(card))) = (&record.event.body, &record.view)
                && call.call_id == id
            {
                return Ok(describe(card));
            }
        }
        before_seq = page.records.first().map(|record| record.event.seq);
        if !page.has_more {
            return Ok(String::new());
        }
    }
}

impl Requests {
    pub fn update(&mut self, session: SessionId, approvals: Vec<PendingApproval>, questions: Vec<PendingQuestion>) {
        let approvals = approvals.into_iter().map(|asked| (asked.approval_id.clone(), Asked::Approval(asked)));
        let now: Vec<_> = approvals
            .chain(questions.into_iter().map(|asked| (asked.question_id.clone(), Asked::Questions(asked, Vec::new()))))
            .collect();
        self.open.retain(|request| request.session != session || now.iter().any(|(id, _)| *id == request.id));
        let new = now.into_iter().filter(|(id, _)| self.seen.insert((session, id.clone())));
        self.open.extend(new.map(|(id, asked)| Request { session, id, asked, shown: false }));
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// The words for the first request, once.
    pub async fn unshown(&mut self, client: &Client) -> Result<Option<String>, Error> {
        let Some(request) = self.open.front_mut().filter(|request| !request.shown) else { return Ok(None) };
        let text = match &request.asked {
            Asked::Approval(asked) => {
                let what = if asked.subject.is_some() {
                    asked.reason.clone().unwrap_or_default()
                } else {
                    call_of(client, request.session, &asked.call_id).await?
                };
                format!("Approval needed:\n{}\nAllow it? [y/n]", exact(&what))
            }
            Asked::Questions(asked, answers) => {
                asked.questions.get(answers.len()).map_or_else(String::new, |question| {
                    let option = |(number, choice): (u32, &remuda_proto::events::Choice)| {
                        format!("\n  {number}. {} {}", choice.label, choice.description.as_deref().unwrap_or_default())
                    };
                    let options: String = (1..).zip(question.options.iter().flatten()).map(option).collect();
                    format!(
                        "Question: {}{options}\nAnswer{}:",
                        question.question,
                        if options.is_empty() { "" } else { " with a number or in words" }
                    )
                })
            }
        };
        request.shown = true;
        Ok(Some(text))
    }

    /// Answers the first request. A line that is neither yes nor no has an approval shown again.
    pub async fn answer(&mut self, client: &Client, line: &str) -> Result<(), Error> {
        let Some(Request { session, id, asked, shown }) = self.open.front_mut() else { return Ok(()) };
        let (session_id, id) = ((*session).into(), id.clone());
        *shown = false;
        let answered = match asked {
            Asked::Approval(_) => {
                let outcome = match line.to_lowercase().as_str() {
                    "y" | "yes" => ApprovalOutcome::AllowedOnce,
                    "n" | "no" => ApprovalOutcome::Rejected,
                    _ => return Ok(()),
                };
                client.call(&Approve { session_id, approval_id: id, outcome }).await
            }
            Asked::Questions(asked, answers) => {
                answers.extend(asked.questions.get(answers.len()).map(|question| reply(question, line)));
                if answers.len() < asked.questions.len() {
                    return Ok(());
                }
                client.call(&Answer { session_id, question_id: id, answers: std::mem::take(answers) }).await
            }
        };
        // One that this person may not answer is somebody else's to settle.
        if !answered.as_ref().is_err_and(Error::is_transient) {
            self.open.pop_front();
        }
        answered
            .map(drop)
            .or_else(|error| if error.code() == Some(ErrorCode::InteractionSettled) { Ok(()) } else { Err(error) })
    }

    /// For a script, where nobody can answer. Returns what was turned down.
    pub async fn decline(&mut self, client: &Client) -> Result<Option<String>, Error> {
        let is_approval = matches!(self.open.front(), Some(Request { asked: Asked::Approval(_), .. }));
        let Some(text) = self.unshown(client).await? else { return Ok(None) };
        self.answer(
            client,
            if is_approval { "n" } else { "Nobody is here to answer. Decide for yourself, and say what you assumed." },
        )
        .await?;
        Ok(text.rsplit_once('\n').map(|(request, _)| request.to_owned()))
    }
}

/// The lines of standard input. A thread reads them, since a read of a terminal cannot be given up.
pub fn typed_lines() -> tokio::sync::mpsc::UnboundedReceiver<String> {
    let (sender, lines) = tokio::sync::mpsc::unbounded_channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    lines
}
