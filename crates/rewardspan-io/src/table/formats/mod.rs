//! The formats other than delimited text.

pub(super) mod frame;
pub(super) mod packages;
pub(super) mod parquet;
pub(super) mod workbook;
