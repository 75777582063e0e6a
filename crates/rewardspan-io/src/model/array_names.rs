//! What the arrays of a model are called, in an archive or in a dictionary.

use crate::Error;

const NAMES: [&[&str]; 4] = [
    &["tx_mat", "P"],
    &["r_mat", "R", "reward", "rewards"],
    &["d_0", "d0"],
    &["expert_policy"],
];

/// The positions among `names` of the transitions, the rewards, the start and the clinicians'
/// policy, where they are there. Letter case does not count.
///
/// # Errors
/// When two of the names in `input` stand for the same array.
pub fn find_arrays(input: &str, names: &[impl AsRef<str>]) -> Result<[Option<usize>; 4], Error> {
    let mut positions = [None; 4];
    for (position, name) in names.iter().map(AsRef::as_ref).enumerate() {
        let is_called =
            |known: &&[&str]| known.iter().any(|known| known.eq_ignore_ascii_case(name));
        let role = NAMES.iter().position(is_called);
        if let Some(earlier) = role.and_then(|role| positions[role].replace(position)) {
            let earlier = names[earlier].as_ref();
            let message = format!(
                "it has both `{earlier}` and `{name}`, which name the same thing. Keep one"
            );
            return Err(Error::invalid(input, message));
        }
    }
    Ok(positions)
}
