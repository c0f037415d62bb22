//! A page's text. It is made from tokens and not from a tree, so no nesting makes it slow.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use url::Url;

const UNREAD: [&str; 5] = ["script", "style", "svg", "template", "noscript"];
const BLOCKS: &str =
    "p div br tr ul ol dt dd table section article header footer nav main blockquote hr title pre li h1 h2 h3 h4 h5 h6";

fn new_line(text: &mut String) {
    text.truncate(text.trim_end_matches(' ').len());
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

pub fn to_text(html: &str, base: &Url) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut text, mut unread, mut preformatted, mut link) = (String::new(), 0usize, 0usize, None);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        let (name, opens) = match &token {
            Token::StartTag(tag) => (String::from_utf8_lossy(&tag.name), true),
            Token::EndTag(tag) => (String::from_utf8_lossy(&tag.name), false),
            Token::String(run) if unread == 0 => {
                for c in String::from_utf8_lossy(run).chars() {
                    match c {
                        _ if preformatted > 0 || !c.is_whitespace() => text.push(c),
                        _ if !text.is_empty() && !text.ends_with([' ', '\n']) => text.push(' '),
                        _ => {}
                    }
                }
                continue;
            }
            _ => continue,
        };
        let nest = |depth: &mut usize| *depth = if opens { *depth + 1 } else { depth.saturating_sub(1) };
        if BLOCKS.split(' ').any(|block| block == name) {
            new_line(&mut text);
        }
        match (&*name, &token) {
            (_, Token::StartTag(tag)) if tag.self_closing => {}
            (name, _) if UNREAD.contains(&name) => nest(&mut unread),
            ("pre", _) => nest(&mut preformatted),
            ("a", Token::StartTag(tag)) => {
                let target = tag.attributes.get(&b"href"[..]).map(|href| String::from_utf8_lossy(href).into_owned());
                link = target.filter(|href| !href.starts_with('#')).and_then(|href| base.join(&href).ok());
            }
            ("a", _) => text.extend(
                link.take()
                    .filter(|url| url.scheme().starts_with("http") && url.as_str().len() < 300)
                    .map(|url| format!(" <{url}>")),
            ),
            ("li", _) if opens => text.push_str("- "),
            ("td" | "th", _) if opens => text.push_str("| "),
            ("h1" | "h2" | "h3" | "h4", _) if opens => text.push_str("\n# "),
            _ => {}
        }
    }
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_page_keeps_its_text_links_and_code_and_loses_its_scripts() {
        let html =
            "<h1>A &amp; B</h1><script>if (a<b) x()</script><p>See\n  <a href=../c>this</a>.<pre>x\n  y</pre><li>one";
        let text = super::to_text(html, &"https://docs.example/a/b".parse().unwrap());
        assert_eq!(text, "# A & B\nSee this <https://docs.example/c>.\nx\n  y\n- one");
    }
}
