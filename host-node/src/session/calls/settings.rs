//! What a session is: its start, its title, its permission mode and its model.

use remuda_proto::{Error, Seq, calls::*, events::*, json, limits, message::Author};

use crate::session::{Caller, Session};

const EVENT_TYPE_BYTES: usize = 100;

impl Session {
    pub fn create(&mut self, _: Caller, request: Create) -> Result<Created, Error> {
        if self.state.cursor() == Seq::NONE {
            request.model.as_ref().map(|model| self.check_model(model)).transpose()?;
            self.stage_permission(request.permission.unwrap_or_default(), None);
            self.stage(Body::ApprovalPolicy(ApprovalPolicy { policy: "ask".to_owned() }));
            if let Some(model) = request.model {
                self.stage(Body::ModelChosen(ModelChosen { model, by: None }));
            }
            if let Some(repository) = request.workspace {
                self.stage(Body::WorkspaceRequested(repository));
            }
        }
        Ok(Created { session_id: self.target.session })
    }

    /// A fork starts with its source's conversation, and with none of what waited or ran there.
    pub(in crate::session) fn begin_fork(&mut self, cuts_import: bool) {
        self.stage(Body::EndSeed(EndSeed { inherited: Some(true) }));
        if cuts_import {
            self.stage(Body::Imported(Imported::default()));
        }
        self.settle_lost_jobs("it belongs to the session that this was forked from", false);
        self.withdraw_approvals(|_| true);
        self.abandon_compaction("the session was forked");
        self.claim(InboxList::NextTurn, usize::MAX);
        self.claim(InboxList::NextStep, usize::MAX);
        let title = self.state.title.text.as_deref().unwrap_or("Untitled");
        let title = format!("{} (fork)", json::prefix(title, limits::TITLE_CHARS - 10));
        self.stage(Body::Title(Title { title, message_seqs: vec![], source: TitleSource::User { author: None } }));
    }

    pub fn rename(&mut self, caller: Caller, request: Rename) -> Result<Renamed, Error> {
        let title = request.title.trim().to_owned();
        if title.is_empty() {
            return Err(Error::invalid("title: it is empty"));
        }
        if title.chars().count() > limits::TITLE_CHARS {
            return Err(Error::too_large(format!("title: at most {} characters", limits::TITLE_CHARS)));
        }
        let source = TitleSource::User { author: Some(caller.author) };
        let seq = self.stage(Body::Title(Title { title: title.clone(), message_seqs: vec![], source }));
        Ok(Renamed { title, seq })
    }

    pub fn emit(&mut self, _: Caller, Emit { r#type, data, .. }: Emit) -> Result<Emitted, Error> {
        if !r#type.starts_with("x-")
            || !(3..=EVENT_TYPE_BYTES).contains(&r#type.len())
            || !r#type.bytes().all(|byte| byte.is_ascii_graphic())
        {
            return Err(Error::invalid(format!(
                "type: expected x- and a name, in at most {EVENT_TYPE_BYTES} visible ASCII characters"
            )));
        }
        let data = serde_json::Value::from(data);
        if json::encode(&data).len() > limits::EMIT_BYTES || json::depth(&data) > limits::EMIT_DEPTH {
            return Err(Error::too_large(format!(
                "data: at most {} bytes, nested {} deep",
                limits::EMIT_BYTES,
                limits::EMIT_DEPTH
            )));
        }
        Ok(Emitted { seq: self.stage(Body::Unknown { r#type, data }) })
    }

    /// A subagent has its root's mode, as that is now.
    pub(in crate::session) fn permission(&self) -> Permission {
        if self.target.session == self.target.root {
            self.state.permissions.0
        } else {
            self.lease.family.rules().permission
        }
    }

    pub(in crate::session) fn inherit_permission(&mut self) {
        if self.permission() != self.state.permissions.0 {
            self.stage_permission(self.permission(), None);
        }
    }

    pub(in crate::session) fn stage_permission(&mut self, preset: Permission, by: Option<Author>) {
        self.stage(Body::PermissionPreset(PermissionPreset { preset, by }));
        // dsh has no mode `ask`, and must not allow more than this session does.
        self.stage(Body::SandboxMode(SandboxMode {
            mode: if preset == Permission::Ask { Permission::ReadOnly } else { preset },
        }));
    }

    pub fn set_permission(&mut self, caller: Caller, request: SetPermission) -> Result<Accepted, Error> {
        self.check_permission_change(&caller, request.permission)?;
        self.stage_permission(request.permission, Some(caller.author));
        Ok(ACCEPTED)
    }

    pub(super) fn check_permission_change(&self, caller: &Caller, wanted: Permission) -> Result<(), Error> {
        if self.target.session != self.target.root {
            return Err(Error::invalid("a subagent has the permission mode of the session that started it"));
        }
        let needed = if wanted > self.permission() { SessionRole::Approver } else { SessionRole::Prompter };
        caller.role.require(needed, "loosen the permission mode")
    }

    fn check_model(&self, wanted: &ModelRef) -> Result<(), Error> {
        let unknown = || Error::invalid("model: the catalog has no such model; see session/modelCatalog");
        self.models.catalog.find(wanted).map(drop).ok_or_else(unknown)
    }

    pub fn select_model(&mut self, caller: Caller, SelectModel { model, .. }: SelectModel) -> Result<Selected, Error> {
        self.check_model(&model)?;
        self.stage(Body::ModelChosen(ModelChosen { model: model.clone(), by: Some(caller.author) }));
        Ok(Selected { selected: model })
    }
}
