//! Sums of products of columns, which every regression here rests on.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

/// Rows are multiplied in single precision this many at a time, and then added up in double.
const BLOCK: usize = 512;

/// `XᵀX` for a matrix whose rows come one at a time.
pub(crate) struct CrossProducts {
    block: Vec<f32>,
    filled: usize,
    products: Mat<f32>,
    sums: Mat<f64>,
}

impl CrossProducts {
    pub fn new(width: usize) -> Self {
        Self {
            block: vec![0.0; BLOCK * width],
            filled: 0,
            products: Mat::zeros(width, width),
            sums: Mat::zeros(width, width),
        }
    }

    /// Room for the next row, all of which must be written.
    pub fn next_row(&mut self) -> &mut [f32] {
        if self.filled == BLOCK {
            self.add_block();
        }
        let width = self.sums.nrows();
        self.filled += 1;
        &mut self.block[(self.filled - 1) * width..][..width]
    }

    pub fn finish(mut self) -> Mat<f64> {
        self.add_block();
        self.sums
    }

    fn add_block(&mut self) {
        let (width, rows) = (self.sums.nrows(), std::mem::take(&mut self.filled));
        let block = MatRef::from_column_major_slice(&self.block[..rows * width], width, rows);
        matmul(
            self.products.as_mut(),
            Accum::Replace,
            block,
            block.transpose(),
            1.0,
            Par::Seq,
        );
        for column in 0..width {
            let sums = self.sums.col_as_slice_mut(column).iter_mut();
            for (sum, &product) in sums.zip(self.products.col_as_slice(column)) {
                *sum += f64::from(product);
            }
        }
    }
}
