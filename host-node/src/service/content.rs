//! Turns a prompt's parts into blocks, storing its attachments and reading the sessions that it refers to.

use base64::{Engine, prelude::BASE64_STANDARD};
use remuda_proto::{
    BlobId, Error, Seq, SessionRef,
    calls::{AttachmentData, Extent, GetAttachment, Part, Receipt, internal::PutAttachment},
    events::Event,
    json, limits,
    message::{Attachment, Block, Reference, Role},
};

use super::{call::Dispatch, files::stored, image};
use crate::{
    history,
    session::{Content, Stop},
};

const NAME_CHARS: usize = 200;
const TRANSCRIPT_BYTES: usize = 24 * limits::KIB;
const TRANSCRIPT_MESSAGES: u32 = 100;

fn file(attachment_id: BlobId, name: &str, bytes: u64) -> Attachment {
    // Browsers of old, and scripts, send a whole path.
    let name = json::prefix(name.rsplit(['/', '\\']).next().unwrap_or_default(), NAME_CHARS);
    let name = (!name.is_empty()).then(|| name.to_owned());
    Attachment { attachment_id, name, media_type: None, bytes: Some(bytes), width: None, height: None }
}

impl Dispatch {
    /// The gateway has checked that the caller may see each session that is named.
    pub(super) async fn content(&self, parts: Vec<Part>) -> Result<Content, Error> {
        Part::check(&parts)?;
        let (blobs, mut content) = (self.node.workspaces.blobs(self.target.root), Content::default());
        for (index, part) in parts.into_iter().enumerate() {
            let bad = |reason: String| Error::invalid(format!("content[{index}]: {reason}"));
            match part {
                Part::Text { text } => content.blocks.push(Block::Text { text }),
                Part::Image { data, name, .. } => {
                    let fitted = image::fit(data).await.map_err(bad)?;
                    let bytes = fitted.bytes.len() as u64;
                    let plain =
                        file(blobs.add(fitted.bytes.into()).await.map_err(stored)?, &name.unwrap_or_default(), bytes);
                    let (media_type, width, height) =
                        (Some(fitted.media_type.to_owned()), Some(fitted.width), Some(fitted.height));
                    content.blocks.push(Block::Image { attachment: Attachment { media_type, width, height, ..plain } });
                }
                Part::File { receipt_id } => {
                    let (hex, name) = receipt_id
                        .split_once(':')
                        .ok_or_else(|| bad("receiptId: not one that an upload gave".to_owned()))?;
                    let id = BlobId::from_hex(hex);
                    let bytes = blobs.size(&id).await.map_err(stored)?;
                    content.blocks.push(Block::File { attachment: file(id, name, bytes) });
                }
                Part::Session { session_id } => content.references.push(self.reference(&session_id).await?),
            }
        }
        Ok(content)
    }

    async fn reference(&self, named: &SessionRef) -> Result<Reference, Error> {
        let (session, store) = (named.parse().ok_or_else(|| Error::not_found(named))?, &self.node.store);
        let extent = Extent { max_messages: Some(TRANSCRIPT_MESSAGES), ..Extent::default() };
        let mut transcript = String::new();
        for (json, _) in history::slice(store, session, Seq::MAX, extent).await?.events {
            let event = Event::decode(&json).map_err(Stop::from)?;
            let said = event.body.message().filter(|message| message.is_human() || message.role == Role::Assistant);
            if let Some((role, text)) =
                said.map(|message| (message.role, message.text())).filter(|(_, text)| !text.is_empty())
            {
                transcript += &format!("[{role:?}] {text}\n\n");
            }
        }
        let transcript =
            transcript.split_off(transcript.ceil_char_boundary(transcript.len().saturating_sub(TRANSCRIPT_BYTES)));
        Ok(Reference {
            session_id: session.to_string(),
            title: store.title(session).await?,
            transcript: Some(transcript),
        })
    }

    pub(super) async fn put_attachment(&self, args: PutAttachment) -> Result<Receipt, Error> {
        let id = self.node.workspaces.blobs(self.target.root).add(self.body.clone()).await.map_err(stored)?;
        let attachment = file(id, &args.name, self.body.len() as u64);
        let receipt_id = format!(
            "{}:{}",
            attachment.attachment_id.hex().unwrap_or_default(),
            attachment.name.as_deref().unwrap_or_default()
        );
        Ok(Receipt { receipt_id, file: attachment })
    }

    pub(super) async fn attachment(
        &self,
        GetAttachment { attachment_id: id, .. }: GetAttachment,
    ) -> Result<AttachmentData, Error> {
        let blobs = self.node.workspaces.blobs(self.target.root);
        if blobs.size(&id).await.map_err(stored)? > limits::INLINE_ATTACHMENT_BYTES as u64 {
            return Err(Error::too_large("the attachment is too large for a call; get it from /api/session.blob"));
        }
        let bytes = blobs.read(&id).await.map_err(stored)?;
        let media_type = ::image::guess_format(&bytes).ok().map(|format| format.to_mime_type().to_owned());
        Ok(AttachmentData {
            attachment: Attachment { media_type, ..file(id, "", bytes.len() as u64) },
            data: BASE64_STANDARD.encode(bytes),
        })
    }
}
