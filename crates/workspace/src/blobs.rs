//! The blob store. Everything lives under its root session's prefix, so a hash alone opens nothing and deleting a
//! session is deleting a prefix.

use std::{sync::Arc, time::Duration};

use aws_lc_rs::digest;
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use object_store::{
    ClientConfigKey, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    azure::{AzureConfigKey, MicrosoftAzureBuilder},
    gcp::{GoogleCloudStorageBuilder, GoogleConfigKey},
    local::LocalFileSystem,
    path::Path,
};
use remuda_proto::{BlobId, SessionId};
use url::Url;

use crate::{Error, Result};

const COPIES: usize = 16;

#[derive(Clone)]
pub struct BlobStore {
    store: Arc<dyn ObjectStore>,
    prefix: Path,
    /// For a directory, a file in it. Without that file the volume is away, and what seems missing is not.
    marker: Option<Arc<std::path::Path>>,
}

/// One root session's part of the store.
#[derive(Clone)]
pub struct Blobs(BlobStore);

impl BlobStore {
    /// A cloud store takes its credentials and endpoint from its own usual variables, such as `AWS_ENDPOINT`.
    pub fn open(url: &Url) -> Result<Self> {
        // Callers wait out an outage themselves, and tell people that they do.
        let retry = RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(5), ..RetryConfig::default() };
        macro_rules! cloud {
            ($builder:ty, $key:ident) => {{
                // The default limits a whole transfer to 30 seconds, which a person's download may well exceed.
                let builder = <$builder>::from_env().with_config($key::Client(ClientConfigKey::Timeout), "1h");
                let builder = builder.with_config($key::Client(ClientConfigKey::ReadTimeout), "60s");
                Arc::new(builder.with_url(url.as_str()).with_retry(retry).build()?)
            }};
        }
        let store: Arc<dyn ObjectStore> = match url.scheme() {
            "s3" => cloud!(AmazonS3Builder, AmazonS3ConfigKey),
            "gs" => cloud!(GoogleCloudStorageBuilder, GoogleConfigKey),
            "az" => cloud!(MicrosoftAzureBuilder, AzureConfigKey),
            _ => {
                let dir = url.to_file_path().ok().filter(|_| url.scheme() == "file");
                let dir = dir.ok_or_else(|| std::io::Error::other("expected file:///dir, s3://, gs:// or az://"))?;
                crate::local::private_dir(&dir)?;
                let marker = dir.join("remuda-blobs");
                std::fs::File::options().create(true).append(true).open(&marker)?;
                let store = LocalFileSystem::new_with_prefix(dir)?.with_automatic_cleanup(true).with_fsync(true);
                return Ok(Self { store: Arc::new(store), prefix: Path::default(), marker: Some(marker.into()) });
            }
        };
        Ok(Self { store, prefix: Path::from_url_path(url.path()).map_err(object_store::Error::from)?, marker: None })
    }

    pub fn of(&self, root: SessionId) -> Blobs {
        Blobs(Self { prefix: self.prefix.clone().join("sessions").join(root.to_string()), ..self.clone() })
    }
}

pub fn id_of(bytes: &[u8]) -> BlobId {
    let hex: String =
        digest::digest(&digest::SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    BlobId::from_hex(&hex)
}

fn key_of(id: &BlobId) -> Result<String> {
    Ok(format!("blobs/{}", id.hex().ok_or(Error::Io(std::io::ErrorKind::NotFound.into()))?))
}

impl Blobs {
    fn store(&self) -> Result<&dyn ObjectStore> {
        match &self.0.marker {
            Some(marker) if !marker.exists() => Err(std::io::Error::other("the blob directory is away").into()),
            _ => Ok(&*self.0.store),
        }
    }

    fn path(&self, key: &str) -> Path {
        key.split('/').fold(self.0.prefix.clone(), Path::join)
    }

    /// Stores an attachment or an output under its hash.
    pub async fn add(&self, bytes: Bytes) -> Result<BlobId> {
        let hashed = bytes.clone();
        let id = crate::blocking(move || Ok::<_, Error>(id_of(&hashed))).await?;
        self.put(&key_of(&id)?, bytes).await.map(|()| id)
    }

    pub async fn read(&self, id: &BlobId) -> Result<Bytes> {
        self.get(&key_of(id)?).await
    }

    pub async fn size(&self, id: &BlobId) -> Result<u64> {
        Ok(self.store()?.head(&self.path(&key_of(id)?)).await?.size)
    }

    /// Up to `most` bytes from `from`.
    pub async fn slice(&self, id: &BlobId, from: u64, most: u64) -> Result<Bytes> {
        let end = self.size(id).await?.min(from.saturating_add(most));
        Ok(if from < end { self.store()?.get_range(&self.path(&key_of(id)?), from..end).await? } else { Bytes::new() })
    }

    pub async fn stream(&self, id: &BlobId) -> Result<BoxStream<'static, Result<Bytes>>> {
        Ok(self
            .store()?
            .get_opts(&self.path(&key_of(id)?), GetOptions::default())
            .await?
            .into_stream()
            .err_into()
            .boxed())
    }

    pub(crate) async fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        Ok(self.store()?.put(&self.path(key), bytes.into()).await.map(drop)?)
    }

    pub(crate) async fn get(&self, key: &str) -> Result<Bytes> {
        let found = self.store()?.get(&self.path(key)).await;
        // It may have gone away just now.
        self.store()?;
        Ok(found?.bytes().await?)
    }

    /// The objects in one of the session's directories, each with its key.
    pub(crate) async fn list(&self, directory: &str) -> Result<Vec<(String, ObjectMeta)>> {
        let keyed =
            |object: ObjectMeta| (format!("{directory}/{}", object.location.filename().unwrap_or_default()), object);
        Ok(self.store()?.list(Some(&self.path(directory))).map_ok(keyed).try_collect().await?)
    }

    pub(crate) async fn copy_from(&self, source: &Self, keys: Vec<String>) -> Result<()> {
        let copy = |key: String| async move {
            Ok::<_, Error>(self.store()?.copy(&source.path(&key), &self.path(&key)).await?)
        };
        futures_util::stream::iter(keys).map(copy).buffer_unordered(COPIES).try_collect().await
    }

    /// Copies every attachment and output of `source`.
    pub async fn inherit(&self, source: &Self) -> Result<()> {
        self.copy_from(source, source.list("blobs").await?.into_iter().map(|(key, _)| key).collect()).await
    }

    pub async fn purge(&self) -> Result<()> {
        self.delete(self.store()?.list(Some(&self.0.prefix)).map_ok(|object| object.location).try_collect().await?)
            .await
    }

    pub(crate) async fn delete(&self, paths: Vec<Path>) -> Result<()> {
        let mut results = self.store()?.delete_stream(futures_util::stream::iter(paths).map(Ok).boxed());
        while let Some(result) = results.next().await {
            // Another node may be deleting the same objects.
            result.map(drop).or_else(|error| {
                if matches!(error, object_store::Error::NotFound { .. }) { Ok(()) } else { Err(error) }
            })?;
        }
        Ok(())
    }
}
