//! Writes the list of settings from their declarations. It is checked in, and this test keeps it current.

use std::collections::BTreeMap;

use clap::CommandFactory;

const PATH: &str = "../docs/settings.md";
const INTRODUCTION: &str = "# Settings

<!-- Generated from cli/ by `./check generate`. Do not edit. -->

Every setting is a flag (`--database-url`), a variable (`REMUDA_DATABASE_URL`) and a key in the TOML file that `--config`
names (`database_url`), in that order of precedence. A bad value, or an unknown flag or key, stops start-up and is named.
An unknown variable only warns, and a blank one counts as unset. One file can serve every command.
";

#[test]
fn the_generated_files_are_current() {
    let mut sections: BTreeMap<String, Vec<(String, Vec<&str>)>> = BTreeMap::new();
    let program = crate::Cli::command();
    for command in ["gateway", "host", "up"] {
        for arg in program.find_subcommand(command).unwrap().get_arguments() {
            let value = arg.get_value_names().map_or(String::new(), |names| names[0].to_string());
            let default =
                arg.get_default_values().iter().map(|value| format!("`{}`", value.display())).collect::<String>();
            let help = arg.get_help().unwrap().to_string().replace('*', "\\*");
            let default = if arg.is_required_set() { "needed".to_owned() } else { default };
            let row = format!("| `--{} {value}` | {help} | {default} |", arg.get_long().unwrap());
            let rows = sections.entry(arg.get_help_heading().unwrap_or("A node").to_owned()).or_default();
            match rows.iter_mut().find(|(known, _)| *known == row) {
                Some((_, commands)) => commands.push(command),
                None => rows.push((row, vec![command])),
            }
        }
    }
    let mut text = INTRODUCTION.to_owned();
    for (heading, rows) in sections {
        text += &format!("\n## {heading}\n\n| Setting | Meaning | Default | For |\n|---|---|---|---|\n");
        text.extend(rows.iter().map(|(row, commands)| format!("{row} {} |\n", commands.join(", "))));
    }
    if std::env::var_os("GENERATE").is_some() {
        std::fs::write(PATH, &text).unwrap();
    }
    assert!(std::fs::read_to_string(PATH).unwrap() == text, "{PATH} is out of date: run `./check generate`");
}
