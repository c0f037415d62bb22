//! The one binary. It reads settings, sets telemetry up, and wires each command.

mod commands;
mod ops;
mod settings;
mod table;
mod telemetry;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hosts a team's AI coding-agent sessions.
///
/// Every flag is also a variable (--database-url is REMUDA_DATABASE_URL) and a key in the --config file
/// (database_url). A flag wins over a variable, and a variable over the file.
#[derive(Parser)]
#[command(name = "remuda", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    remuda_workspace::sandbox::helper::take_over();
    match settings::parse::<Cli>().and_then(|cli| run(cli.command)) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads the output, as `head` does, has had enough.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", table::inert(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn run(command: commands::Command) -> anyhow::Result<()> {
    // Each tab is a descriptor, and the usual soft limit is 1,024.
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let _ = rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: limit.maximum, ..limit },
    );

    let runtime = tokio::runtime::Runtime::new()?;
    let telemetry = runtime.block_on(async { command.logging().map(telemetry::start).transpose() })?;
    let result = runtime.block_on(command.run());
    drop(telemetry);
    runtime.shutdown_background();
    result
}
