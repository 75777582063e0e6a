//! Files to checked types and back.
//!
//! Every table, whatever its format, is read by [`Table`], and every file is written by
//! [`Outputs`].
//!
//! ```
//! use mdp_core::Progress;
//! use rewardspan_io::{Kind, Source, Table, TableOptions};
//!
//! let source = Source::from_bytes("doses.csv", "Arm;Dose (mg)\nlow;0,5\nhigh;2\n");
//! let table = Table::open(&source, &TableOptions::default(), &["arm"])?;
//! let [arm, dose] = table.columns(["arm", "dose (mg)"])?;
//! let mut data = table.read(&[(arm, Kind::Labels), (dose, Kind::Numbers)], &Progress::default())?;
//! assert_eq!(data.take_labels(arm).get(1), Some("high"));
//! assert_eq!(data.take_numbers(dose), [0.5, 2.0]);
//! # Ok::<(), rewardspan_io::Error>(())
//! ```

mod checks;
mod container;
mod envelope;
mod error;
mod frame;
mod gzip;
mod limits;
pub mod log;
pub mod model;
mod output;
mod source;
mod suggest;
mod table;
pub mod trial;

pub use error::{Error, Faults};
pub use frame::{Frame, FrameColumn};
pub use output::{Cell, CsvWriter, Outputs};
pub use source::Source;
pub use suggest::did_you_mean;
pub use table::{
    Codebook, ColumnId, Data, DecimalMark, Kind, Labels, Table, TableOptions, ValueLabels, Values,
    canonical_name,
};

use table::{Lines, Precedent};
