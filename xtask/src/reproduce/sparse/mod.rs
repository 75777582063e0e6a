//! Shi, Lafrance and Tang: do the survival-only, death-only and mixed designs agree?
//!
//! The reference values were computed apart from this project, by dense policy iteration. They
//! agree with what the authors' code prints.

mod dag;
mod discounts;
mod discussion;
mod examples;
mod lifegate;
mod published;
mod study;
mod sweeps;

use anyhow::Result;

use super::Part;

pub fn reproduce() -> Result<Part> {
    Ok(Part {
        title: "Between Life and Death",
        source: "Shi, Lafrance and Tang compare three rewards: +1 for survival (V₊, Q₊), −1 for \
                 death (V₋, Q₋), and both (V±, Q±). They assume that only outcomes are rewarded \
                 (1), that every stay ends (2), and that γ = 1 (3).",
        findings: vec![
            examples::figure_1()?,
            examples::figure_2()?,
            dag::figure_3()?,
            dag::figure_4()?,
            examples::figure_5()?,
            dag::figure_6()?,
            lifegate::figure_7()?,
            lifegate::figure_8()?,
            discussion::chances()?,
            discussion::episode_cap()?,
            discussion::one_sided_rewards()?,
            published::table_2()?,
            lifegate::original()?,
            discounts::of_the_dag()?,
            sweeps::of_the_dag()?,
            sweeps::of_lifegate()?,
        ],
    })
}
