//! Files, data frames and arrays, as the readers take them.

use std::path::PathBuf;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use rewardspan::commands::ModelInput;
use rewardspan_io::model::{self, Array, Arrays};
use rewardspan_io::{FrameColumn, Source};

use crate::error::{InputError, raised};
use crate::work::work;

/// A model or a table that has not been read yet.
#[pyclass(frozen, module = "rewardspan._native")]
pub struct Input(pub ModelInput);

#[pymethods]
impl Input {
    #[staticmethod]
    fn file(py: Python, path: PathBuf) -> PyResult<Self> {
        work(py, |_| ModelInput::open(&path)).map(Self)
    }

    #[staticmethod]
    fn frame(py: Python, name: &str, columns: Vec<(String, Column)>) -> PyResult<Self> {
        let copy = |(name, column): (String, Column)| Ok((name, column.copy(py)?));
        let frame = columns.into_iter().map(copy).collect::<PyResult<_>>()?;
        Ok(Self(ModelInput::Source(Source::from_frame(name, frame))))
    }

    #[staticmethod]
    fn arrays(
        py: Python,
        name: String,
        transitions: Entries,
        rewards: Option<Entries>,
        start: Option<Entries>,
        logged: Option<Entries>,
    ) -> PyResult<Self> {
        let copy = |entries: Option<Entries>| entries.map(|entries| entries.copy(py)).transpose();
        Ok(Self(ModelInput::Arrays(Box::new(Arrays {
            name,
            first_number: 0,
            transitions: transitions.copy(py)?,
            rewards: copy(rewards)?,
            start: copy(start)?,
            logged: copy(logged)?,
        }))))
    }

    /// A trial's spec, from a dictionary in JSON.
    #[staticmethod]
    fn spec(json: &str) -> PyResult<Self> {
        let source = rewardspan::bindings::spec(json).map_err(raised)?;
        Ok(Self(ModelInput::Source(source)))
    }
}

impl Input {
    pub fn table(&self) -> PyResult<Source> {
        let source = self.0.source().cloned();
        source.ok_or_else(|| InputError::new_err("a table is needed here, not arrays"))
    }
}

/// Which of `names` are the transitions, the rewards, the start and the clinicians' policy.
#[pyfunction]
pub fn find_arrays(input: &str, names: Vec<String>) -> PyResult<[Option<usize>; 4]> {
    model::find_arrays(input, &names).map_err(raised)
}

/// A column of a data frame, as `_tables.py` describes it. Times are in seconds.
#[derive(FromPyObject)]
enum Column<'py> {
    #[pyo3(from_item_all)]
    Numbers { numbers: PyBuffer<f64> },
    #[pyo3(from_item_all)]
    Singles { singles: PyBuffer<f32> },
    #[pyo3(from_item_all)]
    Times { times: PyBuffer<f64> },
    #[pyo3(from_item_all)]
    Durations { durations: PyBuffer<f64> },
    /// Each row's place among the distinct texts, or −1 where it is missing.
    #[pyo3(from_item_all)]
    Text {
        codes: PyBuffer<i64>,
        texts: Vec<String>,
    },
    /// As `Text`, with levels that are a column themselves.
    #[pyo3(from_item_all)]
    Factor {
        codes: PyBuffer<i64>,
        levels: Bound<'py, PyAny>,
    },
}

impl Column<'_> {
    fn copy(self, py: Python) -> PyResult<FrameColumn> {
        Ok(match self {
            Self::Numbers { numbers } => FrameColumn::Numbers(numbers.to_vec(py)?),
            Self::Singles { singles } => FrameColumn::Singles(singles.to_vec(py)?),
            Self::Times { times } => FrameColumn::Times(times.to_vec(py)?),
            Self::Durations { durations } => FrameColumn::Durations(durations.to_vec(py)?),
            Self::Text { codes, texts } => {
                let text = |code| usize::try_from(code).map_or("", |code| &texts[code]);
                FrameColumn::Text(codes.to_vec(py)?.into_iter().map(text).collect())
            }
            Self::Factor { codes, levels } => FrameColumn::Factor {
                levels: Box::new(levels.extract::<Column>()?.copy(py)?),
                codes: (codes.to_vec(py)?.into_iter())
                    .map(|code| code.try_into().unwrap_or(u32::MAX))
                    .collect(),
            },
        })
    }
}

/// An array's entries that are not 0.
#[derive(FromPyObject)]
struct Entries {
    name: String,
    shape: Vec<usize>,
    /// One list for each axis.
    indices: Vec<PyBuffer<i64>>,
    values: PyBuffer<f64>,
}

impl Entries {
    fn copy(self, py: Python) -> PyResult<Array> {
        let axes = self.indices.iter().map(|axis| axis.to_vec(py));
        let (axes, values) = (axes.collect::<PyResult<Vec<_>>>()?, self.values.to_vec(py)?);
        let index = |entry: usize| axes.iter().map(move |axis| axis[entry] as usize);
        let entries = (0..).map(index).zip(values);
        py.detach(|| Array::sparse(&self.name, &self.shape, entries))
            .map_err(raised)
    }
}
