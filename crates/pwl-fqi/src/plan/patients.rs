//! Patients' records in memory: named columns with one cell per patient.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use mdp_core::{NameIndex, Names};

use crate::{Error, Fill, StageId};

/// The records of a trial, or of patients who want advice.
///
/// A wide table's columns serve every stage. A long table has its own columns at each stage.
#[derive(Debug, Clone, Default)]
pub struct Patients {
    ids: Names,
    columns: BTreeMap<String, Column>,
    stages: Vec<StageRows>,
    synonyms: BTreeMap<String, Synonyms>,
    filled: BTreeMap<(usize, String), Vec<usize>>,
    titles: BTreeMap<String, String>,
}

#[derive(Debug, Clone)]
struct StageRows {
    present: Vec<bool>,
    columns: BTreeMap<String, Column>,
}

impl Patients {
    /// Patients with no columns yet.
    pub fn new(ids: Names) -> Self {
        Self {
            ids,
            ..Self::default()
        }
    }

    /// Patients named 1 to `count`.
    pub fn numbered(count: usize) -> Self {
        Self::new((1..=count).map(|id| id.to_string()).collect())
    }

    /// Adds a column that every stage can read.
    #[must_use]
    pub fn with(mut self, name: &str, column: impl Into<Column>) -> Self {
        self.columns.insert(name.to_owned(), column.into());
        self
    }

    /// Adds the next stage of a long table: who has a row there, and the stage's own columns.
    #[must_use]
    pub fn with_stage(
        mut self,
        present: Vec<bool>,
        columns: impl IntoIterator<Item = (String, Column)>,
    ) -> Self {
        let columns = columns.into_iter().collect();
        self.stages.push(StageRows { present, columns });
        self
    }

    /// Gives some of a column's values other words that a plan may call them by. Each pair is a
    /// word and its value, such as the code `2` and the label `Drug`.
    #[must_use]
    pub fn with_synonyms(
        mut self,
        column: &str,
        pairs: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        let synonyms = Synonyms(pairs.into_iter().collect());
        self.synonyms.insert(column.to_owned(), synonyms);
        self
    }

    /// The other words for a column's values.
    pub fn synonyms(&self, column: &str) -> &Synonyms {
        static NONE: Synonyms = Synonyms(BTreeMap::new());
        self.synonyms.get(column).unwrap_or(&NONE)
    }

    /// Gives some columns the titles that their file has for them, such as `Age in years`.
    #[must_use]
    pub fn with_titles(mut self, titles: impl IntoIterator<Item = (String, String)>) -> Self {
        self.titles.extend(titles);
        self
    }

    pub(crate) fn title(&self, column: &str) -> Option<&str> {
        self.titles.get(column).map(String::as_str)
    }

    /// The patients' names.
    pub fn ids(&self) -> &Names {
        &self.ids
    }

    pub(crate) fn into_ids(self) -> Names {
        self.ids
    }

    pub(crate) fn id(&self, patient: usize) -> String {
        self.ids[patient].to_owned()
    }

    pub(crate) fn is_long(&self) -> bool {
        !self.stages.is_empty()
    }

    pub(crate) fn has_row(&self, stage: usize, patient: usize) -> bool {
        let in_stage = |rows: &StageRows| rows.present.get(patient) == Some(&true);
        self.stages.is_empty() || self.stages.get(stage).is_some_and(in_stage)
    }

    /// The column that `stage` reads under `name`.
    ///
    /// # Errors
    /// When there is none, or it does not have one cell per patient.
    pub fn column(&self, stage: StageId, name: &str) -> Result<&Column, Error> {
        self.column_at(stage.index(), name)
    }

    pub(crate) fn column_at(&self, stage: usize, name: &str) -> Result<&Column, Error> {
        let own = self
            .stages
            .get(stage)
            .and_then(|rows| rows.columns.get(name));
        let found = own.or_else(|| self.columns.get(name));
        let column = || name.to_owned();
        let found = found.ok_or_else(|| Error::NoColumn {
            stage: stage + 1,
            column: column(),
        })?;
        let (cells, patients) = (found.len(), self.ids.len());
        if cells != patients {
            return Err(Error::ColumnLength {
                column: column(),
                cells,
                patients,
            });
        }
        Ok(found)
    }

    pub(crate) fn numbers(&self, stage: usize, name: &str) -> Result<&[f64], Error> {
        match self.column_at(stage, name)? {
            Column::Numbers(numbers) => Ok(numbers),
            Column::Labels(_) => Err(Error::NotNumbers {
                stage: stage + 1,
                column: name.to_owned(),
            }),
        }
    }

    /// The column as labels, whichever kind it is.
    pub(crate) fn labels(&self, stage: usize, name: &str) -> Result<Cow<'_, Labels>, Error> {
        self.column_at(stage, name).map(Column::labels)
    }

    /// Puts a filled column and its indicator in place of the one that `stage` reads.
    pub(crate) fn set_filled(
        &mut self,
        stage: usize,
        fill: &Fill,
        column: Column,
        indicator: Vec<f64>,
    ) {
        let filled = (0..indicator.len()).filter(|&patient| indicator[patient] == 1.0);
        (self.filled).insert((stage, fill.column.clone()), filled.collect());
        let own = self.stages.get_mut(stage).map(|rows| &mut rows.columns);
        let own = own.filter(|columns| columns.contains_key(&fill.column));
        let columns = own.unwrap_or(&mut self.columns);
        columns.insert(fill.column.clone(), column);
        columns.extend(fill.indicator.clone().zip(Some(indicator.into())));
    }

    /// The patients whose cell was filled, in order.
    pub(crate) fn filled(&self, stage: usize, name: &str) -> &[usize] {
        (self.filled.get(&(stage, name.to_owned()))).map_or(&[], Vec::as_slice)
    }

    /// A column that names values of the column `like`, as a rule names arms, spelt as that one is.
    ///
    /// Where both have labels, only the labels are compared, since their codes need not agree.
    ///
    /// # Errors
    /// As [`Patients::column`].
    pub fn labels_like(
        &self,
        stage: usize,
        name: &str,
        like: &str,
    ) -> Result<Cow<'_, Labels>, Error> {
        let labels = self.labels(stage, name)?;
        let (own, theirs) = (self.synonyms(name), self.synonyms(like));
        let values: Vec<&str> = match (own.0.is_empty(), theirs.0.is_empty()) {
            (true, false) => labels.names.iter().map(|word| theirs.value(word)).collect(),
            (false, true) => {
                let known = self.labels(stage, like)?;
                let known: NameIndex = known.names.iter().collect();
                let is_known = |code: &&str| known.find(code).is_some();
                let value = |label| own.codes(label).find(is_known).unwrap_or(label);
                labels.names.iter().map(value).collect()
            }
            _ => return Ok(labels),
        };
        let cells = (0..self.ids.len()).map(|patient| Some(values[labels.code(patient)?]));
        Ok(Cow::Owned(cells.collect()))
    }
}

/// Other words for the values of one column, such as the codes of a file with value labels.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Synonyms(BTreeMap<String, String>);

impl Synonyms {
    /// The value that a user means by `word`, as the column spells it.
    ///
    /// One value's code may be another's label, so look a word up only once.
    pub fn value<'a>(&'a self, word: &'a str) -> &'a str {
        self.0.get(word).map_or(word, String::as_str)
    }

    /// The other words for `value`.
    pub fn codes<'a>(&'a self, value: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.0.iter().filter(move |(_, meant)| *meant == value);
        pairs.map(|(word, _)| word.as_str())
    }
}

/// One cell per patient.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// Numbers, with NaN for an empty cell.
    Numbers(Vec<f64>),
    /// A factor, an action or a discrete state.
    Labels(Labels),
}

impl Column {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Labels(labels) => labels.codes.len(),
        }
    }

    /// The cells as labels, whichever kind they are.
    pub(crate) fn labels(&self) -> Cow<'_, Labels> {
        // Adding zero turns −0 into 0.
        let label = |x: &f64| (!x.is_nan()).then(|| (x + 0.0).to_string());
        match self {
            Self::Labels(labels) => Cow::Borrowed(labels),
            Self::Numbers(numbers) => Cow::Owned(numbers.iter().map(label).collect()),
        }
    }

    pub(crate) fn is_empty_at(&self, patient: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[patient].is_nan(),
            Self::Labels(labels) => labels.code(patient).is_none(),
        }
    }
}

impl From<Vec<f64>> for Column {
    fn from(numbers: Vec<f64>) -> Self {
        Self::Numbers(numbers)
    }
}

impl From<Labels> for Column {
    fn from(labels: Labels) -> Self {
        Self::Labels(labels)
    }
}

impl From<Vec<&str>> for Column {
    /// The empty string is an empty cell.
    fn from(words: Vec<&str>) -> Self {
        let cells = words
            .into_iter()
            .map(|word| (!word.is_empty()).then_some(word));
        Self::Labels(cells.collect())
    }
}

/// A column of labels, each stored once.
#[derive(Debug, Clone, PartialEq)]
pub struct Labels {
    names: Names,
    codes: Vec<u32>,
    /// The levels that come first, in this order.
    declared: Names,
}

impl Labels {
    /// The code of an empty cell.
    pub const EMPTY: u32 = u32::MAX;

    /// Each cell is `names[code]`, or empty where there is no such name. The names are distinct.
    pub fn new(names: Names, codes: Vec<u32>) -> Self {
        Self {
            names,
            codes,
            declared: Names::default(),
        }
    }

    /// The same labels as a factor with these levels. The first that occurs is its reference.
    #[must_use]
    pub fn in_order(self, declared: Names) -> Self {
        Self { declared, ..self }
    }

    /// The same, but the patients who are `chosen` have `label`. A new label is the last level.
    pub(crate) fn with_label(&self, label: &str, chosen: impl Fn(usize) -> bool) -> Self {
        let patients = 0..self.codes.len();
        let order = Names::from_iter(self.levels(patients.clone()));
        let cell = |patient| chosen(patient).then_some(label).or(self.get(patient));
        Self::from_iter(patients.map(cell)).in_order(order)
    }

    /// A patient's label.
    pub fn get(&self, patient: usize) -> Option<&str> {
        self.code(patient).map(|code| &self.names[code])
    }

    pub(crate) fn code(&self, patient: usize) -> Option<usize> {
        Some(*self.codes.get(patient)? as usize).filter(|&code| code < self.names.len())
    }

    /// The labels that some of `patients` have: the declared ones, then numbers in order, then words.
    pub(crate) fn levels(&self, patients: impl IntoIterator<Item = usize>) -> Vec<String> {
        let mut seen = vec![false; self.names.len()];
        for code in patients
            .into_iter()
            .filter_map(|patient| self.code(patient))
        {
            seen[code] = true;
        }
        let names = self.names.iter().zip(seen).filter(|(_, seen)| *seen);
        let mut levels: Vec<String> = names.map(|(name, _)| name.to_owned()).collect();
        let declared: NameIndex = self.declared.iter().collect();
        let place = |level: &str| declared.find(level).unwrap_or(u32::MAX);
        levels.sort_by(|a, b| place(a).cmp(&place(b)).then_with(|| level_order(a, b)));
        levels
    }

    /// For each code, the place of its label in `levels`.
    pub(crate) fn places(&self, levels: &[String]) -> Vec<Option<usize>> {
        let index: NameIndex = levels.iter().collect();
        let place = |name| index.find(name).map(|place| place as usize);
        self.names.iter().map(place).collect()
    }
}

fn level_order(a: &str, b: &str) -> Ordering {
    let number = |label: &str| label.parse().unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then_with(|| a.cmp(b))
}

impl<S: AsRef<str>> FromIterator<Option<S>> for Labels {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(cells: I) -> Self {
        let mut index = NameIndex::default();
        let code = |cell: Option<S>| cell.map_or(Self::EMPTY, |label| index.number(label.as_ref()));
        let codes = cells.into_iter().map(code).collect();
        Self::new(index.into_names(), codes)
    }
}
