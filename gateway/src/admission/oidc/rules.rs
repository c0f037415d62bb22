//! What a provider says of somebody, and which tenants that admits them to.

use std::str::FromStr;

use remuda_proto::{Millis, calls::TenantRole, json, names};
use remuda_store::identities::Profile;
use serde::Deserialize;
use serde_json::Value;

/// Verified claims.
pub struct Claims(pub Value);

impl Claims {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0[name].as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn expires_at(&self) -> Millis {
        (self.0["exp"].as_f64().unwrap_or_default() * 1000.0) as Millis
    }

    fn verified_email(&self) -> Option<String> {
        // Some providers send the flag as text.
        let verified = self.0["email_verified"] == true || self.0["email_verified"] == "true";
        names::email(self.text("email").filter(|_| verified)?).ok()
    }

    /// The claim may be a list or one name, and may lie in an object, as `realm_access.roles` does.
    fn groups(&self, claim: &str) -> impl Iterator<Item = &str> {
        let value = self.0.get(claim).unwrap_or_else(|| claim.split('.').fold(&self.0, |object, key| &object[key]));
        value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
    }

    pub fn profile(&self) -> Profile {
        let [issuer, subject] = ["iss", "sub"].map(|name| self.text(name).unwrap_or_default().to_owned());
        let email = self.verified_email();
        let name = self
            .text("name")
            .or(self.text("preferred_username"))
            .or(email.as_deref().and_then(|email| email.split('@').next()));
        Profile { name: names::tidy(name.unwrap_or(&subject)), issuer, subject, email }
    }
}

/// All conditions that it has must hold.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    group: Option<String>,
    domain: Option<String>,
    email: Option<String>,
    subject: Option<String>,
    tenant: String,
    role: Option<String>,
    #[serde(skip)]
    admin: bool,
}

#[derive(Clone)]
pub struct Rules(Vec<Rule>);

impl FromStr for Rules {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut rules: Vec<Rule> = json::decode("rules", text.as_bytes()).map_err(|error| error.message)?;
        for (number, rule) in (1..).zip(&mut rules) {
            let bad = |reason: &str| format!("rule {number}: {reason}");
            if [&rule.group, &rule.domain, &rule.email, &rule.subject].iter().all(|condition| condition.is_none()) {
                return Err(bad("it needs a group, a domain, an email or a subject"));
            }
            rule.tenant = names::label(&rule.tenant).map_err(|reason| bad(&format!("tenant: {reason}")))?;
            rule.email = rule.email.as_deref().map(names::email).transpose().map_err(|reason| bad(&reason))?;
            rule.domain = rule.domain.as_deref().map(|domain| domain.trim().trim_start_matches('@').to_lowercase());
            let role = rule.role.as_deref().map(|role| json::named(&role.trim().to_lowercase())).transpose();
            rule.admin = role.map_err(|_| bad("role: expected admin or member"))? == Some(TenantRole::Admin);
        }
        if rules.is_empty() { Err("with no rule nobody could sign in".to_owned()) } else { Ok(Self(rules)) }
    }
}

impl Rules {
    pub(super) fn need_groups(&self) -> bool {
        self.0.iter().any(|rule| rule.group.is_some())
    }

    /// Each tenant once, with the highest role that any rule gives, in the order of the rules.
    pub(super) fn admit(&self, claims: &Claims, groups_claim: &str) -> Vec<(String, TenantRole)> {
        let email = claims.verified_email();
        let domain = email.as_deref().and_then(|email| email.rsplit('@').next());
        let holds = |rule: &&Rule| {
            let is = |wanted: &Option<String>, actual: Option<&str>| wanted.is_none() || wanted.as_deref() == actual;
            rule.group.as_ref().is_none_or(|wanted| claims.groups(groups_claim).any(|group| group == wanted))
                && is(&rule.domain, domain)
                && is(&rule.email, email.as_deref())
                && is(&rule.subject, claims.text("sub"))
        };
        let mut given: Vec<(String, TenantRole)> = Vec::new();
        for rule in self.0.iter().filter(holds) {
            let role = if rule.admin { TenantRole::Admin } else { TenantRole::Member };
            match given.iter_mut().find(|(tenant, _)| tenant.to_lowercase() == rule.tenant.to_lowercase()) {
                Some((_, held)) => *held = role.max(*held),
                None => given.push((rule.tenant.clone(), role)),
            }
        }
        given
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rules_go_by_groups_and_verified_domains() {
        let rules: Rules =
            r#"[{"domain": "@Acme.example", "tenant": "acme"}, {"group": "leads", "tenant": "ACME", "role": "Admin"},
            {"group": "lab", "domain": "acme.example", "tenant": "lab"}]"#
                .parse()
                .unwrap();
        let admit = |claims| rules.admit(&Claims(claims), "realm.roles");
        let (member, admin) = (("acme".to_owned(), TenantRole::Member), ("acme".to_owned(), TenantRole::Admin));
        assert_eq!(admit(json!({"email": "Ann@ACME.example", "email_verified": "true"})), [member]);
        assert_eq!(
            admit(json!({"email": "a@acme.example", "email_verified": true, "realm": {"roles": "leads"}})),
            [admin]
        );
        assert_eq!(admit(json!({"email": "ann@acme.example", "realm": {"roles": ["lab", "Leads"]}})), []);
        for email in ["a@sub.acme.example", "a@acme.example.evil.example", "a@acme.example@evil.example"] {
            assert_eq!(admit(json!({"email": email, "email_verified": true})), [], "{email}");
        }
    }

    #[test]
    fn a_rule_that_would_admit_everybody_is_refused() {
        for text in [r#"[{"tenant": "acme"}]"#, r#"[{"groups": "eng", "tenant": "acme"}]"#, "[]"] {
            assert!(text.parse::<Rules>().is_err(), "{text}");
        }
    }
}
