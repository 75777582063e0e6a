//! The libraries of binary formats panic on some damaged files. Here that becomes an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Error, Source};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `read`, and blames a panic on `source`. Such a panic is not printed. Any other still is.
pub(super) fn guarded<T>(
    source: &Source,
    read: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                usual(info);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    let cause = "its parts contradict each other";
    outcome.unwrap_or_else(|_| Err(Error::damaged(source.name(), "table", cause)))
}
