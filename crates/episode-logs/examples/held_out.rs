//! Simulates a ward where no action matters, and shows that only the in-sample figure is fooled.

use episode_logs::{Estimator, Resampling, Simulation, estimate, simulate, validate};
use mdp_core::{MdpBuilder, Outcome, Policy, Progress, RowSums, Start};
use sparse_rewards::{Settings, audit};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut ward = MdpBuilder::new();
    let ends = [
        ward.outcome("survival", Outcome::Survival),
        ward.outcome("death", Outcome::Death),
    ];
    for bed in 0..10 {
        for drug in 0..8 {
            let (bed, drug) = (
                ward.state(&format!("bed {bed}")),
                ward.action(&format!("drug {drug}")),
            );
            ends.into_iter()
                .for_each(|end| ward.transition(bed, drug, end, 0.5));
        }
    }
    let ward = ward.build(RowSums::Check)?;

    let (settings, progress) = (Settings::default(), Progress::default());
    let simulation = Simulation {
        stays: 5000,
        max_steps: 10,
        seed: 1,
    };
    let log = simulate(
        &ward,
        &Start::uniform(&ward),
        &Policy::uniform(&ward),
        simulation,
        &progress,
    )?;
    let estimate = estimate(&log, Estimator::default(), &progress)?;
    let audit = audit(&estimate.model, &settings, &progress)?;
    let found = validate(
        &log,
        &estimate,
        &audit,
        &settings,
        Resampling::default(),
        &progress,
    )?;

    println!("true survival: 0.500");
    println!("in sample:     {:.3}", audit.designs[0].p_survival);
    if let Some([low, high]) = found.held_out.designs[0].survival.estimate.interval() {
        println!("held out:      {low:.3} to {high:.3}");
    }
    Ok(())
}
