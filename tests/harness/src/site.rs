//! A web server on loopback that stands for an outside host.

use std::sync::Arc;

use axum::{Router, extract::Request, middleware::Next};
use parking_lot::Mutex;

pub struct Site {
    pub port: u16,
    requests: Arc<Mutex<Vec<String>>>,
    server: tokio::task::JoinHandle<std::io::Result<()>>,
}

impl Site {
    pub async fn serve(routes: Router) -> Self {
        let (listener, requests) =
            (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Mutex<Vec<String>>>::default());
        let seen = requests.clone();
        let record = axum::middleware::from_fn(move |request: Request, next: Next| {
            seen.lock().push(request.uri().to_string());
            next.run(request)
        });
        let (port, routes) = (listener.local_addr().unwrap().port(), routes.layer(record));
        Self { port, requests, server: tokio::spawn(axum::serve(listener, routes).into_future()) }
    }

    /// The rule with which an operator allows its address.
    pub fn rule(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The path and query of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().clone()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}
