//! The binary against published figures for real data. The data is not part of the repository:
//! these tests look in `../shared` beside the checkout, and run with `cargo test -- --ignored`.

#[allow(dead_code, reason = "the command-line tests use the rest")]
#[path = "../cli/folder.rs"]
mod folder;

mod decision_models;
mod hard_cases;
mod icu_sepsis;
mod labelled;
mod logs;
mod trials;
