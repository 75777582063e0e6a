//! Rows as points in space.

/// Points, stored one coordinate after another.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Points {
    pub count: usize,
    pub coordinates: Vec<f32>,
}

impl Points {
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.coordinates.chunks(self.count.max(1))
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        let mut coordinates = Vec::with_capacity(rows.len() * self.columns().len());
        for column in self.columns() {
            coordinates.extend(rows.iter().map(|&row| column[row as usize]));
        }
        Self {
            count: rows.len(),
            coordinates,
        }
    }

    pub fn squared_lengths(&self) -> Vec<f32> {
        let mut lengths = vec![0.0; self.count];
        for column in self.columns() {
            lengths
                .iter_mut()
                .zip(column)
                .for_each(|(sum, x)| *sum += x * x);
        }
        lengths
    }

    /// The points along a Z-order curve through a grid of `2^bits` cells, so that neighbours mostly lie
    /// close together. Each bit halves the cells along the coordinate in which they are widest.
    pub fn in_z_order(&self, bits: u32) -> Vec<u32> {
        let ranges = Vec::from_iter(self.columns().map(usual_range));
        // For each coordinate, what each of its slices adds to a cell's number.
        let mut slices = vec![vec![0_u32]; ranges.len()];
        for bit in (0..bits).rev() {
            let width = |&i: &usize| (ranges[i][1] - ranges[i][0]) / slices[i].len() as f32;
            if let Some(i) = (0..ranges.len()).max_by(|a, b| width(a).total_cmp(&width(b))) {
                slices[i] = Vec::from_iter(slices[i].iter().flat_map(|&it| [it, it | 1 << bit]));
            }
        }
        let mut cells = vec![0; self.count];
        for ((column, [low, high]), slices) in self.columns().zip(ranges).zip(slices) {
            let (scale, last) = (slices.len() as f32 / (high - low), slices.len() - 1);
            for (cell, x) in cells.iter_mut().zip(column).take_while(|_| last > 0) {
                *cell |= slices[(((x - low) * scale) as u32 as usize).min(last)];
            }
        }
        let (mut places, mut order) = (vec![0_u32; 1 << bits], vec![0; self.count]);
        cells.iter().for_each(|&cell| places[cell as usize] += 1);
        (places.iter_mut()).fold(0, |before, place| before + std::mem::replace(place, before));
        for (point, &cell) in (0..).zip(&cells) {
            order[places[cell as usize] as usize] = point;
            places[cell as usize] += 1;
        }
        order
    }
}

/// Where all but the outer hundredths of some numbers lie, judged from a few hundred of them.
fn usual_range(column: &[f32]) -> [f32; 2] {
    let mut some = Vec::from_iter(column.iter().copied().step_by(column.len().div_ceil(200)));
    some.sort_unstable_by(f32::total_cmp);
    [
        some[some.len() / 100],
        some[some.len() - 1 - some.len() / 100],
    ]
}
