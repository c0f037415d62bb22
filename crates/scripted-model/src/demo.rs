//! What the scripted model says to a person.

use serde_json::{Value, json};

pub fn script(prompt: &str) -> Value {
    let words = prompt.split_whitespace().count();
    let reply = format!(
        "This is Remuda's **scripted model**. It cannot answer your {words}-word message, but the rest is real. \
         While it talks, try these:\n\n\
         1. Open this session in a second tab. Both show the same reply.\n\
         2. Reload the page. The reply goes on where it was.\n\
         3. Send another message. It waits in the queue, where you can edit it.\n\n\
         For a real model, start Remuda with a key:\n\n\
         ```sh\nDEEPSEEK_API_KEY=… ./run\n```\n\n\
         `OPENAI_API_KEY` and `ANTHROPIC_API_KEY` work too."
    );
    json!([[
        {"think": "No real model is set, so I will explain the demo.", "perSecond": 30},
        {"say": reply, "perSecond": 20},
    ]])
}
