//! Fronts, limits and knots in γ, against brute force over all deterministic policies.

mod discounts;
mod drawn;
mod fronts;
mod horizons;
mod limits;
