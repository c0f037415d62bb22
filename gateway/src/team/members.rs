//! A tenant's people. No step here lets an admin come in as somebody who has been here.

use remuda_proto::{CallKey, Error, Member, UserId, calls::*, json, names};
use remuda_store::{
    audit::Actor,
    credentials::{DAY, Terms},
    members::{Known, Who},
};

use super::{Admin, budget};

const INVITATION_DAYS: u32 = 7;

impl Admin {
    pub async fn members(self, _: ListMembers) -> Result<Members, Error> {
        let all = self.store.members(self.tenant(), Who::Everybody).await?;
        Ok(Members { items: all.into_iter().map(|known| known.info).collect() })
    }

    async fn known(&self, field: &str, user: UserId, left: bool) -> Result<Known, Error> {
        let known = self.store.members(self.tenant(), Who::Id(user)).await?.pop();
        let who = if left { "nobody who has left the tenant; remove them first" } else { "no member of the tenant" };
        let known = known.filter(|known| (known.info.standing == Standing::Left) == left);
        known.ok_or_else(|| Error::invalid(format!("{field}: this is {who}")))
    }

    async fn keep_an_admin(&self, besides: &Known) -> Result<(), Error> {
        let member = Member { tenant: self.tenant(), user: besides.id };
        let kept = besides.info.role != TenantRole::Admin || self.store.has_another_admin(member).await?;
        kept.then_some(())
            .ok_or_else(|| Error::invalid("this is the tenant's only admin; make somebody else one first"))
    }

    pub async fn invite(self, args: Invite) -> Result<Invited, Error> {
        let email = names::email(&args.email).map_err(|reason| Error::invalid(format!("email: {reason}")))?;
        match self.store.members(self.tenant(), Who::Email(&email)).await?.pop() {
            Some(known) if known.info.standing == Standing::Active => {
                return Err(Error::invalid("email: this person is a member already"));
            }
            Some(known) if known.info.sessions > Some(0) && !self.store.has_identity(known.id).await? => {
                return Err(Error::invalid(
                    "email: a link would open the sessions that this person left; hand those over first",
                ));
            }
            _ => {}
        }
        let role = args.role.unwrap_or(TenantRole::Member);
        let user_id = self
            .store
            .add_member(&email, role, &self.actor.did(AuditAction::MemberAdded, &email, json::name(&role)))
            .await?;
        if self.store.has_identity(user_id).await? {
            return Ok(Invited { user_id, link: None });
        }
        let terms = Terms {
            name: "invitation".to_owned(),
            scope: Some(vec![self.tenant().0]),
            ..Terms::new(user_id, CredentialKind::Link, Some(DAY * INVITATION_DAYS))
        };
        let actor = Actor { key: CallKey::new(user_id, "invitation", &self.actor.key.0.to_string()), ..self.actor };
        let made = self
            .store
            .issue(&self.vault, &terms, &actor.did(AuditAction::CredentialCreated, email, "invitation"))
            .await?;
        Ok(Invited { user_id, link: made.map(|made| format!("?token={}", made.token)) })
    }

    pub async fn set_role(self, SetRole { user_id, role }: SetRole) -> Result<Accepted, Error> {
        let known = self.known("userId", user_id, false).await?;
        if role == TenantRole::Member && known.info.role_by_rule {
            return Err(Error::invalid("role: the sign-in rules make this person an admin"));
        } else if role == TenantRole::Member {
            self.keep_an_admin(&known).await?;
        }
        let deed = self.actor.did(AuditAction::RoleChanged, known.info.user.label(), json::name(&role));
        Ok(self.store.set_role(user_id, role, &deed).await.map(|()| ACCEPTED)?)
    }

    pub async fn set_member_budget(self, args: SetMemberBudget) -> Result<Accepted, Error> {
        let person = self.known("userId", args.user_id, false).await?.info.user.label();
        let deed = self.actor.did(AuditAction::BudgetChanged, person, budget(args.monthly_tokens));
        Ok(self.store.set_member_budget(args.user_id, args.monthly_tokens, &deed).await.map(|()| ACCEPTED)?)
    }

    pub async fn remove_member(self, RemoveMember { user_id }: RemoveMember) -> Result<Accepted, Error> {
        if !self.is_repeat().await? {
            let known = self.known("userId", user_id, false).await?;
            self.keep_an_admin(&known).await?;
            self.store
                .remove_member(user_id, &self.actor.did(AuditAction::MemberRemoved, known.info.user.label(), ""))
                .await?;
        }
        Ok(ACCEPTED)
    }

    pub async fn hand_over(self, HandOver { from, to }: HandOver) -> Result<Accepted, Error> {
        let (leaver, heir) = (self.known("from", from, true).await?.info, self.known("to", to, false).await?.info);
        let detail = format!("to {}; sessions: {}", heir.user.label(), leaver.sessions.unwrap_or(0));
        let deed = self.actor.did(AuditAction::HandOver, leaver.user.label(), detail);
        Ok(self.store.hand_over(from, to, &deed).await.map(|()| ACCEPTED)?)
    }

    /// For the operator, when a device is lost. Returns how many there were.
    pub async fn revoke_credentials(self, user: UserId) -> Result<u64, Error> {
        let person = self.known("user", user, false).await?.info.user.label();
        Ok(self.store.revoke_all(user, &self.actor.did(AuditAction::CredentialRevoked, person, "all")).await?)
    }
}
