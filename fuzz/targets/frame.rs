//! What a client sends: a frame on the socket, or a call's body. Then its arguments, as every endpoint reads them.

#![no_main]

use remuda_proto::{
    catalog::{self, Call, Endpoint, Stream, Visitor},
    envelope::{ClientFrame, ClientRequest},
    hosts::{self, HostRule},
    json, names,
};

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    /// A gateway encodes what it has read, and a host node must be able to read that.
    fn read<E: Endpoint>(&self) {
        if let Ok(args) = E::from_args(self.0) {
            assert!(json::decode::<E>("request", &json::encode(&args)).is_ok(), "{}", E::NAME);
        }
    }
}

impl Visitor for Reader<'_> {
    fn call<C: Call>(&mut self) {
        self.read::<C>();
    }

    fn stream<S: Stream>(&mut self) {
        self.read::<S>();
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(ClientFrame::Open { endpoint, payload, .. }) = json::decode("frame", bytes) {
        catalog::visit(&mut Reader(&json::encode(&payload["args"])));
        let _ = (endpoint.parse::<HostRule>(), hosts::repository_url(&endpoint), names::email(&endpoint));
    }
    if let Ok(request) = json::decode::<ClientRequest>("body", bytes) {
        catalog::visit(&mut Reader(request.payload.args.get().as_bytes()));
    }
});
