//! Messages that carry their remedies as data.
//!
//! A [`Remedy`] is an option and its value. A [`Message`] keeps it apart from the words around it,
//! so that the command line can print a flag where Python and R print a keyword.
//!
//! ```
//! use rewardspan_message::{Remedy, message};
//!
//! let column = "pain score";
//! let message = message!("To count `{column}` once, pass {}", Remedy::word("final", column));
//! assert_eq!(message.to_string(), "To count `pain score` once, pass `--final 'pain score'`");
//! assert_eq!(message.remedies().count(), 1);
//! ```

mod doubt;
mod message;
mod remedy;

pub use doubt::Doubt;
#[doc(hidden)]
pub use message::Draft;
pub use message::Message;
pub use remedy::{Remedy, Setting, Value, shell_word};
