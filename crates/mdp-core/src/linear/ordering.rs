//! An order of elimination that creates few new edges.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use crate::model::Rows;

/// The approximate minimum degree order, unless eliminating in it would take more than
/// `operations` in `f64`, or too much memory, in an arithmetic of `bits` bits.
pub(crate) fn low_fill_order(chain: &Rows, bits: usize, operations: f64) -> Option<Vec<u32>> {
    /// These take about 1.6 GB.
    const MAX_ENTRIES: f64 = 5e7;
    let count = chain.states();
    let mut first = vec![0];
    let mut next: Vec<u32> = Vec::with_capacity(chain.next.len());
    let mut row = Vec::new();
    for state in 0..count {
        row.clear();
        row.extend_from_slice(chain.successors(state));
        row.sort_unstable();
        row.dedup();
        next.extend_from_slice(&row);
        first.push(next.len() as u32);
    }
    let pattern = SymbolicSparseColMatRef::new_checked(count, count, &first, None, &next);
    let (mut order, mut inverse) = (vec![0; count], vec![0; count]);
    let mut memory = MemBuffer::new(amd::order_scratch::<u32>(count, next.len()));
    let stack = MemStack::new(&mut memory);
    let cost = amd::order(
        &mut order,
        &mut inverse,
        pattern,
        amd::Control::default(),
        stack,
    )
    .ok()?;
    let words = bits as f64 / 53.0;
    let affordable =
        cost.n_mult_subs_lu * words * words <= operations && cost.n_div * words <= MAX_ENTRIES;
    affordable.then_some(order)
}
