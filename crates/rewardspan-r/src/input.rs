//! Paths, bytes, data frames and arrays, in the lists that `r/R/input.R` makes.

use std::path::PathBuf;

use mdp_core::Names;
use rewardspan::commands::ModelInput;
use rewardspan::options::InputFile;
use rewardspan_io::model::{Array, ArrayLayout, Arrays};
use rewardspan_io::{FrameColumn, Source};
use savvy::{IntegerSexp, ListSexp, RawSexp, RealSexp, Sexp, StringSexp, savvy_err};

/// An input that has been copied out of R.
pub enum Input {
    File(InputFile),
    Arrays(Box<Arrays>),
}

impl Input {
    /// It opens no file.
    pub fn read(input: Sexp) -> savvy::Result<Self> {
        let input = Fields(input.try_into()?);
        Ok(Self::File(match input.text("type")? {
            "arrays" => return Ok(Self::Arrays(Box::new(arrays(&input)?))),
            "path" => PathBuf::from(input.text("path")?).into(),
            "spec" => rewardspan::bindings::spec(input.text("json")?)?.into(),
            "bytes" => {
                let bytes = input.get::<RawSexp>("bytes")?.to_vec();
                Source::from_bytes(input.text("name")?, bytes).into()
            }
            _ => {
                let (names, columns) = (input.texts("names")?, input.get::<ListSexp>("columns")?);
                let named = names.into_iter().zip(columns.values_iter());
                let frame = named.map(|(name, cells)| Ok((name.to_owned(), column(cells)?)));
                Source::from_frame(input.text("name")?, frame.collect::<savvy::Result<_>>()?).into()
            }
        }))
    }

    /// As a model, which may be arrays.
    pub fn model(&self) -> Result<ModelInput, rewardspan::Error> {
        Ok(match self {
            Self::File(file) => ModelInput::Source(file.open()?.clone()),
            Self::Arrays(arrays) => ModelInput::Arrays(arrays.clone()),
        })
    }

    /// As a table or a stored model.
    pub fn file(&self) -> Result<&InputFile, rewardspan::Error> {
        match self {
            Self::File(file) => Ok(file),
            Self::Arrays(_) => Err(rewardspan::Error::options(
                "a table is needed here, not arrays",
            )),
        }
    }
}

fn arrays(input: &Fields) -> savvy::Result<Arrays> {
    let named = |name| input.0.get(name).map(|entries| array(name, entries));
    Ok(Arrays {
        name: input.text("name")?.to_owned(),
        first_number: 1,
        transitions: named("P").ok_or_else(|| savvy_err!("the arrays lack `P`"))??,
        rewards: named("R").transpose()?,
        start: None,
        logged: None,
    })
}

/// From the entries of `r/R/arrays.R`, whose `index` is a matrix with a column for each axis.
fn array(name: &str, entries: Sexp) -> savvy::Result<Array> {
    let entries = Fields(entries.try_into()?);
    let shape = entries.get::<IntegerSexp>("shape")?;
    let shape = Vec::from_iter(shape.iter().map(|&length| length as usize));
    let (index, values) = (
        entries.get::<IntegerSexp>("index")?,
        entries.numbers("values")?,
    );
    let place = |entry: usize| {
        let axes = index.as_slice()[entry..].iter().step_by(values.len());
        axes.map(|&position| (position as usize).wrapping_sub(1))
    };
    let listed = (values.iter().enumerate()).map(|(entry, &value)| (place(entry), value));
    let names = |axis: Sexp| Ok(Names::from_iter(StringSexp::try_from(axis)?.iter()));
    let labels = entries.get::<ListSexp>("labels")?;
    let labels = labels.values_iter().map(names);
    let array =
        Array::sparse(name, shape, listed)?.labelled(labels.collect::<savvy::Result<_>>()?)?;
    Ok(match entries.0.get("is_stacked") {
        Some(_) => array.in_layout(ArrayLayout::StateStateAction),
        None => array,
    })
}

/// From bit64's `integer64`, which keeps an `i64` in the bits of a double, and the least for NA.
fn integers(bits: &[f64]) -> FrameColumn {
    let integer = |bits: &f64| Some(bits.to_bits().cast_signed()).filter(|&i| i != i64::MIN);
    let integers = || bits.iter().map(integer);
    if integers()
        .flatten()
        .all(|i| i.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS)
    {
        FrameColumn::Numbers(
            integers()
                .map(|i| i.map_or(f64::NAN, |i| i as f64))
                .collect(),
        )
    } else {
        FrameColumn::Text(
            integers()
                .map(|i| i.map_or(String::new(), |i| i.to_string()))
                .collect(),
        )
    }
}

fn column(column: Sexp) -> savvy::Result<FrameColumn> {
    let column = Fields(column.try_into()?);
    let text = |field| {
        column
            .texts(field)
            .map(|texts| FrameColumn::Text(texts.into_iter().collect()))
    };
    Ok(match column.text("type")? {
        "numbers" => FrameColumn::Numbers(column.numbers("numbers")?),
        "integer64" => integers(&column.numbers("numbers")?),
        "times" => FrameColumn::Times(column.numbers("numbers")?),
        "durations" => FrameColumn::Durations(column.numbers("numbers")?),
        "labelled" => {
            let labels = column.texts("labels")?.into_iter().map(str::to_owned);
            FrameColumn::Labelled {
                numbers: column.numbers("numbers")?,
                labels: column.numbers("codes")?.into_iter().zip(labels).collect(),
            }
        }
        "labelled_text" => {
            let owned =
                |field| Ok::<_, savvy::Error>(column.texts(field)?.into_iter().map(str::to_owned));
            FrameColumn::LabelledText {
                codes: column.texts("texts")?.into_iter().collect(),
                labels: owned("codes")?.zip(owned("labels")?).collect(),
            }
        }
        "factor" => {
            // R counts levels from 1. Its NA is the least integer, which lands past the last level.
            let place = |code: &i32| code.cast_unsigned().wrapping_sub(1);
            FrameColumn::Factor {
                levels: Box::new(text("levels")?),
                codes: column
                    .get::<IntegerSexp>("codes")?
                    .iter()
                    .map(place)
                    .collect(),
            }
        }
        _ => text("texts")?,
    })
}

struct Fields(ListSexp);

impl Fields {
    fn get<T: TryFrom<Sexp, Error = savvy::Error>>(&self, name: &str) -> savvy::Result<T> {
        let field = self
            .0
            .get(name)
            .ok_or_else(|| savvy_err!("an input lacks `{name}`"));
        field?.try_into()
    }

    fn text(&self, name: &str) -> savvy::Result<&str> {
        self.get(name)
    }

    fn texts(&self, name: &str) -> savvy::Result<Vec<&str>> {
        Ok(self.get::<StringSexp>(name)?.to_vec())
    }

    fn numbers(&self, name: &str) -> savvy::Result<Vec<f64>> {
        Ok(self.get::<RealSexp>(name)?.to_vec())
    }
}
