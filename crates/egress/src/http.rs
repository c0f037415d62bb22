//! HTTP requests that pass the guard, at every redirect too.

use std::{error::Error, sync::Arc, time::Duration};

use remuda_proto::hosts::Destination;
use reqwest::{Client, ClientBuilder, Response, dns, header};
use url::Url;

use crate::{CONNECT_TIMEOUT, Egress, Guard, Refusal};

pub(crate) const REDIRECTS: usize = 10;
const READ_TIMEOUT: Duration = Duration::from_secs(300);

pub(crate) fn destination(url: &Url) -> Result<Destination, Refusal> {
    Destination::of(url).ok_or_else(|| Refusal::Invalid("only http and https URLs can be reached".to_owned()))
}

pub(crate) fn unreachable(destination: &Destination, error: &(dyn Error + 'static)) -> Refusal {
    let cause = std::iter::successors(Some(error), |&cause| cause.source()).last().unwrap_or(error);
    Refusal::Unreachable(destination.to_string(), cause.to_string())
}

pub(crate) fn redirect(from: &Url, response: &Response) -> Option<Url> {
    let location = response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection())?;
    from.join(location.to_str().ok()?).ok()
}

/// Gives only the addresses that the guard permits, at each connection anew.
struct Resolver(Arc<Guard>, Destination);

impl dns::Resolve for Resolver {
    fn resolve(&self, _: dns::Name) -> dns::Resolving {
        let (guard, destination) = (self.0.clone(), self.1.clone());
        Box::pin(async move { Ok(Box::new(guard.resolve(&destination).await?.into_iter()) as dns::Addrs) })
    }
}

impl Guard {
    /// Makes a long-lived client for this URL's origin alone. It needs no approval, and reaches nothing private.
    pub fn confine(self: &Arc<Self>, builder: ClientBuilder, url: &Url) -> Result<ClientBuilder, Refusal> {
        let destination = destination(url)?;
        self.check_name(&destination)?;
        Ok(builder
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .dns_resolver(Resolver(self.clone(), destination)))
    }
}

impl Egress {
    /// A client for this URL's origin alone. It dials the addresses that were checked, whatever DNS says next.
    pub(crate) async fn client(&self, url: &Url) -> Result<Client, Refusal> {
        let destination = destination(url)?;
        let builder = Client::builder()
            .resolve_to_addrs(url.host_str().unwrap_or_default(), &self.addresses(&destination).await?)
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(concat!("remuda/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT);
        // Building one for TLS reads the system's certificates.
        let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        let built = tokio::task::spawn_blocking(|| builder.build()).await;
        built.map_err(|error| unreachable(&destination, &error))?.map_err(|error| unreachable(&destination, &error))
    }

    pub async fn get(&self, mut url: Url) -> Result<Response, Refusal> {
        for _ in 0..REDIRECTS {
            let destination = destination(&url)?;
            self.approve(&destination).await?;
            let response = self.client(&url).await?.get(url.clone()).send().await;
            let response = response.map_err(|error| unreachable(&destination, &error))?;
            match redirect(&url, &response) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(Refusal::Invalid(format!("more than {REDIRECTS} redirects")))
    }
}
