//! TLS on the public listener, and between nodes.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use parking_lot::Mutex;
use remuda_proto::Secret;
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs::default_provider,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
        server::{ClientHello, ResolvesServerCert},
        sign::CertifiedKey,
    },
};
use tonic::transport::{Certificate, ClientTlsConfig, Identity, ServerTlsConfig};
use url::Url;

const REREAD: Duration = Duration::from_secs(60);
const NODE_NAME: &str = "node.remuda.invalid";
/// What precedes an Ed25519 seed in PKCS #8 (RFC 8410).
const ED25519_PREFIX: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

#[derive(Args)]
pub struct PublicTls {
    /// A certificate chain in PEM, for TLS on --listen; a renewed one is picked up within a minute
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

#[derive(Debug)]
struct Files {
    paths: (PathBuf, PathBuf),
    read: Mutex<(Instant, Arc<CertifiedKey>)>,
}

fn read(chain: &Path, key: &Path) -> Result<Arc<CertifiedKey>> {
    let certificates = CertificateDer::pem_file_iter(chain).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let certificates = certificates.with_context(|| format!("cannot read {} (--tls-cert)", chain.display()))?;
    let key =
        PrivateKeyDer::from_pem_file(key).with_context(|| format!("cannot read {} (--tls-key)", key.display()))?;
    Ok(Arc::new(
        CertifiedKey::from_der(certificates, key, &default_provider())
            .context("--tls-cert and --tls-key do not make a pair")?,
    ))
}

impl ResolvesServerCert for Files {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        let (at, pair) = &mut *self.read.lock();
        if at.elapsed() > REREAD {
            *at = Instant::now();
            match read(&self.paths.0, &self.paths.1) {
                Ok(renewed) => *pair = renewed,
                Err(error) => tracing::warn!(error = format!("{error:#}"), "the old certificate stays in use"),
            }
        }
        Some(pair.clone())
    }
}

impl PublicTls {
    pub fn acceptor(self, public_url: Option<&Url>) -> Result<Option<TlsAcceptor>> {
        let Some(paths) = self.tls_cert.zip(self.tls_key) else { return Ok(None) };
        if public_url.is_none_or(|url| url.scheme() != "https") {
            bail!("--tls-cert is set, so REMUDA_PUBLIC_URL must start with https://");
        }
        let files = Files { read: Mutex::new((Instant::now(), read(&paths.0, &paths.1)?)), paths };
        let config =
            ServerConfig::builder_with_provider(Arc::new(default_provider())).with_safe_default_protocol_versions()?;
        let config = config.with_no_client_auth().with_cert_resolver(Arc::new(files));
        Ok(Some(TlsAcceptor::from(Arc::new(config))))
    }
}

/// Every node derives the same key, and trusts that key alone. Callers prove themselves by their pass.
pub fn between_nodes(secret: &Secret) -> Result<(ServerTlsConfig, ClientTlsConfig)> {
    let pair = |seed: [u8; 32]| -> Result<(String, String)> {
        let key = rcgen::KeyPair::try_from([&ED25519_PREFIX[..], &seed].concat())?;
        Ok((rcgen::CertificateParams::new([NODE_NAME.to_owned()])?.self_signed(&key)?.pem(), key.serialize_pem()))
    };
    let pairs = secret.derive("remuda 2027 node certificate").into_iter().map(pair).collect::<Result<Vec<_>>>()?;
    let trusted = pairs.iter().map(|(certificate, _)| Certificate::from_pem(certificate));
    Ok((
        ServerTlsConfig::new().identity(Identity::from_pem(&pairs[0].0, &pairs[0].1)),
        ClientTlsConfig::new().ca_certificates(trusted).domain_name(NODE_NAME),
    ))
}
