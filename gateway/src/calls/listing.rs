//! The calls about a person's list of sessions, which the gateway serves from Postgres.

use remuda_bus::Topic;
use remuda_proto::{CallKey, Error, SessionId, SessionRef, calls::*, events::Event, limits};
use remuda_store::{
    listing::{Listing, Position},
    search,
};

use crate::{Gateway, admission::Principal};

impl Gateway {
    /// Tells every gateway of a family's changed rows, this one too. If that fails they find the rows by themselves.
    pub(super) async fn announce(&self, root: SessionId) {
        for (tenant, message) in self.store.families(&[root.0]).await.iter().flatten().map(Listing::to_message) {
            self.publisher.publish(Topic::Index(tenant), message);
        }
    }
}

fn position(cursor: &str) -> Option<Position> {
    let [pinned, time, id] = cursor.split('_').collect::<Vec<_>>()[..] else { return None };
    Some(Position {
        pinned: pinned.parse().ok()?,
        updated_at: time.parse().ok()?,
        session: SessionId(id.parse().ok()?),
    })
}

pub async fn list(Principal { gateway, identity }: Principal, _: String, args: List) -> Result<Listed, Error> {
    let after =
        args.cursor.map(|cursor| position(&cursor).ok_or_else(|| Error::invalid("cursor: not one that a list gave")));
    let mut items = gateway
        .store
        .list(identity.member, args.archived == Some(true), after.transpose()?, limits::LIST_ROWS + 1)
        .await?;
    let more = items.len() > limits::LIST_ROWS;
    items.truncate(limits::LIST_ROWS);
    let next_cursor =
        items.last().filter(|_| more).map(|row| format!("{}_{}_{}", row.pinned, row.updated_at, row.session_id));
    items.extend(gateway.store.shared_subagents(identity.member.user, &items).await?);
    Ok(Listed { items, next_cursor })
}

pub async fn search(
    Principal { gateway, identity }: Principal,
    _: String,
    Search { query }: Search,
) -> Result<Found, Error> {
    if query.len() > limits::NAME_BYTES {
        return Err(Error::too_large(format!("query: at most {} bytes", limits::NAME_BYTES)));
    }
    let found = gateway.store.search(identity.member, &query, limits::SEARCH_RESULTS + 1).await?;
    let has_more = found.len() > limits::SEARCH_RESULTS;
    let hit = |(row, seq, event): (Row, _, Vec<u8>)| {
        let text = Event::decode(&event).ok().as_ref().and_then(search::searchable).unwrap_or_default();
        Hit { session_id: row.session_id, seq, snippet: search::snippet(&text, &query), row }
    };
    Ok(Found { items: found.into_iter().take(limits::SEARCH_RESULTS).map(hit).collect(), has_more })
}

async fn mark(
    principal: Principal,
    session: &SessionRef,
    key: CallKey,
    pinned: Option<bool>,
    archived: Option<bool>,
) -> Result<Accepted, Error> {
    let target = principal.reach(session, SessionRole::Owner).await?.target();
    principal.gateway.store.mark(target.session, key, pinned, archived).await?;
    principal.gateway.announce(target.root).await;
    Ok(ACCEPTED)
}

pub async fn pin(principal: Principal, rpc_id: String, args: Pin) -> Result<Accepted, Error> {
    let key = principal.key::<Pin>(&rpc_id);
    mark(principal, &args.session_id, key, Some(args.pinned), None).await
}

pub async fn archive(principal: Principal, rpc_id: String, args: Archive) -> Result<Accepted, Error> {
    let key = principal.key::<Archive>(&rpc_id);
    mark(principal, &args.session_id, key, None, Some(args.archived)).await
}
