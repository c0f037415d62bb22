//! Every size that a client can run into. `docs/protocol.md` lists them.

pub const KIB: usize = 1024;
pub const MIB: usize = 1024 * KIB;

/// A call's HTTP body.
pub const CALL_BYTES: usize = 32 * MIB;
/// An attachment, or a file put into a workspace.
pub const UPLOAD_BYTES: usize = 100 * MIB;
/// The text of one prompt: about half a million tokens.
pub const PROMPT_BYTES: usize = 2 * MIB;
pub const PROMPT_PARTS: usize = 100;
pub const PROMPT_IMAGES: usize = 20;
/// Other sessions that one prompt may refer to.
pub const PROMPT_REFERENCES: usize = 5;
/// A path, a URL, a name or a search query.
pub const NAME_BYTES: usize = 4 * KIB;
/// The `data` of an event that `session/emit` appends.
pub const EMIT_BYTES: usize = 256 * KIB;
pub const EMIT_DEPTH: usize = 64;
/// What `session/attachment` returns. The route for blobs has no limit.
pub const INLINE_ATTACHMENT_BYTES: usize = 16 * MIB;
/// The answers to one question call.
pub const ANSWER_BYTES: usize = 256 * KIB;
/// An id that a client picks: `rpcId`, `requestId`, `streamId`.
pub const ID_BYTES: usize = 256;
pub const TITLE_CHARS: usize = 500;

pub const QUEUE_ITEMS: usize = 256;
pub const QUEUE_BYTES: usize = 16 * MIB;
/// How much of each item a `session/queue` frame shows.
pub const QUEUE_PREVIEW_CHARS: usize = 1000;

/// The text, reasoning and tool arguments of one model reply.
pub const REPLY_BYTES: usize = 2 * MIB;

pub const PAGE_MESSAGES: u32 = 500;
pub const PAGE_EVENTS: usize = 10_000;
/// A page always holds its newest event, whatever that weighs.
pub const PAGE_BYTES: usize = 4 * MIB;
pub const LIST_ROWS: usize = 100;
/// How many people a `session/presence` frame names.
pub const PRESENT_USERS: usize = 200;

/// A frame that a client sends on the socket.
pub const FRAME_BYTES: usize = 64 * KIB;
pub const SOCKET_STREAMS: usize = 256;
/// What may wait to be written to one socket before its heaviest stream is ended.
pub const SOCKET_BACKLOG_BYTES: usize = 32 * MIB;

/// How much of a file or a diff one call returns. The download routes have no limit.
pub const READ_BYTES: usize = 2 * MIB;
pub const DIRECTORY_ENTRIES: usize = 10_000;
pub const SEARCH_RESULTS: usize = 20;
pub const ALLOWED_HOSTS: usize = 1000;
pub const GIT_CREDENTIALS: usize = 100;

/// A person's or a tenant's name, or an email address.
pub const LABEL_CHARS: usize = 254;
/// The people that one session is shared with by name.
pub const GUESTS: usize = 500;
/// The tokens and links of one person in one tenant.
pub const CREDENTIALS: usize = 200;
pub const TOKEN_DAYS: u16 = 366;
pub const PROVIDERS: usize = 50;
pub const PROVIDER_MODELS: usize = 200;
pub const USAGE_DAYS: i64 = 366;
pub const USAGE_ROWS: usize = 50_000;

/// The body of an import.
pub const IMPORT_BYTES: u64 = 1 << 30;
/// All that it holds, once expanded.
pub const IMPORT_EXPANDED_BYTES: u64 = 2 << 30;
pub const IMPORT_ENTRIES: usize = 200_000;
pub const IMPORT_SESSIONS: usize = 1000;
pub const IMPORT_LINE_BYTES: usize = 32 * MIB;
pub const IMPORT_DEPTH: usize = 100;
