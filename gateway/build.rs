fn main() {
    // Only a release build embeds the page; a debug build reads it from disk.
    if std::env::var("PROFILE").as_deref() == Ok("release") {
        println!("cargo::rerun-if-changed=../web/dist");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
