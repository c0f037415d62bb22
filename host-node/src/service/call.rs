//! Brings a call to the code that answers it.

use std::sync::Arc;

use bytes::Bytes;
use remuda_egress::Refusal;
use remuda_proto::{
    CallKey, Error, ErrorCode, Member, Target, TenantId, UserId,
    calls::{internal::*, *},
    catalog::Endpoint,
    events::ModelRef,
    grpc::{self, call_response},
    hosts::Destination,
    json,
    message::Author,
};
use tonic::Status;
use tracing::Instrument;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::{
    history,
    node::{Models, Node},
    session::{COMMANDS, Caller, Handle, Session},
};

/// One call, and the session that it is for.
pub struct Dispatch {
    pub node: Arc<Node>,
    pub target: Target,
    pub body: Bytes,
    pub member: Member,
    pub caller: Caller,
    json: Bytes,
}

/// An error of the method is an answer. `unavailable` is a gRPC status, on which the gateway looks for the owner again.
pub fn respond(result: Result<Bytes, Error>) -> Result<grpc::CallResponse, Status> {
    let result = match result {
        Ok(value) => call_response::Result::Value(value),
        Err(error) if error.code == ErrorCode::Unavailable => return Err(Status::unavailable("not served here now")),
        Err(error) => call_response::Result::ErrorJson(json::encode(&error)),
    };
    Ok(grpc::CallResponse { result: Some(result) })
}

pub async fn answer(node: Arc<Node>, request: grpc::CallRequest) -> Result<grpc::CallResponse, Status> {
    let span = tracing::info_span!("host call", otel.kind = "server", method = request.method);
    let _ = span
        .set_parent(opentelemetry::global::get_text_map_propagator(|propagator| propagator.extract(&request.trace)));
    let method = request.method.clone();
    respond(Dispatch::new(node, request).route(&method).instrument(span).await)
}

impl Dispatch {
    pub fn new(node: Arc<Node>, request: grpc::CallRequest) -> Self {
        let caller = request.caller.unwrap_or_default();
        let author = Author { id: grpc::uuid(caller.user).to_string(), name: caller.name, email: caller.email };
        let member = Member { tenant: TenantId(grpc::uuid(caller.tenant)), user: UserId(grpc::uuid(caller.user)) };
        let caller = Caller {
            author,
            key: CallKey(grpc::uuid(request.key)),
            role: SessionRole::from_rank(caller.role as i16).unwrap_or(SessionRole::Viewer),
            exhausted: Some(caller.exhausted).filter(|reason| !reason.is_empty()),
        };
        Self {
            node,
            target: request.target.unwrap_or_default().into(),
            body: request.body,
            member,
            caller,
            json: request.json,
        }
    }

    async fn route(&self, method: &str) -> Result<Bytes, Error> {
        match method {
            Create::NAME => self.choose(Session::create).await,
            UpdateQueue::NAME => self.change(Session::update_queue).await,
            Cancel::NAME => self.change(Session::cancel).await,
            Resume::NAME => self.change(Session::resume).await,
            Rename::NAME => self.change(Session::rename).await,
            Emit::NAME => self.change(Session::emit).await,
            Approve::NAME => self.change(Session::approve).await,
            Answer::NAME => self.change(Session::answer).await,
            SetPermission::NAME => self.change(Session::set_permission).await,
            SelectModel::NAME => self.choose(Session::select_model).await,
            ExecuteCommand::NAME => self.choose(Session::execute).await,
            KillJob::NAME => self.change(Session::kill_job).await,
            Prompt::NAME => {
                let mut prompt: Prompt = self.args()?;
                let content = Box::pin(self.content(std::mem::take(&mut prompt.content))).await?;
                self.apply(move |session, caller| session.prompt(caller, prompt, content)).await
            }
            QueueItem::NAME => {
                self.with(async |args| self.session().read(|session| session.queue_item(args)).await?).await
            }
            Page::NAME => Ok(history::page(&self.node.store, self.target.session, &self.args()?).await?),
            GetModelCatalog::NAME => Ok(json::encode(&self.models().await?.catalog.describe())),
            CheckProvider::NAME => self.with(|args| self.check_provider(args)).await,
            ListCommands::NAME => Ok(json::encode(&COMMANDS.map(command_info))),
            ListFiles::NAME => self.with(|args| self.list_files(args)).await,
            FindFiles::NAME => self.with(|args| self.find_files(args)).await,
            ReadFile::NAME => self.with(|args| self.read_file(args)).await,
            PutFile::NAME => self.with(|args| self.put_file(args)).await,
            GetDiff::NAME => self.with(|args| self.diff(args)).await,
            PutAttachment::NAME => self.with(|args| self.put_attachment(args)).await,
            GetAttachment::NAME => self.with(|args| self.attachment(args)).await,
            ReadJob::NAME => self.with(|args| self.read_job(args)).await,
            Seed::NAME => self.with(|args| self.seed(args)).await,
            Purge::NAME => self.with(|args| self.purge(args)).await,
            _ => Err(Error::new(ErrorCode::UnknownEndpoint, format!("this host node has no method {method}"))),
        }
    }

    pub fn args<C: Endpoint>(&self) -> Result<C, Error> {
        json::decode("request", &self.json)
    }

    pub fn session(&self) -> Handle {
        self.node.sessions.open(&self.node, self.target)
    }

    /// A call that needs no turn in the actor, or takes its own.
    async fn with<C: Endpoint, F: Future<Output = Result<C::Output, Error>>>(
        &self,
        handler: impl FnOnce(C) -> F,
    ) -> Result<Bytes, Error> {
        Ok(json::encode(&Box::pin(handler(self.args()?)).await?))
    }

    async fn change<C: Endpoint>(
        &self,
        handler: fn(&mut Session, Caller, C) -> Result<C::Output, Error>,
    ) -> Result<Bytes, Error> {
        let args = self.args()?;
        self.apply(move |session, caller| handler(session, caller, args)).await
    }

    /// A change that may name a model, and so needs the newest catalog.
    async fn choose<C: Endpoint>(
        &self,
        handler: fn(&mut Session, Caller, C) -> Result<C::Output, Error>,
    ) -> Result<Bytes, Error> {
        let (args, models) = (self.args()?, self.models().await?);
        let choose = move |session: &mut Session, caller| {
            session.use_models(models);
            handler(session, caller, args)
        };
        self.apply(choose).await
    }

    async fn models(&self) -> Result<Models, Error> {
        let version = self.node.store.allowance(self.member).await?.models_version;
        Ok(self.node.models(self.member.tenant, version).await?)
    }

    /// Each connection's address is checked too, since a name's can change.
    async fn check_provider(&self, CheckProvider { provider }: CheckProvider) -> Result<Accepted, Error> {
        // It would get the conversations of the sessions that use the operator's model.
        let takes_over = |model: ProviderModel| {
            self.node.catalogs.operator.find(&ModelRef { provider: provider.name.clone(), model: model.id }).is_some()
        };
        if provider.models.into_iter().any(takes_over) {
            return Err(Error::invalid("name: the operator has this provider and model; choose another name"));
        }
        let destination = provider
            .url
            .parse()
            .ok()
            .as_ref()
            .and_then(Destination::of)
            .ok_or_else(|| Error::invalid("url: it names no host"))?;
        match self.node.guard.resolve(&destination).await {
            Err(refusal @ Refusal::Private(_)) => Err(Error::invalid(format!("url: {refusal}"))),
            _ => Ok(ACCEPTED),
        }
    }

    async fn apply<T: serde::Serialize>(
        &self,
        handler: impl FnOnce(&mut Session, Caller) -> Result<T, Error> + Send + 'static,
    ) -> Result<Bytes, Error> {
        let caller = self.caller.clone();
        self.session()
            .change(caller.key, move |session| handler(session, caller).map(|value| json::encode(&value)))
            .await
    }
}

fn command_info((name, description, hint): (&str, &str, Option<&str>)) -> CommandInfo {
    let input = hint.map(|hint| CommandInput { hint: hint.to_owned() });
    CommandInfo { definition_id: name.to_owned(), name: name.to_owned(), description: description.to_owned(), input }
}
