//! What wraps a call over HTTP and a stream on the socket.

use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{Error, wire_enum};

/// The body of `POST /api/<method>`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientRequest<'a> {
    pub r#type: ClientRequestTag,
    pub rpc_id: String,
    pub method: String,
    #[serde(borrow)]
    pub payload: Payload<'a>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ClientRequestTag {
    #[serde(rename = "client-request")]
    ClientRequest,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Payload<'a> {
    #[serde(borrow)]
    pub args: &'a RawValue,
}

/// A call's answer. `ok` says which of `value` and `error` is there.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerResponse<T> {
    pub rpc_id: String,
    pub result: CallResult<T>,
}

#[derive(Debug, Deserialize)]
pub struct CallResult<T> {
    pub ok: bool,
    pub value: Option<T>,
    pub error: Option<Error>,
}

/// A frame from a client on `/api/remote.mux`.
#[apply(wire_enum!)]
#[serde(tag = "type", deny_unknown_fields)]
pub enum ClientFrame {
    Open {
        stream_id: String,
        endpoint: String,
        #[ts(type = "{ args: unknown }")]
        payload: Value,
    },
    /// The server stops the stream and sends no acknowledgement.
    Cancel {
        stream_id: String,
    },
    /// Input for a stream. No stream takes any, so it is ignored, as `end` is.
    Item {
        stream_id: String,
        #[serde(default)]
        #[ts(type = "unknown")]
        value: Value,
    },
    End {
        stream_id: String,
    },
}

/// A frame from the server on `/api/remote.mux`.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum ServerFrame {
    Item {
        stream_id: String,
        #[ts(type = "unknown")]
        value: Value,
    },
    End {
        stream_id: String,
    },
    Error {
        stream_id: String,
        error: Error,
    },
}
