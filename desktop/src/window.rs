//! The window. The page gets no bridge to the shell, and its credential is an HttpOnly cookie.

use std::{cell::Cell, cell::RefCell, path::Path, rc::Rc};

use anyhow::Result;
use gtk::{gio, glib, prelude::*};
use url::Url;
use webkit2gtk::{SecurityOrigin, WebContextExt, WebViewExt};
use wry::{NewWindowResponse, WebContext, WebView, WebViewBuilder, WebViewBuilderExtUnix, WebViewExtUnix};

pub struct Window {
    frame: gtk::Window,
    view: WebView,
    route: Rc<Route>,
    _context: WebContext,
}

/// Where the window itself may go.
struct Route {
    home: RefCell<Url>,
    /// On the way through the identity provider, whose pages lie anywhere.
    signing_in: Cell<bool>,
}

impl Route {
    fn admits(&self, url: &Url) -> bool {
        if url.origin() == self.home.borrow().origin() {
            self.signing_in.set(url.path().ends_with("/sign-in"));
            return true;
        }
        self.signing_in.get() && matches!(url.scheme(), "http" | "https" | "about")
    }
}

/// A model can write any link, and other schemes start programs.
fn open_outside(url: &str) {
    if Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
        && let Err(error) = gio::AppInfo::launch_default_for_uri(url, gio::AppLaunchContext::NONE)
    {
        eprintln!("cannot open a link: {error}");
    }
}

impl Window {
    pub fn open(dir: &Path, url: &Url) -> Result<Self> {
        let frame = gtk::Window::builder().title("Remuda").default_width(1200).default_height(800).build();
        frame.connect_destroy(|_| gtk::main_quit());
        let (mut context, route) = (
            WebContext::new(Some(dir.join("web"))),
            Rc::new(Route { home: url.clone().into(), signing_in: false.into() }),
        );
        let (titled, routed) = (frame.clone(), route.clone());
        let view = WebViewBuilder::new_with_web_context(&mut context)
            .with_clipboard(true)
            .with_document_title_changed_handler(move |title| titled.set_title(&title))
            .with_navigation_handler(move |url| {
                Url::parse(&url).is_ok_and(|url| routed.admits(&url)) || (open_outside(&url), false).1
            })
            .with_new_window_req_handler(|url, _| (open_outside(&url), NewWindowResponse::Deny).1)
            .with_download_started_handler(|_, path| {
                let dir = glib::user_special_dir(glib::UserDirectory::Downloads).unwrap_or_else(glib::home_dir);
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{number} {name}")));
                names.map(|name| dir.join(name)).find(|free| !free.exists()).map(|free| *path = free).is_some()
            })
            .build_gtk(&frame)?;

        // WebKit shows the page's notifications as the desktop's own.
        let (engine, raised, allowed) = (view.webview(), frame.clone(), route.clone());
        if let Some(context) = engine.context() {
            context.connect_initialize_notification_permissions(move |context| {
                context.initialize_notification_permissions(
                    &[&SecurityOrigin::for_uri(allowed.home.borrow().as_str())],
                    &[],
                );
            });
        }
        engine.connect_show_notification(move |_, notification| {
            let raised = raised.clone();
            webkit2gtk::NotificationExt::connect_clicked(notification, move |_| raised.present());
            false
        });
        let window = Self { frame, view, route, _context: context };
        window.frame.show_all();
        window.present(Some(url.clone()));
        Ok(window)
    }

    pub fn present(&self, url: Option<Url>) {
        if let Some(url) = url {
            self.route.home.replace(url.clone());
            let _ = self.view.load_url(url.as_str());
        }
        self.frame.present();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_leaves_its_server_only_to_sign_in() {
        let route =
            Route { home: Url::parse("https://team.example/agents/").unwrap().into(), signing_in: false.into() };
        let steps = [
            ("https://other.example/", false),
            ("https://team.example/agents/sign-in?next=x", true),
            ("https://provider.example/auth", true),
            ("file:///etc/passwd", false),
            ("https://team.example/agents/signed-in?code=c", true),
            ("https://provider.example/auth", false),
        ];
        for (url, admitted) in steps {
            assert_eq!(route.admits(&url.parse().unwrap()), admitted, "{url}");
        }
    }
}
