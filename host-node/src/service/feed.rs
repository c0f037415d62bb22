//! One gateway's stream: its requests go to sessions, and their items come back in batches.

use std::{collections::HashMap, sync::Arc};

use futures_util::stream::{self, BoxStream};
use remuda_proto::grpc::{self, feed_request::Ask, item::Kind};
use tonic::{Status, Streaming};

use crate::{
    feed::{Address, Link},
    node::Node,
    session::Handle,
};

pub fn open(
    node: Arc<Node>,
    requests: Streaming<grpc::FeedRequest>,
) -> BoxStream<'static, Result<grpc::FeedResponse, Status>> {
    let link = Arc::<Link>::default();
    tokio::spawn(listen(node, link.clone(), requests));
    Box::pin(stream::unfold(link, async |link| Some((Ok(link.next_batch().await?), link))))
}

async fn listen(node: Arc<Node>, link: Arc<Link>, mut requests: Streaming<grpc::FeedRequest>) {
    let mut sessions: HashMap<u64, Handle> = HashMap::new();
    while let Some(Ok(Some(grpc::FeedRequest { subscription, ask }))) =
        node.over.run_until_cancelled(requests.message()).await
    {
        let address = Address { link: link.clone(), subscription };
        if let Some(Ask::Subscribe(subscribe)) = &ask {
            let session = node.sessions.open(&node, subscribe.target.unwrap_or_default().into());
            session.feed.attach(address.clone());
            sessions.insert(subscription, session);
        }
        let Some((session, ask)) = sessions.get(&subscription).zip(ask) else { continue };
        let resume = match ask {
            Ask::Subscribe(subscribe) => subscribe.resume,
            Ask::Mark(_) => None,
            Ask::Viewers(viewers) => {
                session.feed.set_viewers(&address, viewers.viewers);
                continue;
            }
            Ask::Leave(_) => {
                session.feed.detach(&address);
                sessions.remove(&subscription);
                continue;
            }
        };
        if session.watch(address.clone(), resume).is_err() {
            address.send(&[Kind::Lost(grpc::Nothing {})]);
        }
    }
    link.close();
    for (subscription, session) in sessions {
        session.feed.detach(&Address { link: link.clone(), subscription });
    }
}
