//! The integers, numbers and runs of bytes that a system file is made of.

use std::io::{self, Read};

/// The byte order of the machine that wrote the file.
#[derive(Debug, Clone, Copy)]
pub(super) struct Order {
    pub is_big_endian: bool,
}

impl Order {
    /// Turns the file's bytes into little-endian ones, or back.
    pub fn swap<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    /// The number in the first eight of `bytes`, or NaN if there are fewer.
    pub fn number(self, bytes: &[u8]) -> f64 {
        (bytes.first_chunk()).map_or(f64::NAN, |&slot| f64::from_le_bytes(self.swap(slot)))
    }
}

pub(super) struct Fields<R> {
    pub input: R,
    pub order: Order,
}

impl<R: Read> Fields<R> {
    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }

    pub fn integer(&mut self) -> io::Result<i32> {
        Ok(i32::from_le_bytes(self.order.swap(self.array()?)))
    }

    pub fn count(&mut self) -> io::Result<usize> {
        usize::try_from(self.integer()?).map_err(|_| io::Error::other("a count is negative"))
    }

    pub fn offset(&mut self) -> io::Result<u64> {
        Ok(u64::from_le_bytes(self.order.swap(self.array()?)))
    }

    /// Memory grows with the bytes that are there, and not with the `count` that is claimed.
    pub fn bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match (&mut self.input)
            .take(count as u64)
            .read_to_end(&mut bytes)?
        {
            read if read == count => Ok(bytes),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    /// Bytes that follow their count.
    pub fn counted_bytes(&mut self) -> io::Result<Vec<u8>> {
        let count = self.count()?;
        self.bytes(count)
    }
}
