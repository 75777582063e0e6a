//! The speed of a fit with clusters, deaths, several times or a filled feature, beside the plain fit of
//! the same simulated table.

use anyhow::Result;
use pwl_fqi::{Death, Decision, Extras, Patients, Plan, Progress, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use rewardspan_report::text::Table;
use rewardspan_report::wording::fixed;

use super::several_times::follow_ups;
use super::simulation::{columns, randomised, wait};
use crate::bench::timing::{duration, time};
use crate::bench::{Bench, Target};

const PATIENTS_PER_WARD: usize = 20;

fn patients(count: usize) -> Patients {
    let draws = &mut Pcg64::seed_from_u64(1);
    let patient = |k: usize| {
        let [x, y, z, gain, ease]: [f64; 5] = [(); 5].map(|()| draws.sample(StandardNormal));
        let (ward, followed) = (k / PATIENTS_PER_WARD, wait(draws, 0.3));
        let relapse = wait(draws, x.exp());
        let death = relapse + wait(draws, 2.0);
        let unless = |is_empty: bool, value: f64| if is_empty { f64::NAN } else { value };
        [
            ward as f64,
            (ward % 2) as f64,
            x,
            y,
            z,
            unless(draws.random_bool(0.1), z),
            gain + x,
            ease + y,
            unless(death < followed, gain + x),
            relapse.min(followed),
            f64::from(relapse < followed),
            death.min(followed),
            f64::from(death < followed),
        ]
    };
    let names = [
        "ward", "arm", "x", "y", "z", "gapped", "gain", "ease", "quality", "well", "relapsed",
        "time", "died",
    ];
    columns(names, &Vec::from_iter((0..count).map(patient)))
}

fn plan(rewards: [&str; 2], last_feature: &str) -> Plan {
    let decision = Decision::new("arm", QModel::per_arm(&["x", "y", last_feature]), rewards);
    randomised(Plan::new(rewards, vec![decision]))
}

fn cases() -> Result<[(&'static str, Plan); 5]> {
    let pair = |name: &str, value: &str| vec![(name.to_owned(), value.to_owned())];
    let times = ["well_time", "alive_time"];
    let bounded = Plan {
        follow_ups: follow_ups(1.0),
        ..plan(times, "z")
    };
    let linear = Plan {
        linear: times.map(str::to_owned).into(),
        ..bounded.clone()
    };
    let clustered = Plan {
        cluster: Some("ward".into()),
        ..plan(["gain", "ease"], "z")
    };
    let with_deaths = Plan {
        death: Death::amend(None, pair("died", "1"), pair("quality", "-3"))?,
        ..plan(["quality", "ease"], "z")
    };
    let filled = Plan {
        fill_features: true,
        ..plan(["gain", "ease"], "gapped")
    };
    Ok([
        ("clusters", clustered),
        ("a value for the dead", with_deaths),
        ("a filled feature", filled),
        ("two times, by least squares", linear),
        ("two times, within their horizon", bounded),
    ])
}

pub(super) fn speed(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new(["patients", "with", "plain", "time", "ratio"]);
    for count in [bench.size(2_000, 400), bench.size(200_000, 600)] {
        let records = patients(count);
        let seconds = |plan: &Plan| {
            let fit = || {
                let trial = Trial::new(plan.clone(), records.clone())?;
                Ok(trial.analyse(Extras::default(), &Progress::default())?)
            };
            time(5, fit).map(|(seconds, _)| seconds)
        };
        let plain = seconds(&plan(["gain", "ease"], "z"))?;
        for (case, plan) in cases()? {
            let own = seconds(&plan)?;
            let figures = [duration(plain), duration(own), fixed(own / plain, 2)];
            table.row(
                [count.to_string(), case.to_owned()]
                    .into_iter()
                    .chain(figures),
            );
            bench.judge(
                format!("a fit of {count} patients with {case}, in plain fits"),
                own / plain,
                Target::AtMost(3.0),
            );
        }
    }
    bench.show("The default fit of a trial as it was run", table);
    Ok(())
}
