//! Anybody can write a file, so a name in one is only a name.

use remuda_proto::{message::Author, names};
use serde_json::{Value, json};

const MARK: &str = " (imported)";

fn disown(claim: &mut Value, importer: &Author) -> bool {
    if claim.is_null() || *claim == json!(importer) {
        return false;
    }
    let name = names::tidy(claim["name"].as_str().unwrap_or("somebody").trim_end_matches(MARK));
    let plain = json!(Author { id: String::new(), email: String::new(), name: name + MARK });
    std::mem::replace(claim, plain) != *claim
}

/// Takes the id and the email from everybody in an event's `data` but the importer. Returns whether it changed any.
pub fn disown_all(data: &mut Value, importer: &Author) -> bool {
    let mut changed = false;
    for place in ["/by", "/source/author", "/message/source/author"] {
        changed |= data.pointer_mut(place).is_some_and(|claim| disown(claim, importer));
    }
    for message in data.get_mut("inserted").and_then(Value::as_array_mut).into_iter().flatten() {
        changed |= message.pointer_mut("/source/author").is_some_and(|claim| disown(claim, importer));
    }
    changed
}
