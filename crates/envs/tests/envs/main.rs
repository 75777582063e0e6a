//! The built-in models against their published descriptions.

mod models;
mod solved;
#[cfg(feature = "trials")]
mod trials;
