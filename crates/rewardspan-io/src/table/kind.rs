//! What a caller wants a column to be.

/// How to read a column.
///
/// Where numbers are wanted, a duration is a number of days and a date is a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Finite numbers. `TRUE` and `yes` are 1, and `FALSE` and `no` are 0, also as value labels
    /// with other codes. Any other word is a fault.
    Numbers,
    /// Names, as [`canonical_name`](crate::canonical_name) spells them. Two that differ only in
    /// case are a fault.
    Labels,
    /// As `Labels`, for a caller that decides itself what a difference in case means.
    LabelsInAnyCase,
    /// Labels if the column is declared to be a factor. Otherwise numbers if every cell is one,
    /// and labels if none is. A mixture is a fault.
    NumbersOrLabels,
    /// As `NumbersOrLabels`, but value labels make no factor, as in `log(x)`.
    Amounts,
    /// As `NumbersOrLabels`, for a column whose values are tested for equality. Such values are
    /// codes, so [`Data::refuse_missing_codes`](crate::Data::refuse_missing_codes) suspects a code
    /// of nines however near it lies to the others.
    Condition,
    /// As `Labels`, for identifiers: patient 999 is a patient even where 999 means missing. Value
    /// labels are not used.
    Ids,
    /// As `Ids`, in any case, for a column that is only looked at.
    Codes,
    /// As `Ids`, but named by their value labels.
    States,
    /// Numbers that put rows in order, in which no code means missing. Dates, times and durations
    /// become seconds.
    Times,
}

impl Kind {
    pub(super) fn may_be_numbers(self) -> bool {
        matches!(self, Self::Numbers | Self::Times) || self.may_be_either()
    }

    pub(crate) fn may_be_either(self) -> bool {
        matches!(
            self,
            Self::NumbersOrLabels | Self::Amounts | Self::Condition
        )
    }

    /// Whether a labelled value stands for its number.
    pub(super) fn takes_codes(self) -> bool {
        matches!(self, Self::Numbers | Self::Amounts)
    }

    /// Whether its value labels go unused.
    pub(super) fn keeps_codes(self) -> bool {
        self.is_key() && self != Self::States
    }

    /// Whether the column places a row, as opposed to holding something that was observed.
    pub(crate) fn is_key(self) -> bool {
        matches!(self, Self::Ids | Self::Codes | Self::States | Self::Times)
    }
}
