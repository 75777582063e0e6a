//! What solving a component gives.

use super::Method;
use crate::values::StateValue;

/// A component's solution, by node of its [`System`](super::System).
pub(crate) struct Solved {
    pub entries: Vec<StateValue>,
    pub policy: Vec<u32>,
    /// Whether each choice is optimal. Empty unless ties were needed.
    pub tied: Vec<bool>,
    pub method: Method,
}
