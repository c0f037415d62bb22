//! Slash commands.

use remuda_proto::{
    Error,
    calls::{CommandStarted, ExecuteCommand},
    events::*,
    json,
    message::Source,
};

use crate::session::{Caller, Session};

/// Name, description and the hint for its argument.
pub const COMMANDS: [(&str, &str, Option<&str>); 3] = [
    ("compact", "Summarise the conversation so far, to free the model's context", None),
    ("permission", "Change the permission mode", Some("read-only | ask | workspace-write")),
    ("model", "Choose the model for the next reply", Some("name")),
];

enum Order {
    Compact,
    Permission(Permission),
    Model(ModelRef),
}

impl Session {
    fn read_order(&self, caller: &Caller, name: &str, argument: &str) -> Result<Order, Error> {
        match name {
            "compact" if self.state.pressure.compaction.is_some() => Err(Error::invalid("a compaction is under way")),
            "compact" => Ok(Order::Compact),
            "permission" => {
                let mode = json::named(&argument.to_lowercase());
                let mode = mode.map_err(|_| Error::invalid("/permission takes read-only, ask or workspace-write"))?;
                self.check_permission_change(caller, mode).map(|()| Order::Permission(mode))
            }
            "model" => {
                let named = |model: &ModelRef| {
                    [model.model.clone(), format!("{}/{}", model.provider, model.model)]
                        .iter()
                        .any(|name| name.eq_ignore_ascii_case(argument))
                };
                let all = || self.models.catalog.all().map(remuda_model::Model::reference);
                let names = || all().map(|model| model.model).collect::<Vec<_>>().join(", ");
                all()
                    .find(named)
                    .map(Order::Model)
                    .ok_or_else(|| Error::invalid(format!("/model takes one of: {}", names())))
            }
            _ => Err(Error::invalid(format!("line: there is no command /{}", json::prefix(name, 50)))),
        }
    }

    pub fn execute(&mut self, caller: Caller, request: ExecuteCommand) -> Result<CommandStarted, Error> {
        let line = request.line.trim().trim_start_matches('/');
        let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (name, argument) = (name.to_lowercase(), json::prefix(argument.trim(), 200));
        let order = self.read_order(&caller, &name, argument)?;

        let (command_id, by) = (format!("cmd-{}", self.state.cursor().next().0), Some(caller.author));
        let (args, source) = (Some(argument.to_owned()), Source { author: by.clone(), ..Source::of(Source::USER) });
        self.stage(Body::CommandRun(CommandRun { command_id: command_id.clone(), name, args, source }));
        let success = |text: String| CommandResult { kind: "success".to_owned(), text: Some(text) };
        let result = match order {
            Order::Compact => {
                let requested =
                    CompactionRequested { cause: CompactionCause::Command, command_id: Some(command_id.clone()) };
                self.stage(Body::CompactionRequested(requested));
                return Ok(CommandStarted { command_id, result: success("Compacting.".to_owned()) });
            }
            Order::Permission(mode) => {
                self.stage_permission(mode, by);
                success(format!("The permission mode is {}.", argument.to_lowercase()))
            }
            Order::Model(model) => {
                let result = success(format!("The model is {}.", model.model));
                self.stage(Body::ModelChosen(ModelChosen { model, by }));
                result
            }
        };
        self.stage(Body::CommandDone(CommandDone { command_id: command_id.clone(), result: result.clone() }));
        Ok(CommandStarted { command_id, result })
    }
}
