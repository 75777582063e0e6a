//! The cases of a system file, unpacked.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::ZlibDecoder;

use super::fields::{Fields, Order};
use crate::limits::{self, Capped};

/// The number that stands for a missing one.
pub(super) const SYSTEM_MISSING: f64 = f64::MIN;

/// How a file stores its cases.
#[derive(Debug, Clone, Copy)]
pub(super) struct Storage {
    pub order: Order,
    /// 0 for none, 1 for bytecodes, and 2 for bytecodes within zlib.
    pub compression: i32,
    /// A bytecode stands for the number that it exceeds this by.
    pub bias: f64,
    pub slots: usize,
    /// How many cases there are, if the writer knew.
    pub cases: Option<u64>,
}

pub(super) struct Cases {
    input: Box<dyn BufRead>,
    storage: Storage,
    /// What is left of the latest eight bytecodes.
    codes: std::array::IntoIter<u8, 8>,
    case: Vec<[u8; 8]>,
    read: u64,
}

impl Cases {
    /// `input` stands just after the dictionary.
    pub fn new(input: impl BufRead + 'static, storage: Storage) -> io::Result<Self> {
        let input: Box<dyn BufRead> = match storage.compression {
            0 | 1 => Box::new(input),
            2 => {
                let mut header = Fields {
                    input,
                    order: storage.order,
                };
                let [start, trailer, _] = [header.offset()?, header.offset()?, header.offset()?];
                let blocks = header
                    .input
                    .take(trailer.saturating_sub(start).saturating_sub(24));
                let unpacked = Blocks(Some(ZlibDecoder::new(blocks)));
                Box::new(BufReader::new(Capped::new(
                    unpacked,
                    limits::UNPACKED_BYTES,
                )))
            }
            _ => return Err(io::Error::other("its compression is unknown")),
        };
        Ok(Self {
            input,
            storage,
            codes: [0; 8].into_iter(),
            case: Vec::new(),
            read: 0,
        })
    }

    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        if Some(self.read) == self.storage.cases {
            return Ok(None);
        }
        self.case.clear();
        while self.case.len() < self.storage.slots {
            match self.slot()? {
                Some(slot) => self.case.push(slot),
                None if self.case.is_empty() && self.storage.cases.is_none() => return Ok(None),
                None => return Err(io::ErrorKind::UnexpectedEof.into()),
            }
        }
        self.read += 1;
        Ok(Some(self.case.as_flattened()))
    }

    fn slot(&mut self) -> io::Result<Option<[u8; 8]>> {
        if self.storage.compression == 0 {
            return self.raw();
        }
        let Storage { order, bias, .. } = self.storage;
        let number = |number: f64| Ok(Some(order.swap(number.to_le_bytes())));
        loop {
            match self.codes.next() {
                None => match self.raw()? {
                    Some(codes) => self.codes = codes.into_iter(),
                    None => return Ok(None),
                },
                Some(0) => {}
                Some(252) => return Ok(None),
                Some(253) => {
                    return self
                        .raw()?
                        .map(Some)
                        .ok_or(io::ErrorKind::UnexpectedEof.into());
                }
                Some(254) => return Ok(Some([b' '; 8])),
                Some(255) => return number(SYSTEM_MISSING),
                Some(code) => return number(f64::from(code) - bias),
            }
        }
    }

    fn raw(&mut self) -> io::Result<Option<[u8; 8]>> {
        if self.input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut slot = [0; 8];
        self.input.read_exact(&mut slot).map(|()| Some(slot))
    }
}

/// The zlib streams of a `.zsav`, one after another.
struct Blocks<R>(Option<ZlibDecoder<R>>);

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(block) = &mut self.0 {
            let count = block.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = block.total_in() > 0 && !block.get_mut().fill_buf()?.is_empty();
            let rest = self.0.take().filter(|_| has_more);
            self.0 = rest.map(|block| ZlibDecoder::new(block.into_inner()));
        }
        Ok(0)
    }
}
