//! The solvers against closed forms, and against brute force in exact rationals.

mod brute_force;
mod building;
mod copies;
mod drawn;
mod hard_models;
mod large_models;
mod oracle;
mod sweeps;
mod written;
