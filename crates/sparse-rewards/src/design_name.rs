//! Which design a result is about.

use std::fmt;
use std::ops::Deref;

use serde::{Serialize, Serializer};

/// The name of the design that is the model's own reward, outcomes included.
pub const OWN_DESIGN: &str = "own";

/// One of the designs of an audit. As text and in JSON, it is its name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DesignName {
    /// +1 for survival.
    Survival,
    /// −1 for death.
    Death,
    /// Both.
    Mixed,
    /// The model's own reward, outcomes included.
    Own,
    /// One of [`Settings::further_designs`](crate::Settings::further_designs).
    Further(String),
}

impl DesignName {
    /// The three designs that every audit has.
    pub const USUAL: [Self; 3] = [Self::Survival, Self::Death, Self::Mixed];

    /// The design of this name.
    pub fn new(name: &str) -> Self {
        let mut known = Self::USUAL.into_iter().chain([Self::Own]);
        (known.find(|known| known.as_str() == name)).unwrap_or_else(|| Self::Further(name.into()))
    }

    /// Its name.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Survival => "survival",
            Self::Death => "death",
            Self::Mixed => "mixed",
            Self::Own => OWN_DESIGN,
            Self::Further(name) => name,
        }
    }
}

impl Deref for DesignName {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for DesignName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl Serialize for DesignName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}
