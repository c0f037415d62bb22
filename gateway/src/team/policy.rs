//! A tenant's budgets, retention and allowed hosts, and its deletion.

use remuda_proto::{Error, calls::*, hosts::HostRule, json, limits, names};

use super::{Admin, budget};

impl Admin {
    pub async fn policy(self, _: GetPolicy) -> Result<Policy, Error> {
        Ok(self.store.policy(self.tenant()).await?)
    }

    pub async fn set_policy(self, policy: Policy) -> Result<Accepted, Error> {
        for (field, days) in [("sessionDays", policy.session_days), ("auditDays", policy.audit_days)] {
            if days == Some(0) {
                return Err(Error::invalid(format!("{field}: expected at least 1; leave it out to keep everything")));
            }
        }
        let detail = format!(
            "monthly tokens: {}; for each person: {}; days for sessions: {}; for the audit log: {}",
            budget(policy.monthly_tokens),
            budget(policy.person_monthly_tokens),
            budget(policy.session_days.map(Into::into)),
            budget(policy.audit_days.map(Into::into)),
        );
        let deed = self.actor.did(AuditAction::PolicyChanged, "", detail);
        Ok(self.store.set_policy(&policy, &deed).await.map(|()| ACCEPTED)?)
    }

    pub async fn set_allowed_hosts(self, args: AllowedHosts) -> Result<AllowedHosts, Error> {
        if args.hosts.len() > limits::ALLOWED_HOSTS {
            return Err(Error::too_large(format!("hosts: at most {}", limits::ALLOWED_HOSTS)));
        }
        let hosts: Vec<_> =
            args.hosts.iter().map(|rule| rule.trim().to_lowercase()).filter(|rule| !rule.is_empty()).collect();
        for rule in &hosts {
            rule.parse::<HostRule>()
                .map_err(|reason| Error::invalid(format!("hosts: {:?}: {reason}", json::prefix(rule, 100))))?;
        }
        self.store.set_allowed_hosts(&hosts, &self.actor.did(AuditAction::HostsChanged, "", hosts.join(", "))).await?;
        Ok(AllowedHosts { hosts })
    }

    pub async fn delete_tenant(self, DeleteTenant { name }: DeleteTenant) -> Result<Accepted, Error> {
        if self.store.find_tenant(&names::tidy(&name)).await? != Some(self.tenant()) {
            return Err(Error::invalid("name: this is not the tenant's name"));
        }
        // The audit log goes with the tenant, so this is the one record of it.
        tracing::info!(tenant = %self.tenant(), by = self.actor.name, "a tenant is deleted");
        Ok(self.store.delete_tenant(self.tenant()).await.map(|()| ACCEPTED)?)
    }
}
