//! Files as people save them, and as they should not.

mod arrays;
mod damaged;
mod edge_lists;
mod labelled;
mod logs;
mod missing_codes;
mod outputs;
mod packages;
mod tables;
mod typed;

use std::path::Path;

use rewardspan_io::{Error, Source};

fn fixture(name: &str) -> Source {
    Source::open(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../fixtures")
            .join(name),
    )
    .unwrap()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, causes: &[&str]) {
    let Err(error) = outcome else {
        panic!("accepted, but expected {causes:?}")
    };
    let message = error.to_string();
    assert!(error.is_bad_input(), "{message}");
    for cause in causes {
        assert!(message.contains(cause), "no {cause:?} in: {message}");
    }
}
