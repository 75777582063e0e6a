//! Exact answers for every reward choice in clinical reinforcement learning.
//!
//! Each command is one function in [`commands`]: input and options in, a result out. The
//! command line, behind the default feature `cli`, is one front end over them.
//!
//! ```
//! use rewardspan::commands::{AuditOptions, ModelInput, Solved, audit};
//!
//! let ward = "state,action,next_state,probability
//!     ill,wait,survival,0.5
//!     ill,wait,death,0.5
//!     ill,treat,survival,0.75
//!     ill,treat,death,0.25";
//! let input = ModelInput::Source(rewardspan_io::Source::from_bytes("the ward", ward));
//! let audited = audit(&input, &AuditOptions::default(), &mdp_core::Progress::default())?;
//! assert_eq!(audited.audit.best_p_survival, 0.75);
//! println!("{}", audited.summary());
//! # Ok::<(), rewardspan::Error>(())
//! ```

pub mod bindings;
#[cfg(feature = "cli")]
pub mod cli;
pub mod commands;
mod error;
mod files;
mod forecast;
pub mod options;
pub mod tables;

pub use error::Error;
pub use files::{Files, Origin};
