// Generated from proto/ by `./check generate`. Do not edit.

export interface Calls {
  "user/me": { key: "request"; args: WhoAmI; output: Me };
  "session/create": { key: "request"; args: Create; output: Created };
  "session/list": { key: "_request"; args: List; output: Listed };
  "session/page": { key: "request"; args: Page; output: Records };
  "session/prompt": { key: "request"; args: Prompt; output: Accepted };
  "session/updateQueue": { key: "request"; args: UpdateQueue; output: Accepted };
  "session/queueItem": { key: "request"; args: QueueItem; output: WholeItem };
  "session/cancel": { key: "request"; args: Cancel; output: Accepted };
  "session/resume": { key: "request"; args: Resume; output: Accepted };
  "session/rename": { key: "request"; args: Rename; output: Renamed };
}

export interface Streams {
  "session/follow": { key: "request"; args: Follow; output: FollowItem };
  "session/state": { key: "request"; args: WatchState; output: StateItem };
  "session/index": { key: "request"; args: WatchIndex; output: IndexItem };
}

export type AbortCause = { kind: string, };

export type Accepted = { accepted: boolean, };

/**
 * The part of a reply that was sent before the tab joined.
 */
export type ActiveAttempt = { nextIndex: number, stream: Array<Packed>, attemptId: string, turn: number, step: number, startedAfterSeq: Seq, };

/**
 * Who did it, if a person did.
 */
export type Actor = { by?: Author, };

export type Address = { "kind": "session", sessionId: SessionRef, } | { "kind": "subagent", parentSessionId: SessionRef, childSessionId: SessionRef, };

export type ApprovalPolicy = { policy: string, };

/**
 * A model call that gave no message: it failed, or was cancelled before it said anything.
 */
export type AssistantAttempt = { turn: number, step: number, stream: Array<Packed>, attemptId?: string, };

export type AssistantMessage = { turn: number, step: number, message: Message, usage?: Usage, stream: Array<Packed>, 
/**
 * A cancel cut the reply short.
 */
interrupted?: boolean, attemptId?: string, };

export type AttemptOutcome = { "kind": "committed", eventType: string, seq: Seq, } | { "kind": "abandoned" };

export type AttemptStart = { attemptId: string, turn: number, step: number, startedAfterSeq: Seq, };

export type Author = { id: string, name: string, email: string, };

export type Block = { "type": "text", text: string, } | { "type": "reasoning", text: string, } | { "type": "tool-call" } & ToolUse;

export type BlockType = "text" | "reasoning" | "tool-call";

export type CachedProjections = { kind: string, asOfSeq: Seq, values: Record<string, unknown>, };

export type Cancel = { sessionId: SessionRef, };

/**
 * `index` is the position of a block in the message.
 */
export type Chunk = { "type": "block-start", index: number, blockType: BlockType, } | { "type": "text-delta", index: number, text: string, } | { "type": "reasoning-delta", index: number, text: string, } | { "type": "tool-call-delta", index: number, id: string, name?: string, argumentsDelta: string, } | { "type": "block-end", index: number, block: Block, } | { "type": "usage", usage: Usage, } | { "type": "finish", reason: FinishReason, };

/**
 * A frame from a client on `/api/remote.mux`.
 */
export type ClientFrame = { "type": "open", streamId: string, endpoint: string, payload: { args: unknown }, } | { "type": "cancel", streamId: string, } | { "type": "item", streamId: string, value: unknown, } | { "type": "end", streamId: string, };

/**
 * Unknown fields are refused, so that a misspelt `permission` cannot pass for the default.
 */
export type Create = { 
/**
 * Only makes the call repeatable: the server makes the id.
 */
sessionId?: string, 
/**
 * The name of the tenant that the caller signed in to.
 */
tenant?: string, permission?: Permission, 
/**
 * Sent by dsh's clients, and ignored, as are `cwd` and `agentPreset`.
 */
workspaceId?: string, cwd?: string, agentPreset?: string, };

export type Created = { sessionId: SessionId, };

export type EndReason = { "kind": "completed" } | { "kind": "max-tokens" } | { "kind": "aborted", reason: AbortCause, } | { "kind": "error", error: Failure, } | { "kind": "interrupted" } | { "kind": "unknown" };

export type ErrorCode = "session/not-found" | "session/forbidden" | "session/queue-item-not-found" | "gateway/unauthenticated" | "gateway/forbidden" | "gateway/invocation-unavailable" | "gateway/input-invalid" | "gateway/too-large" | "gateway/rate-limited" | "gateway/unavailable" | "gateway/internal" | "stream/overflow";

export type EventRecord = { event: SessionEvent, };

/**
 * Why a model call or a turn failed. `code` is open; the constants are the ones that the host acts on.
 */
export type Failure = { code: string, message: string, status?: number, };

export type FinishReason = { "kind": "stop" } | { "kind": "tool-calls" } | { "kind": "max-tokens" } | { "kind": "error", failure: Failure, };

export type Follow = { address: Address, 
/**
 * Also send the reply while it is written.
 */
assistantStream?: boolean, 
/**
 * User and assistant messages: 50 by default, 500 at most.
 */
maxMessages?: number, 
/**
 * Stop earlier, at the first turn start where both minimums are met.
 */
turnWindow?: TurnWindow, 
/**
 * Give only later events, if they fit. The answer then says `resumed`.
 */
afterSeq?: Seq, };

/**
 * A snapshot first; then events whose `seq` rises by one, mixed with live frames.
 */
export type FollowItem = { "type": "snapshot" } & Snapshot | { "type": "event" } & EventRecord | { "type": "assistant-stream", frame: LiveFrame, };

export type Header = { version: number, id: string, createdAt: number, cwd?: string, isSeeded: boolean, delegationDepth: number, parentSession?: string, origin?: string, };

export type InboxList = "next-turn" | "next-step";

/**
 * Every change after `ready` is sent, so list the sessions once it has come.
 */
export type IndexItem = { "type": "ready" } | { "type": "upsert", row: Row, } | { "type": "remove", sessionId: SessionId, };

export type List = { 
/**
 * The `nextCursor` of the page before.
 */
cursor?: string, };

/**
 * Newest first.
 */
export type Listed = { items: Array<Row>, nextCursor?: string, };

export type LiveBaseline = { revision: number, activeAttempt?: ActiveAttempt, };

export type LiveFrame = { 
/**
 * Rises by one on every frame of a stream.
 */
revision: number, } & ({ "type": "start" } & AttemptStart | { "type": "chunk", attemptId: string, index: number, time: number, chunk: Chunk, } | { "type": "end", attemptId: string, index: number, outcome: AttemptOutcome, });

export type Me = { user: Author, tenant: string, role: TenantRole, 
/**
 * The replies come from the scripted model, because no real one is set.
 */
demo: boolean, };

export type Message = { id: string, role: Role, content: Array<Block>, source: Source, toolCallId?: string, isError?: boolean, };

/**
 * The step's model call will be made again, `delayMs` after this event's time.
 */
export type ModelRetry = { turn: number, step: number, 
/**
 * Counts from 1.
 */
retry: number, maxRetries: number, delayMs: number, failure: Failure, };

/**
 * One chunk, or a run of deltas to the same block. `dt` holds the gaps between neighbours, so it is one shorter.
 */
export type Packed = { "type": "chunk", time: number, chunk: Chunk, } | { "type": "text-chunks" } & TextRun | { "type": "reasoning-chunks" } & TextRun | { "type": "tool-call-chunks", time0: number, index: number, dt: Array<number>, id: string, name?: string, args: Array<string>, };

export type Page = { address: Address, 
/**
 * The newest event to give; by default the log's last.
 */
throughSeq?: Seq, 
/**
 * Give only events before this one.
 */
beforeSeq?: Seq, 
/**
 * User and assistant messages: 50 by default, 500 at most.
 */
maxMessages?: number, 
/**
 * Stop earlier, at the first turn start where both minimums are met.
 */
turnWindow?: TurnWindow, 
/**
 * Give only later events, if they fit. The answer then says `resumed`.
 */
afterSeq?: Seq, };

export type Part = { "type": "text", text: string, };

export type Permission = "read-only" | "ask" | "workspace-write";

export type PermissionPreset = { preset: Permission, by?: Author, };

/**
 * The projection `permissions`.
 */
export type Permissions = { currentValue: Permission, };

export type Placement = "queued" | "steering" | "context";

export type PresentUser = { id: UserId, name: string, tabs: number, };

export type Projections = { asOfSeq: Seq, values: Record<string, unknown>, };

export type Prompt = { 
/**
 * A repeat with the same id gets the first result and starts no second turn.
 */
requestId: string, sessionId: SessionRef, mode: PromptMode, content: Array<Part>, clientTimeZone?: string, };

export type PromptMode = "queue" | "steer";

export type QueueAction = { "kind": "remove" } | { "kind": "steer" } | { "kind": "edit", content: Array<Part>, };

export type QueueEntry = { id: string, placement: Placement, message: Message, 
/**
 * The text is cut; `session/queueItem` gives it whole.
 */
truncated?: boolean, };

export type QueueItem = { sessionId: SessionRef, itemId: string, };

/**
 * Events that are contiguous and ascending.
 */
export type Records = { records: Array<EventRecord>, 
/**
 * Older events exist.
 */
hasMore: boolean, resumed?: boolean, };

export type RemoteError = { code: ErrorCode, message: string, details: Record<string, unknown>, };

export type Rename = { sessionId: SessionRef, title: string, };

export type Renamed = { title: string, seq: Seq, };

export type Replacement = { "op": "replace", startSeq: Seq, endSeq: Seq, };

/**
 * What a provider needs to be given back with a reply that it wrote.
 */
export type Replay = { "api": "openai", field: string, } | { "api": "anthropic", seals: Array<Seal>, };

export type Resume = { sessionId: SessionRef, };

export type Role = "system" | "user" | "assistant" | "tool";

export type Row = { sessionId: SessionId, 
/**
 * Rises with every change of this row. Of two copies, keep the higher.
 */
version: number, 
/**
 * When the last prompt came, or else when the session was made.
 */
updatedAt: number, 
/**
 * Always true: any session can be prompted.
 */
agentAvailable: boolean, running: boolean, 
/**
 * An approval or a question waits for a person.
 */
waiting: boolean, 
/**
 * Nobody has prompted it yet.
 */
blank: boolean, parentSessionId?: SessionId, origin?: string, 
/**
 * Holds `title`.
 */
projections: CachedProjections, };

export type SandboxMode = { mode: Permission, };

export type Seal = { 
/**
 * The reasoning block's position in the message.
 */
block: number, signature: string, 
/**
 * Whether `signature` is the whole of a block that the provider withheld.
 */
redacted: boolean, };

/**
 * An event's position in its log, from 0 with no gaps. It also versions every fold of the log.
 */
export type Seq = number;

/**
 * A frame from the server on `/api/remote.mux`.
 */
export type ServerFrame = { "type": "item", streamId: string, value: unknown, } | { "type": "end", streamId: string, } | { "type": "error", streamId: string, error: RemoteError, };

export type SessionEvent = { seq: Seq, time: number, 
/**
 * Set on the events that the model sees.
 */
surfaceOp?: SurfaceOp, sourceEventSeqs?: Array<Seq>, 
/**
 * Set on the types that a reader may skip if it does not know them.
 */
ignorable?: boolean, } & ({ "type": "permission/preset", "data": PermissionPreset } | { "type": "sandbox/mode", "data": SandboxMode } | { "type": "approval/policy", "data": ApprovalPolicy } | { "type": "agent/inbox/spliced", "data": Splice } | { "type": "turn/start", "data": TurnRef } | { "type": "turn/end", "data": TurnEnd } | { "type": "step/start", "data": StepRef } | { "type": "step/end", "data": StepRef } | { "type": "system/message", "data": SystemMessage } | { "type": "user/message", "data": Message } | { "type": "assistant/message", "data": AssistantMessage } | { "type": "assistant/attempt", "data": AssistantAttempt } | { "type": "tool/call", "data": ToolCall } | { "type": "tool/result", "data": ToolResult } | { "type": "session/title", "data": Title } | { "type": "queue/paused", "data": Actor } | { "type": "queue/resumed", "data": Actor } | { "type": "model/retry", "data": ModelRetry } | { "type": "turn/recovered", "data": TurnRef });

/**
 * Made by the server and never reused, so a stale reference can never reach another person's session.
 */
export type SessionId = string;

/**
 * A session id as a caller typed it. Only an authorization check turns it into a `SessionId`.
 */
export type SessionRef = string;

export type Snapshot = { header: Header, 
/**
 * The newest seq.
 */
cursor: Seq, projections: Projections, assistantStream?: LiveBaseline, records: Array<EventRecord>, 
/**
 * Older events exist.
 */
hasMore: boolean, resumed?: boolean, };

/**
 * Where a message came from. `kind` is open: `user`, `model`, `tool`, `system-prompt`, or a kind of injected context.
 */
export type Source = { kind: string, 
/**
 * The `requestId` of the prompt.
 */
rpcId?: string, clientTimeZone?: string, author?: Author, provider?: string, model?: string, replay?: Replay, callId?: string, 
/**
 * One line that stands for injected context.
 */
summary?: string, };

export type Splice = { target: InboxList, start: number, removedCount?: number, inserted: Array<Message>, 
/**
 * `canceled` when a person took the removed messages out, and absent when the agent claimed them.
 */
outcome?: string, by?: Author, };

/**
 * Whole values. For each kind and key, `seq` is the event that last changed the value, and never falls.
 */
export type StateItem = { "type": "session/subscribed", sessionId: SessionId, lastSeq: Seq, } | { "type": "session/queue", sessionId: SessionId, seq: Seq, paused: boolean, items: Array<QueueEntry>, } | { "type": "session/projection", sessionId: SessionId, seq: Seq, key: string, value: unknown, } | { "type": "session/presence", sessionId: SessionId, users: Array<PresentUser>, };

/**
 * A step is one model call with the tools that it asks for. Turns and steps count from 1.
 */
export type StepRef = { turn: number, step: number, };

export type SurfaceOp = "append" | Replacement;

export type SystemMessage = { turn: number, step: number, message: Message, };

export type TenantRole = "admin" | "member";

export type TextRun = { time0: number, index: number, dt: Array<number>, texts: Array<string>, };

export type Title = { title: string, 
/**
 * The prompts that it was made from. Empty exactly when a person chose it.
 */
messageSeqs: Array<Seq>, source: TitleSource, };

export type TitleSource = { "kind": "fallback" } | { "kind": "provider", provider: string, } | { "kind": "user", author?: Author, };

/**
 * The projection `tokenUsage`: the sum over the whole session.
 */
export type TokenUsage = { uncachedInputTokens: number, outputTokens: number, cacheReadTokens: number, cacheWriteTokens: number, };

export type ToolCall = { turn: number, step: number, callId: string, name: string, arguments: string, };

export type ToolError = { name?: string, code: string, };

export type ToolResult = { turn: number, step: number, message: Message, 
/**
 * What the tool's presenter needs beyond the text.
 */
meta?: unknown, error?: ToolError, };

export type ToolUse = { id: string, name: string, 
/**
 * Exactly what the model wrote, which need not be valid JSON.
 */
arguments: string, };

export type TurnEnd = { turn: number, reason: EndReason, };

export type TurnRef = { turn: number, };

export type TurnWindow = { minMessages: number, minTurns: number, };

export type UpdateQueue = { sessionId: SessionRef, itemId: string, action: QueueAction, };

export type Usage = { 
/**
 * Without the tokens that a cache served or took.
 */
inputTokens: number, outputTokens: number, cacheReadTokens?: number, cacheWriteTokens?: number, };

/**
 * A person, who may belong to several tenants.
 */
export type UserId = string;

export type WatchIndex = Record<symbol, never>;

export type WatchState = { sessionId: SessionRef, };

export type WhoAmI = Record<symbol, never>;

export type WholeItem = { item: QueueEntry, };
