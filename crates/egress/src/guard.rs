//! The operator's rules about addresses.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::LazyLock,
};

use ipnet::IpNet;
use remuda_proto::hosts::{Destination, HostRule, Hosts};
use url::Host;

use crate::Refusal;

/// IANA's special-purpose ranges, and the public-looking address of Azure's platform services.
static SPECIAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 \
        192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
        2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    ranges.split_whitespace().map(|range| range.parse().expect("a valid network")).collect()
});

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        // NAT64 carries an IPv4 address in its last bits.
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            is_public(Ipv4Addr::from(v6.to_bits() as u32).into())
        }
        IpAddr::V6(v6) if v6.segments()[0] >> 13 != 1 => false,
        address => !SPECIAL.iter().any(|range| range.contains(&address)),
    }
}

#[derive(Default)]
pub struct Guard {
    /// These need no approval. An exact name, an address or a network may also be private; a wildcard may not.
    pub rules: Vec<HostRule>,
    /// Names that are not looked up.
    pub pinned: Vec<(String, IpAddr)>,
}

impl Guard {
    pub(crate) fn lists(&self, destination: &Destination) -> bool {
        self.rules.iter().any(|rule| rule.admits(destination))
    }

    pub(crate) fn lists_loopback(&self) -> bool {
        let loopback = IpAddr::from(Ipv4Addr::LOCALHOST);
        self.rules.iter().any(|rule| matches!(rule.hosts, Hosts::Network(network) if network.contains(&loopback)))
    }

    fn permits(&self, destination: &Destination, address: IpAddr) -> bool {
        let host = match address.to_canonical() {
            IpAddr::V4(v4) => Host::Ipv4(v4),
            IpAddr::V6(v6) => Host::Ipv6(v6),
        };
        let resolved = Destination { host, port: destination.port };
        let exact = self.rules.iter().filter(|rule| matches!(rule.hosts, Hosts::Name(_) | Hosts::Network(_)));
        is_public(address) || exact.into_iter().any(|rule| rule.admits(destination) || rule.admits(&resolved))
    }

    /// Refuses what is private on its face, so that nobody is asked to approve it.
    pub fn check_name(&self, destination: &Destination) -> Result<(), Refusal> {
        let is_local =
            matches!(&destination.host, Host::Domain(name) if name == "localhost" || name.ends_with(".localhost"));
        match destination.address().or(is_local.then_some(Ipv4Addr::LOCALHOST.into())) {
            Some(address) if !self.permits(destination, address) => Err(Refusal::Private(destination.to_string())),
            _ => Ok(()),
        }
    }

    pub async fn resolve(&self, destination: &Destination) -> Result<Vec<SocketAddr>, Refusal> {
        let name = destination.host.to_string();
        let pinned = self.pinned.iter().find(|(pinned, _)| *pinned == name).map(|(_, address)| *address);
        let mut addresses = match destination.address().or(pinned) {
            Some(address) => vec![SocketAddr::new(address, destination.port)],
            None => {
                let found = tokio::net::lookup_host((name.as_str(), destination.port)).await;
                found.map_err(|_| Refusal::Unreachable(name.clone(), "the name does not resolve".to_owned()))?.collect()
            }
        };
        addresses.retain(|address| self.permits(destination, address.ip()));
        if addresses.is_empty() { Err(Refusal::Private(destination.to_string())) } else { Ok(addresses) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permits(rules: &[&str], host: &str, port: u16, address: &str) -> bool {
        let guard = Guard { rules: rules.iter().map(|rule| rule.parse().unwrap()).collect(), pinned: vec![] };
        guard.permits(&Destination::new(host, port).unwrap(), address.parse().unwrap())
    }

    #[test]
    fn private_loopback_and_link_local_addresses_are_refused_in_any_form() {
        let private = "0.0.0.0 10.1.2.3 100.100.100.200 127.9.9.9 169.254.169.254 172.31.0.1 192.168.0.1 255.255.255.255 \
            :: ::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:7f00:1:: fe80::1 fd00:ec2::254 ff02::1";
        for address in private.split_whitespace() {
            assert!(!permits(&["*:*", "*.example"], "a.example", 80, address), "{address}");
        }
        for address in ["1.1.1.1", "172.32.0.1", "::ffff:1.1.1.1", "64:ff9b::101:101", "2606:4700::1"] {
            assert!(permits(&[], "a.example", 80, address), "{address}");
        }
    }

    #[test]
    fn the_operator_can_list_a_private_name_or_network_for_its_ports() {
        assert!(permits(&["git.corp"], "git.corp", 443, "10.0.0.1"));
        assert!(permits(&["10.0.0.0/8:81"], "any.corp", 81, "::ffff:10.0.0.1"));
        assert!(!permits(&["git.corp"], "git.corp", 5432, "10.0.0.1"));
        assert!(!permits(&["10.0.0.0/8:81"], "any.corp", 5432, "10.0.0.1"));
    }
}
