//! The `rewardspan` binary, run as a user runs it.

mod audit;
mod folder;
mod fronts;
mod generate;
mod icu_tables;
mod logs;
mod long_trials;
mod models;
mod options;
mod pages;
mod shell;
mod stored_models;
mod summaries;
mod sweep;
mod table_options;
mod wide_trials;

use folder::Folder;
