//! A release build embeds the page, and builds it first if nothing has, as under `cargo install`. A debug build
//! reads it from disk.

use std::{path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("PROFILE").as_deref() != Ok("release") {
        return;
    }
    println!("cargo::rerun-if-changed=../web/dist");
    if Path::new("../web/dist/index.html").exists() {
        return;
    }
    for arguments in [&["ci", "--include=dev", "--no-audit", "--no-fund"][..], &["run", "build"]] {
        let status = Command::new("npm").args(arguments).current_dir("../web").stdout(std::io::stderr()).status();
        if !status.as_ref().is_ok_and(|status| status.success()) {
            println!(
                "cargo::error=the page cannot be built, which takes Node.js 20.19 or later: npm {}: {status:?}",
                arguments[0]
            );
            return;
        }
    }
}
