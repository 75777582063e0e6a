//! The planes of an envelope that are corners of the front, each with the weights where it is best.

use super::envelope::{Envelope, Vertex};
use super::{Point, dot};

/// The errors of a few vertices can add up along an edge.
const MARGIN: f64 = 8.0;

pub(super) struct Cell<'a> {
    /// The plane's number.
    pub plane: usize,
    pub vertices: Vec<&'a Vertex>,
}

/// The cells, which cover the simplex. A plane that only touches the envelope, as a point inside a face of
/// the front does, hands its vertices to a plane that is as high at all of them, to within `error`.
pub(super) fn cells(envelope: &Envelope, error: f64) -> Vec<Cell<'_>> {
    let planes = &envelope.planes;
    let mut by_plane = vec![Vec::new(); planes.len()];
    for (_, vertex) in envelope.vertices() {
        (envelope.planes_at(vertex)).for_each(|plane| by_plane[plane].push(vertex));
    }
    for plane in 0..planes.len() {
        let vertices = std::mem::take(&mut by_plane[plane]);
        let middle = middle(&vertices);
        let others = (0..planes.len()).filter(|&other| !by_plane[other].is_empty());
        let heights = others.map(|other| (other, dot(&middle, &planes[other])));
        let rival = heights
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(other, _)| other);
        let is_as_high = |&rival: &usize| {
            vertices.iter().all(|vertex| {
                let loss = vertex.height - dot(&vertex.weights, &planes[rival]);
                loss <= MARGIN * vertex.resolution() + error
            })
        };
        by_plane[rival.filter(is_as_high).unwrap_or(plane)].extend(vertices);
    }
    let cells = by_plane.into_iter().enumerate();
    let cells = cells.map(|(plane, vertices)| Cell { plane, vertices });
    cells.filter(|cell| !cell.vertices.is_empty()).collect()
}

/// A multiple of the weights in the middle of some vertices.
pub(super) fn middle(vertices: &[&Vertex]) -> Point {
    std::array::from_fn(|k| vertices.iter().map(|it| it.weights[k]).sum())
}

impl Cell<'_> {
    /// The most by which the optimal value can be above this cell's plane, within the cell.
    pub fn gap(&self, envelope: &Envelope) -> f64 {
        let totals = &envelope.planes[self.plane];
        let gaps = self
            .vertices
            .iter()
            .map(|it| it.ceiling - dot(&it.weights, totals));
        gaps.fold(0.0, f64::max)
    }
}
