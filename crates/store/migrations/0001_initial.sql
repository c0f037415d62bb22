CREATE TABLE tenants (
    id                    uuid PRIMARY KEY,
    name                  text    NOT NULL,
    allowed_hosts         text[]  NOT NULL DEFAULT '{}',
    monthly_tokens        bigint,
    person_monthly_tokens bigint,
    session_days          integer,
    audit_days            integer,
    default_provider      text,
    default_model         text,
    -- Rises when the tenant's models change, so that host nodes know when to read them again.
    models_version        bigint  NOT NULL DEFAULT 0,
    -- Rises when anybody loses any access, so that gateways know when to check their streams again.
    access_version        bigint  NOT NULL DEFAULT 0,
    -- The row stays until its sessions are gone.
    deleted               boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX tenants_by_name ON tenants (lower(name)) WHERE NOT deleted;

CREATE TABLE users (
    id          uuid PRIMARY KEY,
    -- In lower case. One from an identity provider is here only if that has verified it.
    email       text UNIQUE,
    name        text    NOT NULL,
    is_operator boolean NOT NULL DEFAULT false
);

CREATE TABLE identities (
    issuer  text NOT NULL,
    subject text NOT NULL,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);

CREATE TABLE members (
    tenant_id      uuid    NOT NULL REFERENCES tenants ON DELETE CASCADE,
    user_id        uuid    NOT NULL REFERENCES users ON DELETE CASCADE,
    is_admin       boolean NOT NULL DEFAULT false,
    -- Only a sign-in rule admitted them, so they go when no rule does.
    by_rule        boolean NOT NULL DEFAULT false,
    rule_admin     boolean NOT NULL DEFAULT false,
    joined         boolean NOT NULL DEFAULT false,
    monthly_tokens bigint,
    PRIMARY KEY (tenant_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

CREATE TABLE leavers (
    tenant_id uuid    NOT NULL REFERENCES tenants ON DELETE CASCADE,
    user_id   uuid    NOT NULL REFERENCES users ON DELETE CASCADE,
    -- An admin removed them, so no rule lets them back in.
    barred    boolean NOT NULL,
    PRIMARY KEY (tenant_id, user_id)
);

-- API tokens, one-time links and sign-ins. Only the hash of each secret is kept.
CREATE TABLE credentials (
    id         uuid PRIMARY KEY,
    hash       bytea       NOT NULL UNIQUE,
    -- The call that made it.
    key        uuid        NOT NULL,
    kind       text        NOT NULL CHECK (kind IN ('token', 'link', 'sign-in')),
    name       text        NOT NULL,
    tenant_id  uuid        NOT NULL,
    user_id    uuid        NOT NULL,
    -- An invitation proves nothing beyond its tenant, so what stems from one names the tenants that it is good for.
    scope      uuid[],
    created_at timestamptz NOT NULL DEFAULT now(),
    used_at    timestamptz,
    expires_at timestamptz,
    -- Each use moves its end.
    sliding    boolean     NOT NULL,
    FOREIGN KEY (tenant_id, user_id) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX credentials_by_member ON credentials (user_id, tenant_id);

CREATE TABLE providers (
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    name      text NOT NULL,
    url       text NOT NULL,
    -- JSON.
    provider  text NOT NULL,
    -- Sealed, as a git credential's token is.
    key       bytea,
    PRIMARY KEY (tenant_id, name)
);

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
    draining     boolean     NOT NULL DEFAULT false,
    drain_asked  boolean     NOT NULL DEFAULT false,
    version      text        NOT NULL,
    joined_at    timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE sessions (
    id         uuid PRIMARY KEY,
    tenant_id  uuid    NOT NULL REFERENCES tenants,
    -- The person who owns it.
    holder_id  uuid    NOT NULL REFERENCES users,
    create_key uuid    NOT NULL,
    root_id    uuid    NOT NULL,
    parent_id  uuid,
    depth      integer NOT NULL DEFAULT 0,
    created_at bigint  NOT NULL,
    -- The header that an imported log came with, which its export has again.
    header     bytea,

    -- Ownership, on a root's row alone.
    owner_id   uuid,
    epoch      bigint  NOT NULL DEFAULT 0,

    -- Sharing, likewise. Every approver is also among the prompters, and they among the guests.
    guests     uuid[]   NOT NULL DEFAULT '{}',
    prompters  uuid[]   NOT NULL DEFAULT '{}',
    approvers  uuid[]   NOT NULL DEFAULT '{}',
    -- The rank of the role that every member has, or 0.
    team_role  smallint NOT NULL DEFAULT 0,
    -- Whose share was revoked lately, so that their lists can be told. The nil id stands for every member.
    dropped    uuid[]   NOT NULL DEFAULT '{}',
    dropped_at bigint   NOT NULL DEFAULT 0,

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
CREATE INDEX sessions_by_holder ON sessions (tenant_id, holder_id, archived, pinned DESC, updated_at DESC, id DESC);
CREATE INDEX sessions_by_guest ON sessions USING gin (guests) WITH (fastupdate = off) WHERE guests <> '{}';
CREATE INDEX sessions_of_team ON sessions (tenant_id, archived, updated_at DESC, id DESC) WHERE team_role > 0;
CREATE INDEX subagents_by_root ON sessions (root_id) WHERE depth > 0;
CREATE INDEX sessions_unfinished ON sessions (changed_at) WHERE version = 0;
CREATE INDEX sessions_deleted ON sessions (changed_at) WHERE deleted;
CREATE INDEX sessions_by_change ON sessions (changed_at);
CREATE INDEX sessions_with_work ON sessions (root_id) WHERE needs_work;

-- Triggers, so that no way of taking access away can forget to say so.
CREATE FUNCTION access_lost() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE tenants SET access_version = access_version + 1 WHERE id = OLD.tenant_id;
    RETURN NULL;
END $$;
CREATE TRIGGER access_lost AFTER DELETE OR UPDATE OF tenant_id ON credentials
    FOR EACH ROW WHEN (OLD.kind <> 'link') EXECUTE FUNCTION access_lost();
CREATE TRIGGER access_lost AFTER DELETE ON members FOR EACH ROW EXECUTE FUNCTION access_lost();
CREATE TRIGGER access_lost AFTER UPDATE OF guests, team_role ON sessions
    FOR EACH ROW WHEN (NOT NEW.guests @> OLD.guests OR NEW.team_role < OLD.team_role) EXECUTE FUNCTION access_lost();

CREATE FUNCTION member_left() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO leavers VALUES (OLD.tenant_id, OLD.user_id, false) ON CONFLICT DO NOTHING;
    UPDATE sessions SET guests = array_remove(guests, OLD.user_id), prompters = array_remove(prompters, OLD.user_id),
        approvers = array_remove(approvers, OLD.user_id), version = version + 1, changed_at = clock_timestamp()
    WHERE id IN (
        SELECT id FROM sessions WHERE tenant_id = OLD.tenant_id AND guests <> '{}' AND guests @> ARRAY[OLD.user_id]
        ORDER BY id FOR NO KEY UPDATE
    );
    RETURN NULL;
END $$;
CREATE TRIGGER member_left AFTER DELETE ON members FOR EACH ROW EXECUTE FUNCTION member_left();

-- The tables below have no foreign key: the fenced append writes to them, and a check per row would slow it.

CREATE TABLE audit (
    id        bigint GENERATED ALWAYS AS IDENTITY,
    -- The call that did it. A repeat finds it here, and changes nothing.
    key       uuid PRIMARY KEY,
    tenant_id uuid        NOT NULL,
    at        timestamptz NOT NULL DEFAULT now(),
    actor     text        NOT NULL,
    action    text        NOT NULL,
    subject   text        NOT NULL,
    detail    text        NOT NULL
);
CREATE INDEX audit_by_tenant ON audit (tenant_id, id);

CREATE TABLE usage (
    tenant_id   uuid   NOT NULL,
    day         date   NOT NULL,
    user_id     uuid   NOT NULL,
    provider    text   NOT NULL,
    model       text   NOT NULL,
    calls       bigint NOT NULL,
    input       bigint NOT NULL,
    output      bigint NOT NULL,
    cache_read  bigint NOT NULL,
    cache_write bigint NOT NULL,
    PRIMARY KEY (tenant_id, day, user_id, provider, model)
) WITH (fillfactor = 70);

-- What budgets are checked against. The nil id stands for the whole tenant.
CREATE TABLE monthly_usage (
    tenant_id uuid   NOT NULL,
    month     date   NOT NULL,
    user_id   uuid   NOT NULL,
    tokens    bigint NOT NULL,
    PRIMARY KEY (tenant_id, month, user_id)
) WITH (fillfactor = 70);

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
