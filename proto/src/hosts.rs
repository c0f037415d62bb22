//! Outside addresses as people write them: rules about hosts, and the URLs of repositories.

use std::{fmt, net::IpAddr, str::FromStr};

use ipnet::IpNet;
use url::{Host, Url};

use crate::limits;

/// `example.com`, `*.example.com`, `*`, an address or a network, with `:port` or `:*`. No port means 80 and 443.
#[derive(Debug, Clone, PartialEq)]
pub struct HostRule {
    pub hosts: Hosts,
    ports: Ports,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Hosts {
    Any,
    Name(String),
    /// The names below this one.
    Below(String),
    Network(IpNet),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Ports {
    Web,
    One(u16),
    Any,
}

/// Somewhere to connect to. However an address was spelt, it is an address here, and a name is in lower-case ASCII.
#[derive(Debug, Clone, PartialEq)]
pub struct Destination {
    pub host: Host,
    pub port: u16,
}

impl Destination {
    pub fn new(host: &str, port: u16) -> Option<Self> {
        let host = Host::parse(host.strip_suffix('.').unwrap_or(host)).ok()?;
        let is_plain = |name: &String| {
            name.len() <= 253 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        (!matches!(&host, Host::Domain(name) if !is_plain(name))).then_some(Self { host, port })
    }

    pub fn of(url: &Url) -> Option<Self> {
        Self::new(url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"))?, url.port_or_known_default()?)
    }

    pub fn address(&self) -> Option<IpAddr> {
        match self.host {
            Host::Domain(_) => None,
            Host::Ipv4(address) => Some(address.into()),
            Host::Ipv6(address) => Some(address.into()),
        }
    }
}

/// The rule that admits just this destination.
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if Ports::Web.admit(self.port) { write!(f, "{}", self.host) } else { write!(f, "{}:{}", self.host, self.port) }
    }
}

impl Ports {
    fn admit(self, port: u16) -> bool {
        match self {
            Self::Web => port == 80 || port == 443,
            Self::One(only) => port == only,
            Self::Any => true,
        }
    }
}

impl HostRule {
    pub fn admits(&self, destination: &Destination) -> bool {
        let host = match (&self.hosts, &destination.host) {
            (Hosts::Any, _) => true,
            (Hosts::Name(own), Host::Domain(name)) => own == name,
            (Hosts::Below(own), Host::Domain(name)) => {
                name.strip_suffix(own.as_str()).is_some_and(|rest| rest.ends_with('.'))
            }
            (Hosts::Network(network), _) => destination.address().is_some_and(|address| network.contains(&address)),
            _ => false,
        };
        host && self.ports.admit(destination.port)
    }
}

impl FromStr for HostRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bad = "expected a host such as example.com, *.example.com, example.com:8443 or 10.0.0.0/8";
        // People paste URLs.
        let text = text.trim().to_lowercase();
        let text =
            text.strip_prefix("https://").or(text.strip_prefix("http://")).unwrap_or(&text).trim_end_matches('/');
        let has_port = |(host, _): &(&str, &str)| !host.contains(':') || host.ends_with(']') || host.contains('/');
        let (host, ports) = match text.rsplit_once(':').filter(has_port) {
            None => (text, Ports::Web),
            Some((host, "*")) => (host, Ports::Any),
            Some((host, port)) => (host, Ports::One(port.parse().map_err(|_| bad)?)),
        };
        let name = |name| Destination::new(name, 0).ok_or(bad);
        let hosts = match (host.strip_prefix("*."), host.parse().or_else(|_| host.parse::<IpAddr>().map(IpNet::from))) {
            _ if host == "*" => Hosts::Any,
            (_, Ok(network)) => Hosts::Network(network),
            (Some(parent), _) => Hosts::Below(name(parent)?.host.to_string()),
            (None, _) => {
                let one = name(host)?;
                one.address()
                    .map_or_else(|| Hosts::Name(one.host.to_string()), |address| Hosts::Network(address.into()))
            }
        };
        Ok(Self { hosts, ports })
    }
}

/// A repository's URL, or a prefix of one, without a slash at its end.
pub fn repository_url(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let over_ssh = text.strip_prefix("git@").map(|rest| rest.replacen(':', "/", 1));
    let bare = over_ssh
        .or(text.strip_prefix("ssh://git@").map(str::to_owned))
        .or((!text.contains(':')).then(|| text.to_owned()));
    let url = Url::parse(&bare.map_or_else(|| text.to_owned(), |rest| format!("https://{rest}"))).ok();
    let url =
        url.filter(|url| Destination::of(url).is_some() && url.query().is_none() && !text.starts_with(['/', '.', '-']));
    let mut url =
        url.filter(|_| text.len() <= limits::NAME_BYTES).ok_or("expected an http or https URL of a repository")?;
    if url.password().is_some() {
        return Err("it holds a password, which would be logged; store that with gitCredentials/set");
    }
    // A user name alone can be a token too. Hosts put a harmless one in the URLs that they offer for copying.
    let _ = url.set_username("");
    url.set_fragment(None);
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_admits_its_hosts_and_ports_alone() {
        for (rule, host, port, admitted) in [
            ("Example.com", "EXAMPLE.com.", 443, true),
            ("https://example.com/", "example.com", 80, true),
            ("example.com", "example.com", 22, false),
            ("example.com", "a.example.com", 443, false),
            ("*.example.com", "a.b.example.com", 443, true),
            ("*.example.com", "notexample.com", 443, false),
            ("example.com:8443", "example.com", 443, false),
            ("*:*", "example.com", 22, true),
            ("10.0.0.0/8:5000", "10.1.2.3", 5000, true),
            ("10.0.0.1", "0xa000001", 80, true),
            ("[fd00::1]:81", "[fd00::1]", 81, true),
            ("fd00::/8", "[fd00::1]", 80, true),
        ] {
            let admits = rule.parse::<HostRule>().unwrap().admits(&Destination::new(host, port).unwrap());
            assert_eq!(admits, admitted, "{rule} and {host}:{port}");
        }
        for rule in ["", "a b", "example.com:x", "ex*.com", "example.com/path"] {
            assert!(rule.parse::<HostRule>().is_err(), "{rule}");
        }
        assert_eq!(Destination::new("*.example.com", 443), None);
    }

    #[test]
    fn a_repository_is_read_as_people_paste_it() {
        for text in [
            " https://Git.Example/a/b/\r\n",
            "git@git.example:a/b",
            "git.example/a/b",
            "https://me@git.example/a/b#readme",
        ] {
            assert_eq!(repository_url(text).as_deref(), Ok("https://git.example/a/b"), "{text}");
        }
        for text in
            ["file:///etc", "ext::sh -c x", "/srv/repo", "--upload-pack=x", "https://me:token@git.example/a", ""]
        {
            assert!(repository_url(text).is_err(), "{text}");
        }
    }
}
