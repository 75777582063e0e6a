//! Which cells mean "missing".

use rewardspan_message::{Message, Remedy, message};

use super::label::canonical_name;
use super::{TableOptions, ValueLabels};

/// How R, pandas, SQL, Excel, Stata and SAS write a missing value. The last two also have `.a` to
/// `.z`, to tell reasons apart.
#[inline]
pub(super) fn is_missing(cell: &str) -> bool {
    matches!(
        cell,
        "" | "." | "NA" | "NaN" | "nan" | "NaT" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NULL" | "\\N"
    ) || matches!(cell.as_bytes(), [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_'])
}

/// The codes that the user has said are missing, and those that they have said are real.
#[derive(Debug, Clone, Default)]
pub(crate) struct MissingCodes {
    named: Vec<Code>,
    real: Vec<Code>,
    /// The codes whose value labels are missing.
    labelled: Vec<Code>,
    /// A declared factor has a level `NA`, which is kept until the user says what it is.
    has_level_na: bool,
}

/// A code that is a number matches every spelling of that number.
#[derive(Debug, Clone)]
struct Code {
    name: String,
    number: Option<f64>,
}

impl Code {
    fn new(text: &str) -> Self {
        let name = canonical_name(text).into_owned();
        let number = name.replace('−', "-").replace(',', ".").parse().ok();
        Self { name, number }
    }

    fn is(&self, other: &Self) -> bool {
        self.name == other.name || other.number.is_some_and(|number| self.is_number(number))
    }

    fn is_number(&self, number: f64) -> bool {
        let is_it =
            |code: f64| code == number || code.fract() != 0.0 && f64::from(code as f32) == number;
        self.number.is_some_and(is_it)
    }
}

fn includes(codes: &[Code], cell: &str) -> bool {
    !codes.is_empty() && {
        let cell = Code::new(cell);
        codes.iter().any(|code| code.is(&cell))
    }
}

impl MissingCodes {
    pub fn new(options: &TableOptions) -> Result<Self, Message> {
        let codes = |texts: &[String]| texts.iter().map(|text| Code::new(text)).collect();
        let codes = Self {
            named: codes(&options.na),
            real: codes(&options.not_na),
            ..Self::default()
        };
        match options.na.iter().find(|code| codes.is_real(code)) {
            Some(code) => Err(message!(
                "`{code}` is given to both {} and {}. Name the column in which it means missing, as in {}",
                Remedy::option("na"),
                Remedy::option("not_na"),
                Remedy::repeated("na", [format!("COL={code}")])
            )),
            None => Ok(codes),
        }
    }

    /// These codes for one column. What is given as `COL=CODE`, with a `COL` that `is_its_name`,
    /// overrides what is given for every column.
    pub fn for_column(&self, is_its_name: impl Fn(&str) -> bool) -> Self {
        let own = |codes: &[Code]| -> Vec<Code> {
            let pairs = codes.iter().filter_map(|code| code.name.split_once('='));
            let own = pairs.filter(|(column, _)| is_its_name(column.trim()));
            own.map(|(_, code)| Code::new(code)).collect()
        };
        let (named, real) = (own(&self.named), own(&self.real));
        let merged = |own: &[Code], general: &[Code], overriding: &[Code]| {
            let stands = |code: &&Code| !overriding.iter().any(|other| other.is(code));
            Vec::from_iter(own.iter().chain(general.iter().filter(stands)).cloned())
        };
        Self {
            named: merged(&named, &self.named, &real),
            real: merged(&real, &self.real, &named),
            ..Self::default()
        }
    }

    /// These codes, for a column of keys, in which none that the user named is missing.
    pub fn for_keys(self) -> Self {
        Self {
            named: Vec::new(),
            ..self
        }
    }

    /// Also names each code whose label is a name for a missing value.
    pub fn set_labels(&mut self, labels: &ValueLabels) {
        let means_missing = |&(code, label): &(&str, &str)| {
            let is_named = includes(&self.named, label) && labels.answers_to(label);
            (is_named || is_missing(label) && !self.is_real(label)) && !self.is_real(code)
        };
        let codes = labels.pairs().filter(means_missing);
        self.labelled = codes.map(|(code, _)| Code::new(code)).collect();
    }

    pub fn keep_level_na(&mut self) {
        self.has_level_na = true;
    }

    pub fn names_any(&self) -> bool {
        !(self.named.is_empty() && self.labelled.is_empty())
    }

    pub fn is_named(&self, cell: &str) -> bool {
        includes(&self.named, cell) || includes(&self.labelled, cell)
    }

    pub fn is_named_number(&self, number: f64) -> bool {
        (self.named.iter().chain(&self.labelled)).any(|code| code.is_number(number))
    }

    /// Whether a name that would be missing is kept.
    pub fn keeps(&self, cell: &str) -> bool {
        self.has_level_na && cell == "NA" || self.is_real(cell)
    }

    pub fn is_real(&self, cell: &str) -> bool {
        !cell.is_empty() && includes(&self.real, cell)
    }

    pub fn is_real_number(&self, number: f64) -> bool {
        self.real.iter().any(|code| code.is_number(number))
    }
}
