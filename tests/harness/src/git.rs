//! A git server on loopback: `git http-backend` behind a password.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use axum::{
    Router,
    body::Body,
    extract::Request,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::Site;

pub struct GitServer {
    pub site: Site,
    /// The repository, which has a work tree.
    pub repository: PathBuf,
    _dir: tempfile::TempDir,
}

/// Runs git, and returns what it prints.
pub async fn git(dir: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments).current_dir(dir);
    let output = command.env("GIT_CONFIG_GLOBAL", "/dev/null").output().await.unwrap();
    assert!(output.status.success(), "git {arguments:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

impl GitServer {
    /// With `token`, every request needs it.
    pub async fn start(files: &[(&str, &str)], token: Option<&'static str>) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let (root, repository) = (dir.path().to_owned(), dir.path().join("app.git"));
        for (path, text) in files {
            std::fs::create_dir_all(repository.join(path).parent().unwrap()).unwrap();
            std::fs::write(repository.join(path), text).unwrap();
        }
        for arguments in [
            &["init", "-b", "main"][..],
            &["add", "."],
            &["commit", "-m", "Start"],
            &["config", "http.receivepack", "true"],
        ] {
            git(&repository, arguments).await;
        }
        let site = Site::serve(Router::new().fallback(move |request| backend(root.clone(), token, request))).await;
        Self { site, repository, _dir: dir }
    }

    pub fn url(&self) -> String {
        format!("http://{}/app.git", self.site.rule())
    }
}

async fn backend(root: PathBuf, token: Option<&str>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let header = |name| head.headers.get(name).map_or("", |value| value.to_str().unwrap());
    let sent = BASE64_STANDARD.decode(header("authorization").trim_start_matches("Basic ")).unwrap_or_default();
    if token.is_some_and(|token| !sent.ends_with(format!(":{token}").as_bytes())) {
        return (axum::http::StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response();
    }
    let mut command = Command::new("git");
    command
        .arg("http-backend")
        .env("GIT_PROJECT_ROOT", root)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command.envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REQUEST_METHOD", head.method.as_str()),
        ("PATH_INFO", head.uri.path()),
        ("QUERY_STRING", head.uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ("GIT_PROTOCOL", header("git-protocol")),
    ]);
    let mut child = command.spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(&axum::body::to_bytes(body, usize::MAX).await.unwrap()).await;
    let output = child.wait_with_output().await.unwrap().stdout;
    let split = output.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    let fields = str::from_utf8(&output[..split]).unwrap().lines().filter_map(|line| line.split_once(": "));
    let response = fields.fold(Response::builder(), |response, (name, value)| match name {
        "Status" => response.status(&value[..3]),
        _ => response.header(name, value),
    });
    response.body(Body::from(output[split + 4..].to_vec())).unwrap()
}
