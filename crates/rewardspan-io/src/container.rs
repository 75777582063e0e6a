//! What a file's first bytes say that it is. Extensions are often wrong, and a pipe has none.

/// How many of a file's first bytes tell its format.
pub(crate) const SIGNATURE_BYTES: u64 = 128;

/// A format that is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Plain,
    Gzip,
    Zip,
    Parquet,
    Package(Package),
}

/// A statistics package's own format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Package {
    Stata,
    Spss,
    SasData,
    SasTransport,
}

/// Formats that are read, with a signature each.
const READ: &[(&[u8], Container)] = &[
    (b"\x1f\x8b", Container::Gzip),
    (b"PK\x03\x04", Container::Zip),
    (b"PK\x05\x06", Container::Zip),
    (b"PAR1\x15", Container::Parquet),
    (b"<stata_dta>", Container::Package(Package::Stata)),
    (b"$FL2", Container::Package(Package::Spss)),
    (b"$FL3", Container::Package(Package::Spss)),
    (
        b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60",
        Container::Package(Package::SasData),
    ),
    (
        b"HEADER RECORD*******LIB",
        Container::Package(Package::SasTransport),
    ),
];

/// Formats that are not read: their signatures, and what to tell the user.
const UNREAD: &[(&[&[u8]], &str)] = &[
    (
        &[b"\xd0\xcf\x11\xe0"],
        "this is an .xls workbook, or one with a password. Save it as .xlsx or CSV, with no password",
    ),
    (
        &[b"\x93NUMPY"],
        "this is a lone NumPy array. Give it a name with `numpy.savez(file, P=array)`",
    ),
    (
        &[b"X\n\0\0\0", b"A\n2\n", b"A\n3\n"],
        "this is an R .rds file. In R, run `write.csv(readRDS(file), \"table.csv\", row.names = FALSE)`",
    ),
    (
        &[b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n"],
        "this is an R .RData file. In R, `load` it and save the table with `write.csv`",
    ),
    (
        &[b"MATLAB 5.0", b"MATLAB 7.3"],
        "this is a MATLAB .mat file. Save a table with `writetable`, or arrays with Python's `numpy.savez(\"model.npz\", **scipy.io.loadmat(file))`",
    ),
    (
        &[b"ARROW1\0", b"FEA1\0"],
        "this is a Feather or Arrow file. Save the table as Parquet or CSV",
    ),
    (
        &[b"PARE\x15", b"PARE\x1c"],
        "this Parquet file is encrypted. Save it without encryption",
    ),
    (
        &[b"\x89HDF\r\n"],
        "this is an HDF5 file. Save a table as Parquet or CSV, or arrays with `numpy.savez`",
    ),
    (
        &[b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"],
        "this is a Python pickle. Load it in Python, and save the table as Parquet or CSV",
    ),
    (
        &[b"SQLite format 3\0"],
        "this is an SQLite database. Export the table as CSV",
    ),
    (
        &[b"**COMPRESSED** "],
        "this is a SAS CPORT file. Open it with PROC CIMPORT, and save the data set as .sas7bdat or CSV",
    ),
    (
        &[b"\xc1\xe2\xc3\xc9\xc9@\xe2\xd7\xe2\xe2"],
        "this is an SPSS portable file. Save it as .sav or CSV",
    ),
    (
        &[b"\x1c\0\0\0\0\0\0\0ENCRYPTED"],
        "this SPSS file has a password. Save it without one",
    ),
    (
        &[b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x63"],
        "this is a SAS catalog of formats. Name the .sas7bdat file that holds the data",
    ),
    (
        &[b"%PDF-"],
        "this is a PDF document. Export the table as CSV from the program that made it",
    ),
    (
        &[
            b"\x28\xb5\x2f\xfd",
            b"\xfd7zXZ\0",
            b"BZh91AY",
            b"7z\xbc\xaf\x27\x1c",
            b"Rar!\x1a\x07",
        ],
        "this file is packed with zstd, xz, bzip2, 7-Zip or RAR. Unpack it, or pack it with gzip. Save an R file's table with `write.csv`",
    ),
];

impl Container {
    /// The format of a file that starts with these bytes, or else why it is not read.
    pub fn of(start: &[u8]) -> Result<Self, &'static str> {
        let starts = |signature: &&[u8]| start.starts_with(signature);
        if let Some(&(_, container)) = READ.iter().find(|(signature, _)| starts(signature)) {
            return Ok(container);
        }
        // Before Stata 13, a file starts with its version, its byte order and a 1.
        if matches!(start, [102..=115, 0..=2, 1, ..]) {
            return Ok(Self::Package(Package::Stata));
        }
        let unread = UNREAD
            .iter()
            .find(|(signatures, _)| signatures.iter().any(starts));
        unread.map_or(Ok(Self::Plain), |&(_, message)| Err(message))
    }
}
