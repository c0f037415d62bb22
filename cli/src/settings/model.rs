//! The operator's models: the default, and others that sessions may choose.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use remuda_model::{Api, Catalog, Model, Options};
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use super::{duration, layers::read_variable, web_url};

struct Known {
    name: &'static str,
    variable: &'static str,
    api: ApiName,
    url: &'static str,
    model: &'static str,
    /// What that model needs in order to show its reasoning.
    options: &'static str,
}

/// Providers that their key's usual variable is enough for, in order of preference.
const KNOWN: [Known; 3] = [
    Known {
        name: "deepseek",
        variable: "DEEPSEEK_API_KEY",
        api: ApiName::Openai,
        url: "https://api.deepseek.com",
        model: "deepseek-flash",
        options: "{}",
    },
    Known {
        name: "openai",
        variable: "OPENAI_API_KEY",
        api: ApiName::Openai,
        url: "https://api.openai.com/v1",
        model: "gpt-5.5",
        options: "{}",
    },
    Known {
        name: "anthropic",
        variable: "ANTHROPIC_API_KEY",
        api: ApiName::Anthropic,
        url: "https://api.anthropic.com/v1",
        model: "claude-sonnet-5",
        options: r#"{"thinking": {"type": "adaptive", "display": "summarized"}}"#,
    },
];

pub const HOW_TO_SET: &str =
    "set DEEPSEEK_API_KEY, OPENAI_API_KEY or ANTHROPIC_API_KEY, or REMUDA_MODEL_URL and REMUDA_MODEL";

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct ModelSettings {
    /// The provider's base URL, such as https://api.openai.com/v1
    #[arg(long, value_name = "URL", value_parser = web_url)]
    model_url: Option<Url>,
    /// The default model's name at the provider
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The provider's key; prefer the variable, which other users cannot see
    #[arg(long, value_name = "KEY")]
    model_key: Option<String>,
    /// `openai` (the default) posts to URL/chat/completions, `anthropic` to URL/messages
    #[arg(long, value_name = "API", ignore_case = true)]
    model_api: Option<ApiName>,
    /// The size of the context, in tokens; sessions are compacted at four fifths of it
    #[arg(long, value_name = "TOKENS", default_value = "200000", value_parser = clap::value_parser!(u64).range(1000..1 << 32))]
    model_context: u64,
    /// The longest reply, in tokens [default: the provider's, or 32000 for the Anthropic API]
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..))]
    model_max_tokens: Option<u32>,
    /// Further fields of every request to the default model, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = json::<Map<String, Value>>)]
    model_options: Option<Map<String, Value>>,
    /// More models, as a JSON list of {"model", "provider"?, "url"?, "api"?, "key_variable"?, "context"?, "max_tokens"?,
    /// "options"?}. One with no url is at the default model's provider
    #[arg(long, value_name = "JSON", value_parser = json::<Vec<Extra>>)]
    models: Vec<Vec<Extra>>,
    /// How long a provider may send nothing before the call is made again
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration)]
    model_stall_timeout: Duration,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ApiName {
    Openai,
    Anthropic,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Extra {
    model: String,
    provider: Option<String>,
    url: Option<String>,
    api: Option<ApiName>,
    key_variable: Option<String>,
    context: Option<u32>,
    max_tokens: Option<u32>,
    #[serde(default)]
    options: Map<String, Value>,
}

fn json<T: for<'a> Deserialize<'a>>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text)
}

impl ModelSettings {
    /// `None` if nothing names a model.
    pub fn resolve(&self) -> Result<Option<Catalog>> {
        catalog(self.options(read_variable)?)
    }

    pub fn scripted(&self, url: &str) -> Result<Catalog> {
        catalog(vec![self.at("demo", ApiName::Openai, url.parse()?, "scripted", None)])?.context("there is no model")
    }

    /// The default comes first. A provider's own variable is read only with its own URL, so its key goes nowhere else.
    fn options(&self, read: impl Fn(&str) -> Option<String>) -> Result<Vec<Options>> {
        let mut all = Vec::new();
        if let Some(url) = &self.model_url {
            let model = self.model.as_ref().context("REMUDA_MODEL_URL is set, so REMUDA_MODEL must name the model")?;
            let known = KNOWN.iter().find(|known| known.url.parse().is_ok_and(|own: Url| own.origin() == url.origin()));
            let key = self.model_key.clone().or_else(|| read(known?.variable));
            let api = self.model_api.unwrap_or(ApiName::Openai);
            all.push(self.at(known.map_or("default", |known| known.name), api, url.clone(), model, key));
        } else if self.model_key.is_some() {
            bail!("REMUDA_MODEL_KEY is set, so REMUDA_MODEL_URL must say whose key it is");
        } else {
            for known in KNOWN.iter().filter(|known| self.model_api.is_none_or(|api| api == known.api)) {
                let Some(key) = read(known.variable) else { continue };
                let model = self.model.as_deref().filter(|_| all.is_empty()).unwrap_or(known.model);
                let extra = if model == known.model { json(known.options)? } else { Map::new() };
                all.push(Options { extra, ..self.at(known.name, known.api, known.url.parse()?, model, Some(key)) });
            }
        }
        match all.first_mut() {
            Some(default) => default.extra.extend(self.model_options.clone().unwrap_or_default()),
            None if self.model.is_some() || self.model_api.is_some() => {
                bail!("REMUDA_MODEL or REMUDA_MODEL_API is set, but no provider is: {HOW_TO_SET}")
            }
            None => {}
        }
        for extra in self.models.concat() {
            let more = self
                .extra(&extra, all.first(), &read)
                .with_context(|| format!("bad value for REMUDA_MODELS, at {}", extra.model))?;
            all.push(more);
        }
        Ok(all)
    }

    fn extra(
        &self,
        extra: &Extra,
        default: Option<&Options>,
        read: impl Fn(&str) -> Option<String>,
    ) -> Result<Options> {
        let key = extra
            .key_variable
            .as_ref()
            .map(|name| read(name).with_context(|| format!("{name} is not set")))
            .transpose()?;
        let base = match extra.url.as_deref().map(web_url).transpose().map_err(anyhow::Error::msg)? {
            Some(url) => {
                self.at(url.host_str().unwrap_or_default(), extra.api.unwrap_or(ApiName::Openai), url.clone(), "", None)
            }
            None => default.context("it needs a url")?.clone(),
        };
        Ok(Options {
            provider: extra.provider.clone().unwrap_or(base.provider),
            model: extra.model.clone(),
            key: key.or(base.key),
            context_window: extra.context.map_or(base.context_window, Into::into),
            max_tokens: extra.max_tokens.or(base.max_tokens),
            extra: extra.options.clone(),
            ..base
        })
    }

    fn at(&self, provider: &str, api: ApiName, url: Url, model: &str, key: Option<String>) -> Options {
        Options {
            provider: provider.to_owned(),
            api: if api == ApiName::Openai { Api::OpenAi } else { Api::Anthropic },
            model: model.to_owned(),
            max_tokens: self.model_max_tokens,
            context_window: self.model_context,
            extra: Map::new(),
            stall_timeout: self.model_stall_timeout,
            url,
            key,
        }
    }
}

fn catalog(all: Vec<Options>) -> Result<Option<Catalog>> {
    let build = |options: Options| {
        if options.key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            bail!("the key for {} has characters other than visible ASCII", options.model);
        }
        tracing::info!(model = options.model, host = options.url.host_str(), api = options.api.name(), "using a model");
        Model::new(options).context("cannot make an HTTP client")
    };
    let mut models = all.into_iter().map(build).collect::<Result<Vec<_>>>()?.into_iter();
    Ok(models.next().map(|default| Catalog { default, others: models.collect() }))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn chosen(flags: &[&str], variable: &'static str) -> Vec<(Api, String, Option<String>)> {
        #[derive(Parser)]
        struct Flags {
            #[command(flatten)]
            model: ModelSettings,
        }
        let settings = Flags::parse_from(["remuda"].iter().chain(flags)).model;
        let all = settings.options(|name| (name == variable).then(|| "k".to_owned())).unwrap();
        all.into_iter().map(|options| (options.api, options.url.host_str().unwrap().to_owned(), options.key)).collect()
    }

    #[test]
    fn a_providers_key_alone_sets_its_model() {
        let key = Some("k".to_owned());
        assert_eq!(chosen(&[], "DEEPSEEK_API_KEY"), [(Api::OpenAi, "api.deepseek.com".into(), key.clone())]);
        assert_eq!(chosen(&[], "OPENAI_API_KEY"), [(Api::OpenAi, "api.openai.com".into(), key.clone())]);
        assert_eq!(chosen(&[], "ANTHROPIC_API_KEY"), [(Api::Anthropic, "api.anthropic.com".into(), key)]);
        assert_eq!(chosen(&[], "NOTHING"), []);
    }

    #[test]
    fn a_providers_key_is_not_sent_to_another_url() {
        let other = (Api::OpenAi, "other.example".to_owned(), None);
        assert_eq!(chosen(&["--model-url", "https://other.example/v1", "--model", "m"], "OPENAI_API_KEY")[0], other);
        assert_eq!(
            chosen(&["--models", r#"[{"model": "m", "url": "https://other.example"}]"#], "OPENAI_API_KEY")[1],
            other
        );
    }
}
