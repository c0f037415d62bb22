//! People's git credentials.

use remuda_proto::{Member, UserId, calls::GitCredential};

use crate::{
    Result, Store, Vault,
    audit::{self, Deed, noted},
    vault::git_context,
};

/// Whether a credential stored for `prefix` serves the repository at `url`.
fn serves(prefix: &str, url: &str) -> bool {
    let [prefix, url] = [prefix, url].map(|text| text.strip_suffix(".git").unwrap_or(text));
    url.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Store {
    pub async fn set_git_credential(
        &self,
        vault: &Vault,
        member: Member,
        named: &GitCredential,
        token: &str,
        deed: &Deed,
    ) -> Result<()> {
        let sql = noted!(
            "INSERT INTO git_credentials SELECT $2, $7, $8, $9, $10 FROM noted
             ON CONFLICT (tenant_id, user_id, url) DO UPDATE SET username = excluded.username, token = excluded.token"
        );
        let query = audit::query(sql, deed).bind(member.user.0).bind(&named.url).bind(&named.username);
        query.bind(vault.seal(&git_context(member, &named.url), token)).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn remove_git_credential(&self, user: UserId, url: &str, deed: &Deed) -> Result<()> {
        let sql = noted!("DELETE FROM git_credentials USING noted WHERE tenant_id = $2 AND user_id = $7 AND url = $8");
        audit::query(sql, deed).bind(user.0).bind(url).execute(&self.pool).await?;
        Ok(())
    }

    async fn sealed(&self, member: Member) -> Result<Vec<(String, String, Vec<u8>)>> {
        let query = sqlx::query_as(
            "SELECT url, username, token FROM git_credentials WHERE tenant_id = $1 AND user_id = $2 ORDER BY url",
        );
        Ok(query.bind(member.tenant.0).bind(member.user.0).fetch_all(&self.pool).await?)
    }

    pub async fn git_credentials(&self, member: Member) -> Result<Vec<GitCredential>> {
        Ok(self.sealed(member).await?.into_iter().map(|(url, username, _)| GitCredential { url, username }).collect())
    }

    /// The user name and token for a repository. One that was stored under another secret counts as missing.
    pub async fn git_credential_for(
        &self,
        vault: &Vault,
        member: Member,
        url: &str,
    ) -> Result<Option<(String, String)>> {
        let best = self
            .sealed(member)
            .await?
            .into_iter()
            .filter(|(prefix, ..)| serves(prefix, url))
            .max_by_key(|(prefix, ..)| prefix.len());
        Ok(best.and_then(|(prefix, username, sealed)| {
            Some((username, vault.open(&git_context(member, &prefix), &sealed)?))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::serves;

    #[test]
    fn a_credential_serves_only_what_is_under_its_url() {
        assert!(serves("https://git.example", "https://git.example/a/b.git"));
        assert!(serves("https://git.example/a/b.git", "https://git.example/a/b"));
        for other in ["https://git.example.evil.example/a", "https://git.example:8443/a", "http://git.example/a"] {
            assert!(!serves("https://git.example", other), "{other}");
        }
        assert!(!serves("https://git.example/a", "https://git.example/ab"));
    }
}
