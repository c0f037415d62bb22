//! The operator's default model.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use remuda_model::{Api, Model, Options};
use url::Url;

use super::{duration, layers::read_variable, web_url};

/// Providers that their key's usual variable is enough for, in order of preference.
const PROVIDERS: [(&str, Api, &str, &str); 3] = [
    ("DEEPSEEK_API_KEY", Api::OpenAi, "https://api.deepseek.com", "deepseek-flash"),
    ("OPENAI_API_KEY", Api::OpenAi, "https://api.openai.com/v1", "gpt-5.5"),
    ("ANTHROPIC_API_KEY", Api::Anthropic, "https://api.anthropic.com/v1", "claude-sonnet-5"),
];

pub const HOW_TO_SET: &str =
    "set DEEPSEEK_API_KEY, OPENAI_API_KEY or ANTHROPIC_API_KEY, or REMUDA_MODEL_URL and REMUDA_MODEL";

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelSettings {
    /// The provider's base URL, such as https://api.openai.com/v1
    #[arg(long, value_name = "URL", value_parser = web_url)]
    model_url: Option<Url>,
    /// The model's name at the provider
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The provider's key; prefer the variable, which other users cannot see
    #[arg(long, value_name = "KEY", value_parser = key)]
    model_key: Option<String>,
    /// `openai` (the default) posts to URL/chat/completions, `anthropic` to URL/messages
    #[arg(long, value_name = "API", ignore_case = true)]
    model_api: Option<ApiName>,
    /// The longest reply, in tokens [default: the provider's, or 32000 for the Anthropic API]
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..))]
    model_max_tokens: Option<u32>,
    /// How long the provider may send nothing before the call is made again
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration)]
    model_stall_timeout: Duration,
}

#[derive(Clone, Copy, ValueEnum)]
enum ApiName {
    Openai,
    Anthropic,
}

fn key(text: &str) -> Result<String, &'static str> {
    text.bytes()
        .all(|byte| byte.is_ascii_graphic())
        .then(|| text.to_owned())
        .ok_or("a key has only visible ASCII characters")
}

impl ModelSettings {
    /// `None` if nothing names a model.
    pub fn resolve(&self) -> Result<Option<Model>> {
        self.options(read_variable)?.map(build).transpose()
    }

    pub fn scripted(&self, url: &str) -> Result<Model> {
        build(self.with(Api::OpenAi, url.parse()?, "scripted", None))
    }

    /// A provider's own variable is read only with that provider's own URL, so its key goes nowhere else.
    fn options(&self, read: impl Fn(&str) -> Option<String>) -> Result<Option<Options>> {
        let api = self.model_api.map(|name| if matches!(name, ApiName::Openai) { Api::OpenAi } else { Api::Anthropic });
        let own_key = |variable| {
            read(variable)
                .map(|text| key(&text).map_err(anyhow::Error::msg))
                .transpose()
                .with_context(|| format!("bad value for {variable}"))
        };
        if let Some(url) = &self.model_url {
            let model = self.model.as_ref().context("REMUDA_MODEL_URL is set, so REMUDA_MODEL must name the model")?;
            let owner =
                PROVIDERS.iter().find(|(_, _, own, _)| own.parse().is_ok_and(|own: Url| own.origin() == url.origin()));
            let key = self.model_key.clone().or(owner.map(|(variable, ..)| own_key(variable)).transpose()?.flatten());
            return Ok(Some(self.with(api.unwrap_or(Api::OpenAi), url.clone(), model, key)));
        }
        if self.model_key.is_some() {
            bail!("REMUDA_MODEL_KEY is set, so REMUDA_MODEL_URL must say whose key it is");
        }
        for (variable, speaks, url, model) in
            PROVIDERS.into_iter().filter(|(_, speaks, ..)| api.is_none_or(|api| api == *speaks))
        {
            if let Some(key) = own_key(variable)? {
                return Ok(Some(self.with(speaks, url.parse()?, self.model.as_deref().unwrap_or(model), Some(key))));
            }
        }
        if self.model.is_some() || api.is_some() {
            bail!("REMUDA_MODEL or REMUDA_MODEL_API is set, but no provider is: {HOW_TO_SET}");
        }
        Ok(None)
    }

    fn with(&self, api: Api, url: Url, model: &str, key: Option<String>) -> Options {
        Options {
            api,
            url,
            model: model.to_owned(),
            key,
            max_tokens: self.model_max_tokens,
            stall_timeout: self.model_stall_timeout,
        }
    }
}

fn build(options: Options) -> Result<Model> {
    tracing::info!(model = options.model, host = options.url.host_str(), api = options.api.name(), "using a model");
    Model::new(options).context("cannot make an HTTP client")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn chosen(flags: &[&str], variable: &'static str) -> Option<(Api, String, Option<String>)> {
        #[derive(Parser)]
        struct Flags {
            #[command(flatten)]
            model: ModelSettings,
        }
        let settings = Flags::parse_from(["remuda"].iter().chain(flags)).model;
        let options = settings.options(|name| (name == variable).then(|| "k".to_owned())).unwrap()?;
        Some((options.api, options.url.host_str()?.to_owned(), options.key))
    }

    #[test]
    fn a_providers_key_alone_sets_its_model() {
        let key = Some("k".to_owned());
        assert_eq!(chosen(&[], "DEEPSEEK_API_KEY"), Some((Api::OpenAi, "api.deepseek.com".into(), key.clone())));
        assert_eq!(chosen(&[], "OPENAI_API_KEY"), Some((Api::OpenAi, "api.openai.com".into(), key.clone())));
        assert_eq!(chosen(&[], "ANTHROPIC_API_KEY"), Some((Api::Anthropic, "api.anthropic.com".into(), key)));
        assert_eq!(chosen(&[], "NOTHING"), None);
    }

    #[test]
    fn a_providers_key_is_not_sent_to_another_url() {
        let flags = ["--model-url", "https://other.example/v1", "--model", "m"];
        assert_eq!(chosen(&flags, "OPENAI_API_KEY"), Some((Api::OpenAi, "other.example".into(), None)));
    }
}
