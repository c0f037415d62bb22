//! A title from the model, after the first turn. If that fails, the first prompt's words stay.

use remuda_log::projections::title;
use remuda_proto::{
    events::{Body, EndReason, Title, TitleSource},
    json,
    message::{Block, Message, Role, Source},
};

use super::{Session, request::ask_once};

const INSTRUCTION: &str = "Write a title for the request below: at most eight words, in its language, with no quotes \
    and nothing else. Do not answer the request.";
const PROMPT_CHARS: usize = 2000;

impl Session {
    pub(super) fn generate_title(&mut self) {
        let due = self.state.turn.count == 1 && self.state.turn.last_end == Some(EndReason::Completed);
        let first =
            self.context.first_prompt().filter(|_| due && self.node.generate_titles && !self.state.title.chosen);
        let Some((seq, prompt)) = first else { return };
        let text = format!(
            "<title-request>\n{INSTRUCTION}\n\n{}\n</title-request>",
            json::prefix(&prompt.text(), PROMPT_CHARS)
        );
        let model = self.model().clone();
        self.titling = Some(self.send_on(async move |errand| {
            let request = Message::new(Role::User, vec![Block::text(text)], Source::of("title-request"));
            if !errand.node.store.allowance(errand.speaker).await.is_ok_and(|allowance| allowance.exhausted.is_none()) {
                return;
            }
            let Ok((said, usage)) = ask_once(&model, vec![&request], &[]).await else { return };
            let line =
                said.trim().lines().next().unwrap_or_default().trim_matches(['"', '“', '”', '*', '#', ' ', '.', '。']);
            let title = title::from_text(line);
            let source = TitleSource::Provider { provider: model.reference().provider };
            let set = move |session: &mut Session| {
                session.spend(model.reference(), usage);
                if let Some(title) = title.filter(|_| !session.state.title.chosen) {
                    session.stage(Body::Title(Title { title, message_seqs: vec![seq], source }));
                }
            };
            errand.act(set).await;
        }));
    }
}
