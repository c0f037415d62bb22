CREATE TABLE tenants (
    id            uuid PRIMARY KEY,
    name          text   NOT NULL,
    allowed_hosts text[] NOT NULL DEFAULT '{}'
);
CREATE UNIQUE INDEX tenants_by_name ON tenants (lower(name));

CREATE TABLE users (
    id    uuid PRIMARY KEY,
    -- In lower case.
    email text UNIQUE,
    name  text NOT NULL
);

CREATE TABLE members (
    tenant_id uuid    NOT NULL REFERENCES tenants ON DELETE CASCADE,
    user_id   uuid    NOT NULL REFERENCES users ON DELETE CASCADE,
    is_admin  boolean NOT NULL,
    PRIMARY KEY (tenant_id, user_id)
);

-- API tokens, one-time links and sign-ins. Only the hash of each secret is kept.
CREATE TABLE credentials (
    hash       bytea PRIMARY KEY,
    kind       text        NOT NULL CHECK (kind IN ('token', 'link', 'sign-in')),
    tenant_id  uuid        NOT NULL,
    user_id    uuid        NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    FOREIGN KEY (tenant_id, user_id) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX credentials_by_member ON credentials (tenant_id, user_id);

CREATE TABLE git_credentials (
    tenant_id uuid  NOT NULL,
    user_id   uuid  NOT NULL,
    url       text  NOT NULL,
    username  text  NOT NULL,
    -- A nonce, then the token under AES-256-GCM.
    token     bytea NOT NULL,
    PRIMARY KEY (tenant_id, user_id, url),
    FOREIGN KEY (tenant_id, user_id) REFERENCES members ON DELETE CASCADE
);

-- A host node is alive exactly while it has a row here.
CREATE TABLE nodes (
    id           uuid PRIMARY KEY,
    address      text        NOT NULL,
    heartbeat_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    load         integer     NOT NULL DEFAULT 0,
    draining     boolean     NOT NULL DEFAULT false
);

CREATE TABLE sessions (
    id         uuid PRIMARY KEY,
    tenant_id  uuid    NOT NULL REFERENCES tenants,
    creator_id uuid    NOT NULL REFERENCES users,
    create_key uuid    NOT NULL,
    root_id    uuid    NOT NULL,
    parent_id  uuid,
    depth      integer NOT NULL DEFAULT 0,
    created_at bigint  NOT NULL,

    -- Ownership, on a root's row alone.
    owner_id   uuid,
    epoch      bigint  NOT NULL DEFAULT 0,

    next_seq   bigint  NOT NULL DEFAULT 0,
    needs_work boolean NOT NULL DEFAULT false,

    -- The list row, committed with the appends that change it. Version 0 is not listed.
    version    bigint      NOT NULL DEFAULT 0,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    listed_seq bigint      NOT NULL DEFAULT -1,
    updated_at bigint      NOT NULL,
    -- UTF-8 as bytes, because text cannot hold NUL.
    title      bytea,
    running    boolean     NOT NULL DEFAULT false,
    waiting    boolean     NOT NULL DEFAULT false,
    blank      boolean     NOT NULL DEFAULT true,
    pinned     boolean     NOT NULL DEFAULT false,
    archived   boolean     NOT NULL DEFAULT false,
    -- The row stays for a while, so that every gateway and node learns of it.
    deleted    boolean     NOT NULL DEFAULT false,

    UNIQUE (tenant_id, create_key)
) WITH (fillfactor = 80);
CREATE INDEX sessions_by_creator ON sessions (tenant_id, creator_id, archived, pinned DESC, updated_at DESC, id DESC);
CREATE INDEX subagents_by_root ON sessions (root_id) WHERE depth > 0;
CREATE INDEX sessions_deleted ON sessions (changed_at) WHERE deleted;
CREATE INDEX sessions_by_change ON sessions (changed_at);
CREATE INDEX sessions_with_work ON sessions (root_id) WHERE needs_work;

-- The tables below have no foreign key: only the fenced append writes to them, and a check per row would slow it.

CREATE TABLE events (
    session_id uuid     NOT NULL,
    seq        bigint   NOT NULL,
    landmark   smallint NOT NULL,
    -- The JSON that goes on the wire.
    body       bytea    NOT NULL,
    PRIMARY KEY (session_id, seq)
);

-- The result of each call that changed a session, for its repeats.
CREATE TABLE calls (
    session_id uuid  NOT NULL,
    key        uuid  NOT NULL,
    result     bytea NOT NULL,
    PRIMARY KEY (session_id, key)
);

-- A cache of the log's folds at `seq`.
CREATE TABLE checkpoints (
    session_id uuid PRIMARY KEY,
    seq        bigint NOT NULL,
    state      bytea  NOT NULL
);

-- The newest committed checkpoint of each root session's files.
CREATE TABLE workspaces (
    root_id    uuid PRIMARY KEY,
    generation bigint NOT NULL,
    checkpoint uuid   NOT NULL
);

-- The words of each message and title. The host cuts them, because Postgres cannot cut Chinese.
CREATE TABLE search_terms (
    session_id uuid     NOT NULL,
    seq        bigint   NOT NULL,
    terms      tsvector NOT NULL
);
CREATE INDEX search_terms_by_session ON search_terms (session_id);
-- A short pending list, since the append that fills it has to empty it.
CREATE INDEX search_terms_by_term ON search_terms USING gin (terms) WITH (gin_pending_list_limit = 128);
