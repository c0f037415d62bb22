//! The agent's tools, from the start of a call until its result is logged.

use serde_json::json;

use super::{TRIALS, World};
use crate::measure::tool_times;

impl World {
    pub(super) async fn tools(&mut self) {
        let (scale, text) = (self.scale, "A line of a file that is being written.\n".repeat(300 * self.scale));
        let todos: Vec<_> =
            (0..5 * scale).map(|n| json!({"content": format!("Task {n}"), "status": "pending"})).collect();
        let edit = json!({"file_path": "long.txt", "old_string": "line 77 of", "new_string": "line 77 of line 7 7"});
        for (what, tool, args) in [
            ("bash, which does nothing", "bash", json!({"command": "true"})),
            ("bash, with 10,000 lines of output", "bash", json!({"command": format!("seq {}", 10_000 * scale)})),
            ("read", "read", json!({"file_path": "long.txt", "offset": 500 * scale})),
            ("edit", "edit", edit),
            ("write", "write", json!({"file_path": "new.txt", "content": text})),
            ("grep", "grep", json!({"pattern": r"v49\d9 = f\(7\)"})),
            ("glob", "glob", json!({"pattern": "**/fab"})),
            ("todo_write", "todo_write", json!({"todos": todos})),
            ("job_list", "job_list", json!({})),
            ("subagent", "subagent", json!({"description": "Help", "prompt": r#"script:[[{"say":"Yes."}]]"#})),
        ] {
            for _ in 0..TRIALS {
                let results = self.work.tools(&[json!({"call": tool, "args": args})]).await;
                assert_eq!(results[0]["message"]["isError"], false, "{}", results[0]);
            }
            let mut times = tool_times(&self.cluster.log(&self.work.id).await);
            times.0.drain(..times.0.len() - TRIALS);
            self.times.push((format!("the tool {what}"), times.quantile(0.5)));
        }
    }
}
