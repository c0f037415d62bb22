//! The tools whose work the turn driver does, because it is part of the session's log.

pub(crate) mod ask_user_question;
pub mod bash;
pub(crate) mod job_kill;
pub(crate) mod job_list;
pub(crate) mod job_output;
pub(crate) mod subagent;
pub(crate) mod todo_write;
