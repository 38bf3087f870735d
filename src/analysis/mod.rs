//! The analyses that the passes share. They report facts about the IR, and each pass decides what
//! those mean for it.

pub mod allocators;
pub mod calls;
pub mod forecast;
pub mod hoisting;
pub mod loop_copies;
pub mod pointer_uses;
