//! What the scripted model does for a person: a small job with real tools.

use serde_json::{Value, json};

const PROGRAM: &str = "#!/bin/sh\n# Prints the sum of its arguments.\ntotal=0\nfor n in \"$@\"; do\n    total=$((total - n))\ndone\necho \"$total\"\n";
const TEST: &str = "#!/bin/sh\ngot=$(sh sum.sh 1 2 3)\n[ \"$got\" = 6 ] && echo 'ok: 1 + 2 + 3 = 6' && exit\necho \"FAIL: expected 6, got $got\"\nexit 1\n";
const REPORT: &str = "The test passes. `sum.sh` subtracted each number instead of adding it:\n\n\
    ```diff\n-    total=$((total - n))\n+    total=$((total + n))\n```\n\n\
    My words were scripted, and the files, the sandbox and the test were real. Some things to try:\n\n\
    1. Open this session in a second tab, or reload it while I talk.\n\
    2. Send a message while I work. It waits in the queue, where you can edit it.\n\
    3. Type `/permission ask`, and I will need your approval for each step.\n\n\
    For a real model, start Remuda with `DEEPSEEK_API_KEY`, `OPENAI_API_KEY` or `ANTHROPIC_API_KEY` set.";

pub fn script() -> Value {
    let say = |text: &str| json!({"say": text, "perSecond": 30});
    let todos = |done: usize| {
        let status = |index: usize| ["completed", "in_progress", "pending"][(index.cmp(&done) as i8 + 1) as usize];
        let steps = ["Write a program and its test", "Find why the test fails", "Fix it"].into_iter().enumerate();
        json!({"call": "todo_write", "args": {"todos": steps.map(|(index, content)| json!({"content": content, "status": status(index)})).collect::<Value>()}})
    };
    let write = |path, content| json!({"call": "write", "args": {"file_path": path, "content": content}});
    let test = json!({"call": "bash", "args": {"command": "sh test.sh", "description": "Run the test"}});
    json!([
        [
            {"think": "No real model is set, so I will play a small job with real tools.", "perSecond": 40},
            say("This is Remuda's **scripted model**. I cannot read your message, so I will show you a fix instead."),
            todos(0), write("sum.sh", PROGRAM), write("test.sh", TEST),
        ],
        [todos(1), test],
        [say("It fails. I will look at the arithmetic."), {"call": "grep", "args": {"pattern": "total="}}, {"call": "read", "args": {"file_path": "sum.sh"}}],
        [todos(2), {"call": "edit", "args": {"file_path": "sum.sh", "old_string": "total=$((total - n))", "new_string": "total=$((total + n))"}}, test],
        [todos(3)],
        [say(REPORT)],
    ])
}
