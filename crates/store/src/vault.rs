//! Seals the secrets that people store, under a key that derives from the cluster's secret.

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use remuda_proto::{Member, Secret, TenantId, UserId};
use uuid::Uuid;

use crate::{Result, Store};

pub struct Vault {
    keys: Vec<RandomizedNonceKey>,
    mint: [u8; 32],
}

/// A secret opens only in the context of its own row, so it cannot be moved to another person or another URL.
pub(crate) fn git_context(member: Member, url: &str) -> String {
    format!("{} {} {url}", member.tenant, member.user)
}

pub(crate) fn provider_context(tenant: TenantId, url: &str) -> String {
    format!("{tenant} provider {url}")
}

impl Vault {
    pub fn new(secret: &Secret) -> Self {
        let key = |bytes: [u8; 32]| RandomizedNonceKey::new(&AES_256_GCM, &bytes).expect("32 bytes make a key");
        let keys = secret.derive("remuda 2027 stored credentials").into_iter().map(key).collect();
        Self { keys, mint: secret.derive("remuda 2027 minted credentials")[0] }
    }

    /// For a command that has no secret and only mints.
    pub fn random() -> Self {
        Self::new(&format!("{}{}", Uuid::new_v4(), Uuid::new_v4()).parse().expect("two ids are long enough"))
    }

    pub(crate) fn mint(&self, credential: Uuid) -> String {
        format!("remuda_{}", blake3::keyed_hash(&self.mint, credential.as_bytes()))
    }

    /// A nonce, then the text under AES-256-GCM.
    pub(crate) fn seal(&self, context: &str, text: &str) -> Vec<u8> {
        let mut sealed = text.as_bytes().to_vec();
        let nonce = self.keys[0].seal_in_place_append_tag(Aad::from(context), &mut sealed).expect("it is short enough");
        [&nonce.as_ref()[..], &sealed].concat()
    }

    pub(crate) fn open(&self, context: &str, stored: &[u8]) -> Option<String> {
        let (nonce, sealed) = stored.split_at_checked(NONCE_LEN)?;
        self.keys.iter().find_map(|key| {
            let (nonce, mut sealed) = (Nonce::try_assume_unique_for_key(nonce).ok()?, sealed.to_vec());
            String::from_utf8(key.open_in_place(nonce, Aad::from(context), &mut sealed).ok()?.to_vec()).ok()
        })
    }
}

impl Store {
    /// Seals every stored secret anew under the vault's first key. Returns how many it did, and how many no key opens.
    pub async fn reseal(&self, vault: &Vault) -> Result<(usize, usize)> {
        let all = sqlx::query_as(
            "SELECT tenant_id, user_id, url, token FROM git_credentials
             UNION ALL SELECT tenant_id, NULL, url, key FROM providers WHERE key IS NOT NULL",
        );
        let all: Vec<(Uuid, Option<Uuid>, String, Vec<u8>)> = all.fetch_all(&self.pool).await?;
        let mut done = 0;
        for (tenant, user, url, old) in &all {
            let context = match user {
                Some(user) => git_context(Member { tenant: TenantId(*tenant), user: UserId(*user) }, url),
                None => provider_context(TenantId(*tenant), url),
            };
            let Some(text) = vault.open(&context, old) else { continue };
            // One that somebody has replaced meanwhile stays.
            let query = sqlx::query(
                "WITH git AS (UPDATE git_credentials SET token = $3 WHERE tenant_id = $1 AND token = $2)
                 UPDATE providers SET key = $3 WHERE tenant_id = $1 AND key = $2",
            );
            query.bind(tenant).bind(old).bind(vault.seal(&context, &text)).execute(&self.pool).await?;
            done += 1;
        }
        Ok((done, all.len() - done))
    }
}
