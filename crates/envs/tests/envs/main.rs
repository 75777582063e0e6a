//! The built-in models against their published descriptions.

mod models;
mod solved;
mod swept;
#[cfg(feature = "trials")]
mod trials;
