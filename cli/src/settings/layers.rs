//! Fills in the flags that were not given, from `REMUDA_*` variables and then from the TOML file.

use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use clap::{
    Arg, Command, Parser,
    error::{ContextKind, ContextValue, ErrorKind},
    parser::ValueSource,
};

/// A setting's values, and where they came from.
struct Given {
    values: Vec<String>,
    origin: String,
}

fn variable(key: &str) -> String {
    format!("REMUDA_{}", key.to_uppercase())
}

/// A variable that is blank counts as unset, as templates and Compose files leave them.
pub fn read_variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

fn keys(command: &Command) -> BTreeSet<String> {
    let own = command.get_arguments().filter_map(Arg::get_long).map(|long| long.replace('-', "_"));
    own.chain(command.get_subcommands().flat_map(keys)).collect()
}

pub fn parse<P: Parser>() -> Result<P> {
    let config = Arg::new("config").long("config").value_name("FILE").global(true).help("A TOML file of settings");
    let command = P::command().arg(config);
    let known = keys(&command);
    for (name, _) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("REMUDA_") && !known.iter().any(|key| variable(key) == name) {
            eprintln!("warning: {name} is not a setting, and is ignored");
        }
    }

    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let typed = command.clone().ignore_errors(true).get_matches_from(&arguments);
    let (mut leaf, mut matches) = (&command, &typed);
    while let Some((name, inner)) = matches.subcommand() {
        (leaf, matches) = (leaf.find_subcommand(name).unwrap_or(leaf), inner);
    }
    let path = matches.get_one::<String>("config").cloned().or_else(|| read_variable("REMUDA_CONFIG"));
    let mut file = path.map(|path| read_file(&PathBuf::from(path), &known)).transpose()?.unwrap_or_default();

    let mut origins = BTreeMap::new();
    for arg in
        leaf.get_arguments().filter(|arg| matches.value_source(arg.get_id().as_str()) != Some(ValueSource::CommandLine))
    {
        let Some(long) = arg.get_long().filter(|_| arg.get_action().takes_values()) else { continue };
        let key = long.replace('-', "_");
        let from_variable =
            read_variable(&variable(&key)).map(|value| Given { values: vec![value], origin: variable(&key) });
        if let Some(Given { values, origin }) = from_variable.or_else(|| file.remove(&key)) {
            // After `--`, it would count as text.
            let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
            arguments.splice(end..end, values.iter().map(|value| format!("--{long}={value}").into()));
            origins.insert(format!("--{long}"), origin);
        }
    }
    let matches = command.try_get_matches_from(arguments).map_err(|error| explain(&error, &origins))?;
    Ok(P::from_arg_matches(&matches)?)
}

/// Names the setting as its author wrote it, and never repeats a value, which may be a secret.
fn explain(error: &clap::Error, origins: &BTreeMap<String, String>) -> anyhow::Error {
    let flag = |usage: &str| usage.split(' ').next().unwrap_or_default().to_owned();
    match (error.kind(), error.get(ContextKind::InvalidArg)) {
        (ErrorKind::ValueValidation | ErrorKind::InvalidValue, Some(ContextValue::String(usage))) => {
            let cause = match (error.source(), error.get(ContextKind::ValidValue)) {
                (Some(cause), _) => cause.to_string(),
                (_, Some(ContextValue::Strings(valid))) if !valid.is_empty() => {
                    format!("expected one of {}", valid.join(", "))
                }
                _ => "it needs a value".to_owned(),
            };
            anyhow!("bad value for {}: {cause}", origins.get(&flag(usage)).unwrap_or(&flag(usage)))
        }
        (ErrorKind::MissingRequiredArgument, Some(ContextValue::Strings(missing))) => {
            let name = |usage: &String| format!("{} ({})", flag(usage), variable(&flag(usage)[2..].replace('-', "_")));
            anyhow!("these settings are needed: {}", missing.iter().map(name).collect::<Vec<_>>().join(", "))
        }
        _ => error.exit(),
    }
}

/// One file can serve every command, so a key is unknown only if no command has it.
fn read_file(path: &Path, known: &BTreeSet<String>) -> Result<BTreeMap<String, Given>> {
    let name = path.display();
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().and_then(|span| text.get(..span.start)).map_or(1, |before| before.split('\n').count());
        anyhow!("{name}, line {line}: {}", error.message())
    })?;
    let mut settings = BTreeMap::new();
    for (written, value) in table {
        let (key, origin) = (written.to_lowercase().replace('-', "_"), format!("{written} in {name}"));
        if !known.contains(&key) || key == "config" {
            bail!("{origin} is not a setting");
        }
        let scalar = |value: &toml::Value| match value {
            toml::Value::String(text) => Ok(text.trim().to_owned()),
            toml::Value::Integer(number) => Ok(number.to_string()),
            toml::Value::Boolean(flag) => Ok(flag.to_string()),
            other => Err(anyhow!("bad value for {origin}: it cannot be a {}", other.type_str())),
        };
        let values = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice).iter().map(scalar);
        let values = values.filter(|value| !value.as_ref().is_ok_and(String::is_empty)).collect::<Result<_>>()?;
        settings.insert(key, Given { values, origin });
    }
    Ok(settings)
}
