//! One array in NumPy's format, read as a stream.

use std::io::{self, Read};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use crate::limits;

/// A plain array's header has about 128 bytes.
const HEADER_BYTES: usize = 4096;

#[derive(Debug, Clone)]
pub(super) struct Header {
    pub shape: Vec<usize>,
    /// Whether the first index runs fastest, as in Fortran.
    pub is_transposed: bool,
    pub count: u64,
    pub item_bytes: usize,
    is_big_endian: bool,
    decode: fn(u64) -> f64,
}

impl Header {
    /// Leaves `stream` at the first value.
    pub fn read(stream: &mut dyn Read) -> io::Result<Self> {
        let header = NpyHeader::from_reader(header_bytes(stream)?.as_slice())?;
        let DType::Plain(item) = header.dtype() else {
            return Err(not_numbers());
        };
        let item_bytes = item.num_bytes().unwrap_or(0);
        let decode: fn(u64) -> f64 = match (item.type_char(), item_bytes) {
            (TypeChar::Float, 8) => f64::from_bits,
            (TypeChar::Float, 4) => |bits| f32::from_bits(bits as u32).into(),
            (TypeChar::Int, 8) => |bits| bits as i64 as f64,
            (TypeChar::Int, 4) => |bits| (bits as i32).into(),
            (TypeChar::Int, 2) => |bits| (bits as i16).into(),
            (TypeChar::Int, 1) => |bits| (bits as i8).into(),
            (TypeChar::Uint | TypeChar::Bool, 1 | 2 | 4 | 8) => |bits| bits as f64,
            _ => return Err(not_numbers()),
        };
        let bytes = header
            .shape()
            .iter()
            .try_fold(item_bytes as u64, |bytes, &length| {
                bytes.checked_mul(length)
            });
        let Some(bytes) = bytes.filter(|&bytes| bytes <= limits::UNPACKED_BYTES) else {
            return Err(limits::too_many_bytes(limits::UNPACKED_BYTES));
        };
        Ok(Self {
            shape: header
                .shape()
                .iter()
                .map(|&length| length as usize)
                .collect(),
            is_transposed: header.order() == Order::Fortran,
            count: bytes / item_bytes as u64,
            item_bytes,
            is_big_endian: item.endianness() == Endianness::Big,
            decode,
        })
    }

    /// Visits the values in `bytes` that are not 0, each with its position there.
    pub fn for_each_nonzero<E>(
        &self,
        bytes: &[u8],
        mut visit: impl FnMut(usize, f64) -> Result<(), E>,
    ) -> Result<(), E> {
        // Most of a transition array is 0, so look at many bytes at once before any one value.
        const RUN: usize = 64;
        let (size, spare) = (self.item_bytes, 64 - 8 * self.item_bytes);
        let per_word = 8 / size;
        let (runs, rest) = bytes.as_chunks::<RUN>();
        let mut last = [0; RUN];
        last[..rest.len()].copy_from_slice(rest);
        for (r, run) in runs.iter().chain([&last]).enumerate() {
            let words = run
                .as_chunks()
                .0
                .iter()
                .map(|&word| u64::from_le_bytes(word));
            if words.clone().fold(0, |any, word| any | word) == 0 {
                continue;
            }
            for (w, word) in words.enumerate().filter(|&(_, word)| word != 0) {
                for j in 0..per_word {
                    let bits = word >> (8 * size * j) << spare;
                    let value = (self.decode)(if self.is_big_endian {
                        bits.swap_bytes()
                    } else {
                        bits >> spare
                    });
                    if value != 0.0 {
                        visit((r * RUN / 8 + w) * per_word + j, value)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The library would allocate whatever length a header claims, and its parser takes time that is
/// exponential in the nesting of brackets.
fn header_bytes(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; 12];
    stream.read_exact(&mut bytes)?;
    let length = match bytes[6] {
        1 => 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])),
        _ => 12 + u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]]) as usize,
    };
    if !(12..=HEADER_BYTES).contains(&length) {
        return Err(not_numbers());
    }
    bytes.resize(length, 0);
    stream.read_exact(&mut bytes[12..])?;
    match bytes[12..]
        .iter()
        .filter(|byte| b"([{".contains(byte))
        .count()
    {
        0..=2 => Ok(bytes),
        _ => Err(not_numbers()),
    }
}

fn not_numbers() -> io::Error {
    io::Error::other(
        "it is not a plain array of float64, float32 or integers. Save it with `.astype(float)`",
    )
}
