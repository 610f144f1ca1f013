//! Managed threads and what they wait for. `overlay/Threading` is the only caller.

mod lock_word;
mod monitor;
mod named_mutex;
mod parking;
#[cfg(test)]
mod tests;
mod thread;
mod waitable;
