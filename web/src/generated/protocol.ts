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
  "session/emit": { key: "request"; args: Emit; output: Emitted };
  "plugins/list": { key: "request"; args: ListPlugins; output: Plugins };
  "session/search": { key: "request"; args: Search; output: Found };
  "session/pin": { key: "request"; args: Pin; output: Accepted };
  "session/archive": { key: "request"; args: Archive; output: Accepted };
  "session/delete": { key: "request"; args: Delete; output: Accepted };
  "session/fork": { key: "request"; args: Fork; output: Created };
  "session/approve": { key: "request"; args: Approve; output: Accepted };
  "session/answer": { key: "request"; args: Answer; output: Accepted };
  "session/setPermission": { key: "request"; args: SetPermission; output: Accepted };
  "session/modelCatalog": { key: "request"; args: GetModelCatalog; output: ModelCatalog };
  "session/selectModel": { key: "request"; args: SelectModel; output: Selected };
  "session/attachment": { key: "request"; args: GetAttachment; output: AttachmentData };
  "subagents/prompt": { key: "request"; args: PromptSubagent; output: Delivered };
  "commands/list": { key: ""; args: ListCommands; output: Array<CommandInfo> };
  "commands/execute": { key: ""; args: ExecuteCommand; output: CommandStarted };
  "job/kill": { key: "request"; args: KillJob; output: Accepted };
  "workspace/list": { key: "request"; args: ListFiles; output: Directory };
  "workspace/find": { key: "request"; args: FindFiles; output: Paths };
  "workspace/read": { key: "request"; args: ReadFile; output: FileText };
  "workspace/diff": { key: "request"; args: GetDiff; output: TurnDiff };
  "gitCredentials/set": { key: "request"; args: SetGitCredential; output: Accepted };
  "gitCredentials/remove": { key: "request"; args: RemoveGitCredential; output: Accepted };
  "gitCredentials/list": { key: "request"; args: ListGitCredentials; output: GitCredentials };
  "tenant/allowedHosts": { key: "request"; args: GetAllowedHosts; output: AllowedHosts };
  "tenant/setAllowedHosts": { key: "request"; args: AllowedHosts; output: AllowedHosts };
  "session/share": { key: "request"; args: Share; output: Accepted };
  "session/shares": { key: "request"; args: ListShares; output: Shares };
  "user/switchTenant": { key: "request"; args: SwitchTenant; output: Accepted };
  "user/signOut": { key: "request"; args: SignOut; output: Accepted };
  "credentials/list": { key: "request"; args: ListCredentials; output: Credentials };
  "credentials/createToken": { key: "request"; args: CreateToken; output: NewToken };
  "credentials/createLink": { key: "request"; args: CreateLink; output: NewLink };
  "credentials/revoke": { key: "request"; args: RevokeCredential; output: Accepted };
  "tenant/people": { key: "request"; args: FindPeople; output: People };
  "tenant/members": { key: "request"; args: ListMembers; output: Members };
  "tenant/invite": { key: "request"; args: Invite; output: Invited };
  "tenant/setRole": { key: "request"; args: SetRole; output: Accepted };
  "tenant/setMemberBudget": { key: "request"; args: SetMemberBudget; output: Accepted };
  "tenant/removeMember": { key: "request"; args: RemoveMember; output: Accepted };
  "tenant/handOver": { key: "request"; args: HandOver; output: Accepted };
  "tenant/policy": { key: "request"; args: GetPolicy; output: Policy };
  "tenant/setPolicy": { key: "request"; args: Policy; output: Accepted };
  "tenant/providers": { key: "request"; args: ListProviders; output: Providers };
  "tenant/setProvider": { key: "request"; args: SetProvider; output: Accepted };
  "tenant/removeProvider": { key: "request"; args: RemoveProvider; output: Accepted };
  "tenant/setDefaultModel": { key: "request"; args: SetDefaultModel; output: Accepted };
  "tenant/usage": { key: "request"; args: GetUsage; output: UsageReport };
  "tenant/audit": { key: "request"; args: GetAudit; output: AuditPage };
  "tenant/delete": { key: "request"; args: DeleteTenant; output: Accepted };
  "operator/nodes": { key: "request"; args: ListNodes; output: Nodes };
  "operator/drain": { key: "request"; args: DrainNode; output: Accepted };
  "operator/sessions": { key: "request"; args: ListPlacements; output: Placements };
}

export interface Streams {
  "session/follow": { key: "request"; args: Follow; output: FollowItem };
  "session/state": { key: "request"; args: WatchState; output: StateItem };
  "session/index": { key: "request"; args: WatchIndex; output: IndexItem };
  "job/follow": { key: "request"; args: FollowJob; output: JobItem };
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

/**
 * The public hosts that the tenant's agents may reach without an approval.
 */
export type AllowedHosts = { hosts: Array<string>, };

export type Answer = { sessionId: SessionRef, questionId: string, answers: Array<Reply>, };

export type ApprovalAsked = { id: string, toolName: string, callId: string, reason?: string, 
/**
 * Absent when it is the call itself that needs approval.
 */
subject?: ApprovalSubject, };

export type ApprovalDecided = { id: string, outcome: ApprovalOutcome, by?: Author, };

export type ApprovalOutcome = "allowed-once" | "rejected" | "cancelled";

export type ApprovalPolicy = { policy: string, };

export type ApprovalSubject = { "kind": "host", host: string, } | { "kind": "push", url: string, refs: Array<string>, credentialOf?: UserId, };

/**
 * The first decision wins.
 */
export type Approve = { sessionId: SessionRef, approvalId: string, outcome: ApprovalOutcome, };

export type Archive = { sessionId: SessionRef, archived: boolean, };

/**
 * A model call that gave no message: it failed, or was cancelled before it said anything.
 */
export type AssistantAttempt = { turn: number, step: number, stream: Array<Packed>, attemptId?: string, };

export type AssistantMessage = { turn: number, step: number, message: Message, usage?: Usage, stream: Array<Packed>, 
/**
 * A cancel cut the reply short.
 */
interrupted?: boolean, attemptId?: string, };

export type Attachment = { attachmentId: BlobId, name?: string, mediaType?: string, bytes?: number, width?: number, height?: number, };

export type AttachmentData = { attachment: Attachment, 
/**
 * In base64.
 */
data: string, };

export type AttemptOutcome = { "kind": "committed", eventType: string, seq: Seq, } | { "kind": "abandoned" };

export type AttemptStart = { attemptId: string, turn: number, step: number, startedAfterSeq: Seq, };

export type AuditAction = "sign-in" | "credential-created" | "credential-revoked" | "share" | "approval" | "export" | "session-deleted" | "member-added" | "member-removed" | "role-changed" | "budget-changed" | "hand-over" | "policy-changed" | "hosts-changed" | "provider-changed" | "provider-removed" | "default-model-changed";

/**
 * It never holds what was said or run in a session.
 */
export type AuditEntry = { at: number, 
/**
 * A person's email or name, `operator`, or `retention`.
 */
actor: string, action: AuditAction, 
/**
 * A person, a session's id or a name.
 */
subject: string, detail: string, };

/**
 * Newest first.
 */
export type AuditPage = { items: Array<AuditEntry>, nextCursor?: number, };

export type Author = { id: string, name: string, 
/**
 * Empty if the identity provider has verified none.
 */
email: string, };

/**
 * `sha256:` and the hash of an attachment or a long output. Like a checkpoint, it opens nothing outside its session.
 */
export type BlobId = string;

export type Block = { "type": "text", text: string, } | { "type": "reasoning", text: string, } | { "type": "tool-call" } & ToolUse | { "type": "image", attachment: Attachment, } | { "type": "file", attachment: Attachment, };

export type BlockType = "text" | "reasoning" | "tool-call";

/**
 * Of this month.
 */
export type Budget = { usedTokens: number, monthlyTokens?: number, };

export type CachedProjections = { kind: string, asOfSeq: Seq, values: Record<string, unknown>, };

export type CallCard = { "card": "generic", title: string, detail?: string, } | { "card": "terminal", command: string, description?: string, cwd?: string, background: boolean, } | { "card": "diff", title: string, diffs: Array<TextDiff>, };

export type Cancel = { sessionId: SessionRef, };

/**
 * A saved state of a workspace. It is looked up under the session's own prefix, so knowing one gives no access.
 */
export type CheckpointId = string;

export type Choice = { label: string, description?: string, };

/**
 * `index` is the position of a block in the message.
 */
export type Chunk = { "type": "block-start", index: number, blockType: BlockType, } | { "type": "text-delta", index: number, text: string, } | { "type": "reasoning-delta", index: number, text: string, } | { "type": "tool-call-delta", index: number, id: string, name?: string, argumentsDelta: string, } | { "type": "block-end", index: number, block: Block, } | { "type": "usage", usage: Usage, } | { "type": "finish", reason: FinishReason, };

/**
 * A frame from a client on `/api/remote.mux`.
 */
export type ClientFrame = { "type": "open", streamId: string, endpoint: string, payload: { args: unknown }, } | { "type": "cancel", streamId: string, } | { "type": "item", streamId: string, value: unknown, } | { "type": "end", streamId: string, };

export type CommandDone = { commandId: string, 
/**
 * `success` or `error`.
 */
kind: string, text?: string, };

export type CommandInfo = { definitionId: string, name: string, description: string, input?: CommandInput, };

export type CommandInput = { hint: string, };

export type CommandResult = { 
/**
 * `success` or `error`.
 */
kind: string, text?: string, };

export type CommandRun = { commandId: string, name: string, args?: string, source: Source, };

/**
 * A command that takes time logs its real result later, in `command/done`.
 */
export type CommandStarted = { commandId: string, result: CommandResult, };

export type CompactionCause = "command" | "pressure" | "overflow";

export type CompactionRef = { compactionId: string, 
/**
 * Null between turns.
 */
turn: number | null, };

/**
 * A summary is being written. It ends with `compaction/end` or `compaction/failed`.
 */
export type CompactionRequested = { cause: CompactionCause, commandId?: string, };

export type CompactionSummary = { compactionId: string, summary: Array<Block>, shadowedRange: SeqRange, shadowedSeqs: Array<Seq>, shadowedTokenCount: number, usage?: Usage, provider: string, model: string, };

/**
 * The projection `contextPressure`.
 */
export type ContextPressure = { 
/**
 * The context's size at the last reply, as the provider counted it.
 */
pressureTokens?: number, 
/**
 * With an estimate of what was added since.
 */
projectedTokens: number, contextWindow?: number, };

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
 * Without it, the workspace is empty.
 */
workspace?: Repository, model?: ModelRef, 
/**
 * Sent by dsh's clients, and ignored, as are `cwd` and `agentPreset`.
 */
workspaceId?: string, cwd?: string, agentPreset?: string, };

/**
 * A link that signs the caller in on another device. It needs a sign-in by link, and works once, within 15 minutes.
 */
export type CreateLink = Record<symbol, never>;

/**
 * An API token for the caller, in this tenant. One that is made with a token does not outlive that.
 */
export type CreateToken = { name: string, 
/**
 * 90 by default, 366 at most.
 */
expiresInDays?: number, 
/**
 * The BLAKE3 hash, in hex, of a token that a terminal has made up and waits with. That is then the token.
 */
tokenHash?: string, };

export type Created = { sessionId: SessionId, };

export type CredentialInfo = { id: string, kind: CredentialKind, 
/**
 * What its maker called a token, or the `User-Agent` of a sign-in.
 */
name: string, tenant: string, createdAt: number, 
/**
 * To the hour.
 */
usedAt?: number, expiresAt?: number, 
/**
 * The call was made with it.
 */
current: boolean, };

export type CredentialKind = "token" | "link" | "sign-in";

/**
 * Newest first.
 */
export type Credentials = { items: Array<CredentialInfo>, };

/**
 * Removes a session with its subagents, files and attachments, for good. Its forks stay.
 */
export type Delete = { sessionId: SessionRef, };

/**
 * Removes the tenant with its people's credentials, sessions, files, usage and audit log, for good.
 */
export type DeleteTenant = { 
/**
 * The tenant's name, as a confirmation.
 */
name: string, };

export type Delivered = { messageId: string, };

/**
 * Directories first, then by name.
 */
export type Directory = { entries: Array<DirectoryEntry>, truncated: boolean, };

export type DirectoryEntry = { name: string, kind: EntryKind, bytes: number, modifiedAt: number, };

/**
 * The node hands its sessions over and exits, as on SIGTERM.
 */
export type DrainNode = { 
/**
 * Its id or its address.
 */
node: string, };

/**
 * Appends a plugin's or an integration's own event. It is ignorable, and the model never sees it.
 */
export type Emit = { sessionId: SessionRef, 
/**
 * Starts with `x-`, such as `x-review/progress`.
 */
type: string, data: Record<string, unknown>, };

export type Emitted = { seq: Seq, };

export type EndReason = { "kind": "completed" } | { "kind": "max-tokens" } | { "kind": "aborted", reason: AbortCause, } | { "kind": "error", error: Failure, } | { "kind": "interrupted" } | { "kind": "unknown" };

export type EndSeed = { 
/**
 * The events before this one were copied from the session that this was forked from.
 */
inherited?: boolean, };

export type EntryKind = "directory" | "file" | "symlink" | "other";

export type ErrorCode = "session/not-found" | "session/forbidden" | "session/queue-item-not-found" | "interaction/not-found" | "interaction/settled" | "session/resource-not-found" | "workspace/failed" | "tenant/budget-exceeded" | "gateway/unauthenticated" | "gateway/forbidden" | "gateway/invocation-unavailable" | "gateway/input-invalid" | "gateway/too-large" | "gateway/rate-limited" | "gateway/unavailable" | "gateway/internal" | "stream/overflow";

export type EventRecord = { event: SessionEvent, view?: ToolView, };

export type ExecuteCommand = { 
/**
 * The session's id.
 */
agentId: SessionRef, 
/**
 * Such as `/compact`.
 */
line: string, };

/**
 * Why a model call or a turn failed. `code` is open; the constants are the ones that the host acts on.
 */
export type Failure = { code: string, message: string, status?: number, };

export type FileDiff = { path: string, status: FileStatus, added: number, deleted: number, 
/**
 * The hunks of a unified diff. Absent for a file that is not text, or too large.
 */
patch?: string, };

export type FileMatches = { path: string, matches: Array<LineMatch>, };

export type FileStatus = "added" | "modified" | "deleted";

export type FileText = { 
/**
 * Absent if the file is not text.
 */
text?: string, bytes: number, truncated: boolean, };

/**
 * Finds files whose path holds `query`, in any letter case. What git ignores is left out.
 */
export type FindFiles = { sessionId: SessionRef, query: string, };

/**
 * The people that the caller can share with, whose name or email holds `query`.
 */
export type FindPeople = { query?: string, };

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
afterSeq?: Seq, 
/**
 * Add a `view` to each tool event's record.
 */
views?: boolean, };

/**
 * A snapshot first; then events whose `seq` rises by one, mixed with live frames.
 */
export type FollowItem = { "type": "snapshot" } & Snapshot | { "type": "event" } & EventRecord | { "type": "assistant-stream", frame: LiveFrame, };

export type FollowJob = { sessionId: SessionRef, jobId: string, 
/**
 * The byte of the output to start at.
 */
from?: number, };

/**
 * Copies the log and the files as they were at the end of a turn.
 */
export type Fork = { sessionId: SessionRef, 
/**
 * The last turn that ended at or before this seq; by default the newest.
 */
atSeq?: Seq, };

/**
 * The newest hit of each session, most recently prompted session first.
 */
export type Found = { items: Array<Hit>, hasMore: boolean, };

export type GetAllowedHosts = Record<symbol, never>;

export type GetAttachment = { sessionId: SessionRef, attachmentId: BlobId, };

/**
 * `GET /api/audit.csv` takes the same in its query.
 */
export type GetAudit = { action?: AuditAction, 
/**
 * Part of the actor or the subject, in any letter case.
 */
text?: string, from?: number, to?: number, 
/**
 * The `nextCursor` of the page before.
 */
cursor?: number, };

export type GetDiff = { sessionId: SessionRef, turn: number, };

export type GetModelCatalog = Record<symbol, never>;

export type GetPolicy = Record<symbol, never>;

/**
 * An admin gets everybody's usage, and a member their own. `GET /api/usage.csv` takes the same in its query.
 */
export type GetUsage = { 
/**
 * A moment of the first day; by default the month's first. At most 366 days are given.
 */
from?: number, 
/**
 * A moment of the last day; by default today.
 */
to?: number, };

export type GitCredential = { url: string, username: string, };

/**
 * Tokens are never sent back.
 */
export type GitCredentials = { items: Array<GitCredential>, };

export type Guest = { user: Author, role: SessionRole, };

/**
 * Gives all sessions of a leaver to a member.
 */
export type HandOver = { from: UserId, to: UserId, };

export type Header = { version: number, id: string, createdAt: number, cwd?: string, isSeeded: boolean, delegationDepth: number, parentSession?: string, origin?: string, };

export type Hit = { sessionId: SessionId, seq: Seq, snippet: string, row: Row, };

/**
 * The answer of `POST /api/session.import`.
 */
export type ImportResult = { sessionId: SessionId, 
/**
 * What was left out or closed.
 */
warnings?: Array<string>, };

/**
 * The events before this one came from a file. Their approvals, repository and checkpoints count for nothing here.
 */
export type Imported = { by?: Author, 
/**
 * Where its files were.
 */
cwd?: string, 
/**
 * The id here of each subagent, by the id that those events give it.
 */
subagents: { [key in string]: SessionId }, };

export type InboxList = "next-turn" | "next-step";

/**
 * Every change after `ready` is sent, so list the sessions once it has come.
 */
export type IndexItem = { "type": "ready" } | { "type": "upsert", row: Row, } | { "type": "remove", sessionId: SessionId, };

/**
 * Adds a person. Inviting somebody who has not come yet replaces their link.
 */
export type Invite = { email: string, role?: TenantRole, };

export type Invited = { userId: UserId, 
/**
 * Relative to the page. It works once, within a week. Somebody who signs in through the provider gets none.
 */
link?: string, };

/**
 * A command. One in the foreground is a job too, so that its output can be followed.
 */
export type Job = { jobId: string, 
/**
 * The session's id.
 */
owner: string, kind: string, label: string, startedAt: number, toolCall?: JobOrigin, background?: boolean, };

/**
 * `opened`, then output, then `status` when the job has ended, and with it the stream.
 */
export type JobItem = { "type": "opened", job: OpenedJob, from: number, } | { "type": "output", chunks: Array<OutputChunk>, next: number, } | { "type": "status", job: JobRow, };

export type JobOrigin = { callId: string, rootCallId: string, };

/**
 * A running command, or a background job that ended lately.
 */
export type JobRow = { id: string, kind: string, label: string, status: JobStatus, detail?: string, startedAt: number, finishedAt?: number, 
/**
 * The tool call that started it.
 */
callId?: string, background: boolean, };

export type JobSettled = { finishedAt: number, status: JobStatus, detail?: string, 
/**
 * All that it printed, unless that is short enough to be in the tool's result.
 */
output?: BlobId, jobId: string, 
/**
 * The session's id.
 */
owner: string, kind: string, label: string, startedAt: number, toolCall?: JobOrigin, background?: boolean, };

export type JobStatus = "running" | "stopping" | "completed" | "killed" | "failed";

export type JobStopping = { jobId: string, 
/**
 * Absent when the agent stopped it.
 */
by?: Author, };

export type KillJob = { sessionId: SessionRef, jobId: string, };

export type LineMatch = { lineNumber: number, line: string, };

export type List = { 
/**
 * The `nextCursor` of the page before.
 */
cursor?: string, 
/**
 * List the archived sessions instead of the others.
 */
archived?: boolean, };

export type ListCommands = { 
/**
 * The session's id.
 */
agentId: SessionRef, };

export type ListCredentials = Record<symbol, never>;

export type ListFiles = { sessionId: SessionRef, path?: string, };

export type ListGitCredentials = Record<symbol, never>;

export type ListMembers = Record<symbol, never>;

export type ListNodes = Record<symbol, never>;

export type ListPlacements = { 
/**
 * A node's id or address.
 */
node?: string, };

export type ListPlugins = Record<symbol, never>;

export type ListProviders = Record<symbol, never>;

export type ListShares = { sessionId: SessionRef, };

/**
 * Pinned first, then newest first.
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
 * The tenants that this sign-in can switch to, this one too.
 */
tenants: Array<string>, 
/**
 * May use the `operator/` calls.
 */
operator: boolean, 
/**
 * The replies come from the scripted model, because no real one is set.
 */
demo: boolean, 
/**
 * The milliseconds for which the credential is good at least, unless it is revoked. Absent if it has no end.
 */
expiresIn?: number, };

export type MemberInfo = { user: Author, role: TenantRole, standing: Standing, 
/**
 * The identity provider's rules give this role, so an admin cannot lower it.
 */
roleByRule: boolean, 
/**
 * Their own budget, in place of the tenant's `personMonthlyTokens`.
 */
monthlyTokens?: number, 
/**
 * This month.
 */
usedTokens: number, 
/**
 * How many sessions a leaver still owns.
 */
sessions?: number, };

export type Members = { items: Array<MemberInfo>, };

export type Message = { id: string, role: Role, content: Array<Block>, source: Source, toolCallId?: string, isError?: boolean, };

export type ModelCatalog = { default: ModelRef, routableProviders: Array<string>, groups: Array<ModelGroup>, failures: Array<string>, };

export type ModelChosen = { by?: Author, provider: string, model: string, };

/**
 * Logged before a model call when the model or its window differs from the last call's.
 */
export type ModelContext = { contextWindow: number, provider: string, model: string, };

export type ModelGroup = { id: string, name: string, models: Array<ModelInfo>, };

export type ModelInfo = { id: string, name: string, contextWindow: number, };

export type ModelRef = { provider: string, model: string, };

/**
 * The step's model call will be made again, `delayMs` after this event's time.
 */
export type ModelRetry = { turn: number, step: number, 
/**
 * Counts from 1.
 */
retry: number, maxRetries: number, delayMs: number, failure: Failure, };

/**
 * The projection `modelSelection`.
 */
export type ModelSelection = { lastUsed: ModelRef | null, 
/**
 * Null stands for `lastUsed`, or for the catalog's default if that is null or gone.
 */
next: ModelRef | null, };

export type NewLink = { 
/**
 * Relative to the page.
 */
link: string, };

export type NewToken = { id: string, 
/**
 * It cannot be read again. Empty if `tokenHash` was given.
 */
token: string, expiresAt?: number, };

/**
 * One life of a host process. A node that was given up for dead comes back under a new id.
 */
export type NodeId = string;

export type NodeInfo = { id: NodeId, address: string, version: string, joinedAt: number, 
/**
 * Since its last heartbeat.
 */
silenceMs: number, draining: boolean, 
/**
 * The root sessions that it owns.
 */
sessions: number, runningTurns: number, };

export type Nodes = { items: Array<NodeInfo>, };

export type Notice = { message: string, };

export type NumberedLine = { number: number, text: string, };

export type OpenedJob = { output: OutputExtent, id: string, kind: string, label: string, status: JobStatus, detail?: string, startedAt: number, finishedAt?: number, 
/**
 * The tool call that started it.
 */
callId?: string, background: boolean, };

/**
 * An item of the projection `turnOutline`, which holds the newest turns.
 */
export type OutlineTurn = { turn: number, 
/**
 * Its `turn/start`.
 */
seq: Seq, prompt: string, response: string, 
/**
 * It changed files, so `workspace/diff` has something to show.
 */
changedFiles: boolean, };

export type OutputChunk = { 
/**
 * Its first byte's offset.
 */
at: number, text: string, 
/**
 * Always `stdout`: a command's two outputs share one pipe, so that they keep their order.
 */
channel: string, };

/**
 * Byte offsets.
 */
export type OutputExtent = { 
/**
 * Always 0: no output is dropped from the start.
 */
earliest: number, 
/**
 * Where the stream's first piece ends.
 */
total: number, };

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
afterSeq?: Seq, 
/**
 * Add a `view` to each tool event's record.
 */
views?: boolean, };

export type Part = { "type": "text", text: string, } | { "type": "image", mediaType?: string, data: string, name?: string, } | { "type": "file", receiptId: string, } | { "type": "session", sessionId: SessionRef, };

export type Paths = { paths: Array<string>, truncated: boolean, };

export type PendingApproval = { approvalId: string, callId: string, toolName: string, reason?: string, 
/**
 * Set when it is not the call itself that needs approval.
 */
subject?: ApprovalSubject, };

export type PendingQuestion = { questionId: string, callId: string, questions: Array<Question>, };

export type People = { items: Array<Author>, };

/**
 * From the tightest to the loosest.
 */
export type Permission = "read-only" | "ask" | "workspace-write";

export type PermissionPreset = { preset: Permission, by?: Author, };

/**
 * The projection `permissions`.
 */
export type Permissions = { currentValue: Permission, };

export type Pin = { sessionId: SessionRef, pinned: boolean, };

export type PlacedSession = { sessionId: SessionId, tenant: string, 
/**
 * The email or the name of the person who owns it.
 */
person: string, 
/**
 * The node's address.
 */
node?: string, running: boolean, waiting: boolean, events: number, changedAt: number, };

export type Placement = "queued" | "steering" | "context";

/**
 * The sessions that a node owns or that need one, running ones first.
 */
export type Placements = { items: Array<PlacedSession>, truncated: boolean, };

export type Plugin = { 
/**
 * The file's name without its extension.
 */
id: string, 
/**
 * Relative to the page. It holds the revision, so it is cached for ever.
 */
url: string, revision: string, };

/**
 * The boot manifest: the ES modules in the operator's plugin directory.
 */
export type Plugins = { plugins: Array<Plugin>, };

/**
 * What is absent has no limit. Setting it replaces all of it.
 */
export type Policy = { 
/**
 * Input, output and cached tokens together, in a calendar month by UTC.
 */
monthlyTokens?: number, personMonthlyTokens?: number, 
/**
 * A session is deleted when it has not changed for this long.
 */
sessionDays?: number, auditDays?: number, };

export type PresentUser = { id: UserId, name: string, tabs: number, };

export type Projections = { asOfSeq: Seq, values: Record<string, unknown>, };

export type Prompt = { 
/**
 * A repeat with the same id gets the first result and starts no second turn.
 */
requestId: string, sessionId: SessionRef, mode: PromptMode, content: Array<Part>, clientTimeZone?: string, };

export type PromptMode = "queue" | "steer";

/**
 * `session/prompt` for a subagent, as dsh spells it.
 */
export type PromptSubagent = { requestId: string, childSessionId: SessionRef, delivery: PromptMode, content: Array<Part>, };

export type ProviderApi = "openai" | "anthropic";

/**
 * Keys are never sent back.
 */
export type ProviderInfo = { hasKey: boolean, name: string, api: ProviderApi, 
/**
 * The base URL, such as `https://api.openai.com/v1`. It must be public, or allowed by the operator.
 */
url: string, models: Array<ProviderModel>, };

export type ProviderModel = { id: string, 
/**
 * 200,000 by default.
 */
contextWindow?: number, maxTokens?: number, };

export type Providers = { items: Array<ProviderInfo>, 
/**
 * Absent for the operator's default.
 */
default?: ModelRef, };

export type Question = { id: string, question: string, header?: string, options?: Array<Choice>, multiSelect?: boolean, };

/**
 * The answers themselves are the tool's result.
 */
export type QuestionAnswered = { id: string, by: Author, };

export type QuestionAsked = { id: string, callId: string, questions: Array<Question>, };

export type QueueAction = { "kind": "remove" } | { "kind": "steer" } | { "kind": "edit", content: Array<Part>, };

export type QueueEntry = { id: string, placement: Placement, message: Message, 
/**
 * The text is cut; `session/queueItem` gives it whole.
 */
truncated?: boolean, };

export type QueueItem = { sessionId: SessionRef, itemId: string, };

export type ReadFile = { sessionId: SessionRef, path: string, };

export type ReadResult = { path: string, offset: number, lines: Array<NumberedLine>, totalLines: number, };

/**
 * `POST /api/session/uploadFileBinary` answers `{ok: true, value}` with this.
 */
export type Receipt = { receiptId: string, file: Attachment, };

/**
 * Events that are contiguous and ascending.
 */
export type Records = { records: Array<EventRecord>, 
/**
 * Older events exist.
 */
hasMore: boolean, resumed?: boolean, };

export type Reference = { sessionId: string, title?: string, 
/**
 * That session's text when the prompt was sent. It moves to a message of its own when the prompt is claimed.
 */
transcript?: string, };

export type RemoteError = { code: ErrorCode, message: string, details: Record<string, unknown>, };

export type RemoveGitCredential = { url: string, };

/**
 * Ends a person's credentials and shares. Their sessions stay, and no rule admits them until they are invited.
 */
export type RemoveMember = { userId: UserId, };

export type RemoveProvider = { name: string, };

export type Rename = { sessionId: SessionRef, title: string, };

export type Renamed = { title: string, seq: Seq, };

export type Replacement = { "op": "replace", startSeq: Seq, endSeq: Seq, };

/**
 * What a provider needs to be given back with a reply that it wrote.
 */
export type Replay = { "api": "openai", field: string, } | { "api": "anthropic", seals: Array<Seal>, };

export type Reply = { 
/**
 * The id of one of the questions.
 */
id: string, 
/**
 * The labels of the chosen options.
 */
selected: Array<string>, custom?: string, };

export type Repository = { 
/**
 * An http or https URL. `git@host:path` is read as https.
 */
git: string, 
/**
 * A branch, a tag or a commit; by default the repository's head.
 */
ref?: string, };

export type ResultCard = { "card": "generic", text: string, 
/**
 * The subagent that did the work.
 */
sessionId?: string, } | { "card": "terminal", output: string, exitCode?: number, whole?: BlobId, } | { "card": "diff", diffs: Array<TextDiff>, } | { "card": "search" } & SearchResult | { "card": "read" } & ReadResult | { "card": "web" } & WebResult;

export type Resume = { sessionId: SessionRef, };

export type RevokeCredential = { id: string, };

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
blank: boolean, pinned: boolean, archived: boolean, 
/**
 * What it was forked from, or with `origin: "subagent"`, what started it.
 */
parentSessionId?: SessionId, origin?: string, 
/**
 * The caller's.
 */
role: SessionRole, 
/**
 * The name of the person who owns it, if that is somebody else.
 */
owner?: string, 
/**
 * Somebody besides its owner can see it.
 */
shared: boolean, 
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
 * Finds the messages and titles that hold every word of the query, or in Chinese, Japanese and Korean, every pair of
 * neighbouring characters. The last word may be unfinished.
 */
export type Search = { query: string, };

export type SearchResult = { "shape": "matches", files: Array<FileMatches>, truncated: boolean, total: number, } | { "shape": "paths", paths: Array<string>, truncated: boolean, total: number, };

/**
 * Holds from the next model call on.
 */
export type SelectModel = { sessionId: SessionRef, provider: string, model: string, };

export type Selected = { selected: ModelRef, };

/**
 * An event's position in its log, from 0 with no gaps. It also versions every fold of the log.
 */
export type Seq = number;

export type SeqRange = { start: Seq, end: Seq, };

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
ignorable?: boolean, } & ({ "type": "permission/preset", "data": PermissionPreset } | { "type": "sandbox/mode", "data": SandboxMode } | { "type": "approval/policy", "data": ApprovalPolicy } | { "type": "agent/inbox/spliced", "data": Splice } | { "type": "turn/start", "data": TurnRef } | { "type": "turn/end", "data": TurnEnd } | { "type": "step/start", "data": StepRef } | { "type": "step/end", "data": StepRef } | { "type": "system/message", "data": SystemMessage } | { "type": "user/message", "data": Message } | { "type": "assistant/message", "data": AssistantMessage } | { "type": "assistant/attempt", "data": AssistantAttempt } | { "type": "tool/call", "data": ToolCall } | { "type": "tool/result", "data": ToolResult } | { "type": "session/title", "data": Title } | { "type": "session/end-seed", "data": EndSeed } | { "type": "approval/asked", "data": ApprovalAsked } | { "type": "approval/decided", "data": ApprovalDecided } | { "type": "job/registered", "data": Job } | { "type": "job/settled", "data": JobSettled } | { "type": "todo/write", "data": TodoWrite } | { "type": "subagent/catalog", "data": SubagentCatalog } | { "type": "subagent/descriptor", "data": SubagentDescriptor } | { "type": "workspace/changes", "data": WorkspaceChanges } | { "type": "command/run", "data": CommandRun } | { "type": "command/done", "data": CommandDone } | { "type": "compaction/start", "data": CompactionRef } | { "type": "compaction/summary", "data": CompactionSummary } | { "type": "compaction/end", "data": CompactionRef } | { "type": "queue/paused", "data": Actor } | { "type": "queue/resumed", "data": Actor } | { "type": "model/retry", "data": ModelRetry } | { "type": "model/chosen", "data": ModelChosen } | { "type": "model/context", "data": ModelContext } | { "type": "turn/recovered", "data": TurnRef } | { "type": "turn/cancelled", "data": Actor } | { "type": "tool/started", "data": ToolStarted } | { "type": "question/asked", "data": QuestionAsked } | { "type": "question/answered", "data": QuestionAnswered } | { "type": "job/stopping", "data": JobStopping } | { "type": "workspace/requested", "data": Repository } | { "type": "workspace/cloned", "data": WorkspaceCloned } | { "type": "workspace/clone-failed", "data": Notice } | { "type": "workspace/saved", "data": WorkspaceSaved } | { "type": "workspace/waiting", "data": Notice } | { "type": "compaction/requested", "data": CompactionRequested } | { "type": "compaction/failed", "data": Notice } | { "type": "session/imported", "data": Imported });

/**
 * Made by the server and never reused, so a stale reference can never reach another person's session.
 */
export type SessionId = string;

/**
 * A session id as a caller typed it. Only an authorization check turns it into a `SessionId`.
 */
export type SessionRef = string;

/**
 * Each role can do all that those before it can.
 */
export type SessionRole = "viewer" | "prompter" | "approver" | "owner";

/**
 * The projection `sessionStats`.
 */
export type SessionStats = { turns: number, steps: number, llmMs: number, toolMs: number, 
/**
 * The sum of the waits for a first token, over `ttftSteps` steps.
 */
ttftMs: number, ttftSteps: number, decodeMs: number, decodeTokens: number, };

/**
 * The model that sessions begin with, unless they choose one.
 */
export type SetDefaultModel = { model?: ModelRef, };

/**
 * Stores a credential for the caller's clones and pushes, in place of any for the same URL.
 */
export type SetGitCredential = { 
/**
 * It serves repositories at or under this URL, such as `https://github.com/acme`. The longest match wins.
 */
url: string, username?: string, token: string, };

export type SetMemberBudget = { userId: UserId, 
/**
 * Absent for the tenant's `personMonthlyTokens`.
 */
monthlyTokens?: number, };

/**
 * Holds from the next tool call on, for the session's subagents too.
 */
export type SetPermission = { sessionId: SessionRef, permission: Permission, };

/**
 * Adds a provider, or replaces the one with this name.
 */
export type SetProvider = { 
/**
 * Absent to keep the stored key, which needs the same `url`. Empty for no key.
 */
key?: string, name: string, api: ProviderApi, 
/**
 * The base URL, such as `https://api.openai.com/v1`. It must be public, or allowed by the operator.
 */
url: string, models: Array<ProviderModel>, };

export type SetRole = { userId: UserId, role: TenantRole, };

/**
 * It holds for the session's subagents too.
 */
export type Share = { sessionId: SessionRef, subject: Subject, 
/**
 * Null revokes.
 */
role?: SessionRole | null, };

export type Shares = { 
/**
 * The caller's.
 */
role: SessionRole, owner: Author, 
/**
 * What every member of the tenant has.
 */
tenant?: SessionRole, guests: Array<Guest>, };

/**
 * Revokes the credential that the call is made with.
 */
export type SignOut = Record<symbol, never>;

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
summary?: string, 
/**
 * Other sessions that a prompt refers to.
 */
references?: Array<Reference>, compactionId?: string, 
/**
 * Tells whether instructions from the workspace have changed since they were injected.
 */
digest?: string, };

export type Splice = { target: InboxList, start: number, removedCount?: number, inserted: Array<Message>, 
/**
 * `canceled` when a person took the removed messages out, and absent when the agent claimed them.
 */
outcome?: string, by?: Author, };

export type Standing = "invited" | "active" | "left";

/**
 * Whole values. For each kind and key, `seq` is the event that last changed the value, and never falls.
 */
export type StateItem = { "type": "session/subscribed", sessionId: SessionId, lastSeq: Seq, } | { "type": "session/queue", sessionId: SessionId, seq: Seq, paused: boolean, items: Array<QueueEntry>, } | { "type": "session/jobs", sessionId: SessionId, seq: Seq, jobs: Array<JobRow>, } | { "type": "session/pending", sessionId: SessionId, seq: Seq, approvals: Array<PendingApproval>, questions: Array<PendingQuestion>, } | { "type": "session/projection", sessionId: SessionId, seq: Seq, key: string, value: unknown, } | { "type": "session/presence", sessionId: SessionId, users: Array<PresentUser>, };

/**
 * A step is one model call with the tools that it asks for. Turns and steps count from 1.
 */
export type StepRef = { turn: number, step: number, };

/**
 * dsh refuses any further field, here and in the descriptor.
 */
export type SubagentCatalog = { version: number, childId: string, childCreatedAt: number, mode: string, label: string, };

export type SubagentDescriptor = { version: number, mode: string, provider: string, label: string, };

/**
 * An item of the projection `subagentCatalog`.
 */
export type SubagentEntry = { id: string, createdAt: number, mode: string, label: string, };

export type Subject = { "kind": "user", email?: string, id?: UserId, } | { "kind": "tenant" };

export type SurfaceOp = "append" | Replacement;

/**
 * Moves a sign-in, with all its tabs, to the tenant with this name, or to the one that holds this session.
 */
export type SwitchTenant = { tenant?: string, sessionId?: SessionRef, };

export type SystemMessage = { turn: number, step: number, message: Message, };

export type TenantRole = "member" | "admin";

export type TextDiff = { path: string, 
/**
 * Absent for a new file.
 */
oldText?: string, newText: string, };

export type TextRun = { time0: number, index: number, dt: Array<number>, texts: Array<string>, };

export type Title = { title: string, 
/**
 * The prompts that it was made from. Empty exactly when a person chose it.
 */
messageSeqs: Array<Seq>, source: TitleSource, };

export type TitleSource = { "kind": "fallback" } | { "kind": "provider", provider: string, } | { "kind": "user", author?: Author, };

export type Todo = { content: string, status: TodoStatus, };

export type TodoStatus = "pending" | "in_progress" | "completed";

export type TodoWrite = { todos: Array<Todo>, };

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

/**
 * Committed after any approval and just before the tool runs. Started with no result means an unknown outcome.
 */
export type ToolStarted = { turn: number, step: number, callId: string, 
/**
 * The subagent that the call starts.
 */
childId?: string, };

export type ToolUse = { id: string, name: string, 
/**
 * Exactly what the model wrote, which need not be valid JSON.
 */
arguments: string, };

export type ToolView = { "for": "call", "view": CallCard } | { "for": "result", "view": ResultCard };

/**
 * What a finished turn changed, without `.git` and what git ignores.
 */
export type TurnDiff = { files: Array<FileDiff>, 
/**
 * More files changed than are listed.
 */
truncated: boolean, };

export type TurnEnd = { turn: number, reason: EndReason, };

export type TurnRef = { turn: number, };

export type TurnWindow = { minMessages: number, minTurns: number, };

export type UpdateQueue = { sessionId: SessionRef, itemId: string, action: QueueAction, };

export type Usage = { 
/**
 * Without the tokens that a cache served or took.
 */
inputTokens: number, outputTokens: number, cacheReadTokens?: number, cacheWriteTokens?: number, };

export type UsageReport = { 
/**
 * By day, then person, then model.
 */
rows: Array<UsageRow>, 
/**
 * There are more rows, which the CSV has.
 */
truncated: boolean, tenant: Budget, 
/**
 * The caller's own.
 */
person: Budget, };

export type UsageRow = { 
/**
 * `YYYY-MM-DD`, by UTC.
 */
day: string, user: Author, calls: number, inputTokens: number, outputTokens: number, cacheReadTokens: number, cacheWriteTokens: number, provider: string, model: string, };

/**
 * A person, who may belong to several tenants.
 */
export type UserId = string;

export type WatchIndex = Record<symbol, never>;

export type WatchState = { sessionId: SessionRef, };

export type WebResult = { "kind": "search", sources: Array<WebSource>, } | { "kind": "fetch", url: string, status: number, excerpt: string, whole?: BlobId, };

export type WebSource = { url: string, title: string, snippet: string, };

export type WhoAmI = Record<symbol, never>;

export type WholeItem = { item: QueueEntry, };

/**
 * The turn changed files.
 */
export type WorkspaceChanges = { turn: number, 
/**
 * Absent if the workspace was empty.
 */
from?: CheckpointId, to?: CheckpointId, };

export type WorkspaceCloned = { 
/**
 * Absent if the repository is empty.
 */
commit?: string, };

/**
 * The projection `workspace`.
 */
export type WorkspaceInfo = { repository?: Repository, status: WorkspaceStatus, 
/**
 * The commit that was cloned, which the patch is made against.
 */
commit?: string, 
/**
 * Why it failed or waits.
 */
reason?: string, 
/**
 * Rises whenever files have changed.
 */
version: number, };

export type WorkspaceSaved = { checkpoint: CheckpointId, };

export type WorkspaceStatus = "ready" | "cloning" | "clone-failed" | "waiting";
