//! Which cells mean "missing".

use super::TableOptions;
use super::label::canonical_name;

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
pub(super) struct MissingCodes {
    named: Vec<Code>,
    real: Vec<Code>,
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
    pub fn new(options: &TableOptions) -> Result<Self, String> {
        let codes = |texts: &[String]| texts.iter().map(|text| Code::new(text)).collect();
        let codes = Self {
            named: codes(&options.na),
            real: codes(&options.not_na),
        };
        match options.na.iter().find(|code| codes.is_real(code)) {
            Some(code) => Err(format!(
                "`{code}` is given to both `--na` and `--not-na`. Each holds for every column, so empty the cells in which it means missing"
            )),
            None => Ok(codes),
        }
    }

    /// These codes, for a column of keys, in which none that the user named is missing.
    pub fn for_keys(&self) -> Self {
        Self {
            named: Vec::new(),
            real: self.real.clone(),
        }
    }

    /// Also names `code`, if `label` is a name for a missing value.
    pub fn add_labelled(&mut self, code: &str, label: &str) {
        if self.is_named(label) || is_missing(label) && !self.is_real(label) {
            self.named.push(Code::new(code));
        }
    }

    pub fn names_any(&self) -> bool {
        !self.named.is_empty()
    }

    pub fn is_named(&self, cell: &str) -> bool {
        includes(&self.named, cell)
    }

    pub fn is_named_number(&self, number: f64) -> bool {
        self.named.iter().any(|code| code.is_number(number))
    }

    pub fn is_real(&self, cell: &str) -> bool {
        !cell.is_empty() && includes(&self.real, cell)
    }

    pub fn is_real_number(&self, number: f64) -> bool {
        self.real.iter().any(|code| code.is_number(number))
    }
}
