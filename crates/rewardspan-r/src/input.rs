//! Paths, bytes and data frames, in the lists that `r/R/input.R` makes.

use std::path::PathBuf;

use rewardspan::options::InputFile;
use rewardspan_io::{FrameColumn, Source};
use savvy::{IntegerSexp, ListSexp, RawSexp, RealSexp, Sexp, StringSexp, savvy_err};

/// Copies an input out of R. It opens no file.
pub fn read(input: Sexp) -> savvy::Result<InputFile> {
    let input = Fields(input.try_into()?);
    Ok(match input.text("type")? {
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
    })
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
        "times" => FrameColumn::Times(column.numbers("numbers")?),
        "durations" => FrameColumn::Durations(column.numbers("numbers")?),
        "labelled" => {
            let labels = column.texts("labels")?.into_iter().map(str::to_owned);
            FrameColumn::Labelled {
                numbers: column.numbers("numbers")?,
                labels: column.numbers("codes")?.into_iter().zip(labels).collect(),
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
