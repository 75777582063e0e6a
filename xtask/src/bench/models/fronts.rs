//! The front of several rewards, beside Storm's multi-objective engine.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use envs::Ageing;
use mdp_core::{Discount, Progress, Reward, Solver, Start, Transition};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rewardspan_io::model::{EDGE_COLUMNS, ReadOptions, read_edge_list};
use rewardspan_io::{Source, Table, TableOptions};
use rewardspan_report::text;
use rewardspan_report::wording::{significant, thousands};
use serde::Deserialize;
use serde_json::json;
use sparse_rewards::{Front, Model, Request, STEPS_REWARD, Settings, front};

use crate::bench::process::Run;
use crate::bench::timing::{self, duration};
use crate::bench::{Bench, Target, sepsis};

/// These models are not ours to distribute, and are timed where they have been put.
const PUBLISHED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../shared/data/decision-models"
);

/// Each one's file, start, endings, γ and rewards.
const TABLES: [(&str, &str, &str, f64, &str); 5] = [
    (
        "sick_sicker_strategies.csv.gz",
        "start",
        "Dead,Age100",
        1.0 / 1.03,
        "-cost,qaly",
    ),
    (
        "sick_sicker_yearly.csv.gz",
        "H@25",
        "Dead,Age100",
        1.0 / 1.03,
        "-cost,qaly",
    ),
    (
        "deep_sea_treasure.csv",
        "r0c0",
        "done",
        0.99,
        "treasure,time",
    ),
    (
        "resource_gathering.csv",
        "r4c2g0m0",
        "home,killed",
        0.9,
        "enemy,gold,gem",
    ),
    (
        "fruit_tree.csv",
        "d0n0",
        "done",
        1.0,
        "protein,carbs,fats,vitamins,minerals,water",
    ),
];

/// The time that Storm has for one front.
const PATIENCE: u32 = 60;

/// Storm's own default, on rewards whose largest total is 1.
const PRECISION: f64 = 1e-4;

struct Task {
    title: String,
    model: Model,
    gamma: f64,
    rewards: Vec<&'static str>,
}

#[derive(Deserialize)]
struct Answer {
    seconds: f64,
    /// Each reward as it is maximised, over its largest total.
    points: Vec<Vec<f64>>,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut table = text::Table::new([
        "model",
        "rewards",
        "corners",
        "ours",
        "Storm's points",
        "Storm",
        "times faster",
    ]);
    for task in tasks(bench)? {
        let settings = Settings {
            discount: Discount::new(task.gamma)?,
            ..Settings::default()
        };
        let solve = || {
            Ok(front(
                &task.model,
                &task.rewards,
                &settings,
                &Request::default(),
                &Progress::default(),
            )?)
        };
        let (seconds, found) = timing::time(bench.size(5, 1), solve)?;
        let (sizes, corners) = scaled(&found);
        let error = task.error(&sizes, &corners)?;
        ensure!(error <= 1e-9, "{}: off by {error}", task.title);
        if bench.smoke {
            continue;
        }
        let (points, peer) = match task.in_storm(bench, &sizes)? {
            Some(Answer { seconds, points }) => {
                let error = significant(task.error(&sizes, &points)?, 1);
                (
                    format!("{}, off by {error}", thousands(points.len())),
                    seconds,
                )
            }
            None => ("unfinished".into(), PATIENCE.into()),
        };
        let counts = [task.rewards.len(), corners.len()].map(thousands);
        let figures = [
            duration(seconds),
            points,
            duration(peer),
            significant(peer / seconds, 3),
        ];
        table.row(
            [task.title.clone()]
                .into_iter()
                .chain(counts)
                .chain(figures),
        );
        let title = format!("{}: the front, times faster than Storm", task.title);
        bench.judge(title, peer / seconds, Target::AtLeast(5.0));
    }
    bench.show("The front", table);
    Ok(())
}

fn tasks(bench: &Bench) -> Result<Vec<Task>> {
    let against_steps = |title: &str, model| Task {
        title: title.into(),
        model,
        gamma: 0.99,
        rewards: vec!["survival", STEPS_REWARD],
    };
    let ageing = Ageing {
        ages: bench.size(100, 5),
        levels: 10,
    };
    let mut tasks = vec![against_steps(
        "ageing, 1,000 states",
        Model::new(ageing.generate(1)?),
    )];
    if bench.smoke {
        return Ok(tasks);
    }
    tasks.push(against_steps(
        "ICU-Sepsis",
        sepsis::read(&bench.icu_sepsis()?)?,
    ));
    for (file, start, endings, gamma, rewards) in TABLES {
        let (path, rewards) = (
            PathBuf::from_iter([PUBLISHED, file]),
            Vec::from_iter(rewards.split(',')),
        );
        if path.exists() {
            let title = file.split('.').take(1).collect();
            tasks.push(Task {
                title,
                model: read(&path, start, endings, &rewards)?,
                gamma,
                rewards,
            });
        }
    }
    Ok(tasks)
}

fn read(path: &Path, start: &str, endings: &str, rewards: &[&str]) -> Result<Model> {
    let source = Source::open(path)?;
    let table = Table::open(&source, &TableOptions::default(), &EDGE_COLUMNS)?;
    let options = ReadOptions {
        end: endings.split(',').map(String::from).collect(),
        ..ReadOptions::default()
    };
    let columns = Vec::from_iter(rewards.iter().map(|name| name.trim_start_matches('-')));
    let mut model = read_edge_list(&table, &options, &columns, &Progress::default())?.model;
    model.start = Start::at(
        &model.mdp,
        model.mdp.find_state(start).context("no such start")?,
    )?;
    Ok(model)
}

/// Each reward's largest total, and the corners as they are maximised, over those sizes.
fn scaled(found: &Front) -> (Vec<f64>, Vec<Vec<f64>>) {
    let rewards = || found.scope.rewards.iter().enumerate();
    let size = |(k, _)| {
        found
            .corners
            .iter()
            .map(|it| it.totals.of(k).abs())
            .fold(0.0, f64::max)
    };
    let sizes = Vec::from_iter(rewards().map(size));
    let corners = found.corners.iter().map(|corner| {
        rewards()
            .map(|(k, it)| it.signed(corner.totals.of(k)) / sizes[k])
            .collect()
    });
    let corners = corners.collect();
    (sizes, corners)
}

impl Task {
    /// What a transition pays, as the reward is maximised.
    fn pays(&self, reward: usize, transition: Transition) -> f64 {
        let (mdp, name) = (&self.model.mdp, self.rewards[reward]);
        match mdp.reward_column(name.trim_start_matches('-')) {
            Some(column) if name.starts_with('-') => -column.of(transition),
            Some(column) => column.of(transition),
            None if name == STEPS_REWARD => -1.0,
            None => f64::from(mdp.outcome(transition.next) == Some(mdp_core::Outcome::Survival)),
        }
    }

    /// How far the best of some points is from a solve, at the worst of some random weights.
    fn error(&self, sizes: &[f64], points: &[Vec<f64>]) -> Result<f64> {
        let mut error = 0.0_f64;
        let (mdp, progress, mut random) = (
            &self.model.mdp,
            Progress::default(),
            Pcg64::seed_from_u64(0),
        );
        let solver = Solver::new(mdp, Discount::new(self.gamma)?, &progress);
        for _ in 0..50 {
            let weights = Vec::from_iter(
                sizes
                    .iter()
                    .map(|_| random.random::<f64>() / sizes.len() as f64),
            );
            let pay = |transition| {
                (0..sizes.len())
                    .map(|k| weights[k] * self.pays(k, transition) / sizes[k])
                    .sum()
            };
            let value = self
                .model
                .start
                .mean(&solver.optimum(&Reward::new(mdp, |_, it| pay(it)))?.values);
            let worths = points
                .iter()
                .map(|it| it.iter().zip(&weights).map(|(v, w)| v * w).sum::<f64>());
            error = error.max((worths.fold(f64::MIN, f64::max) - value).abs());
        }
        Ok(error)
    }

    /// Storm's answer, unless it ran out of time. It gets each distinct action once, as our solver does.
    fn in_storm(&self, bench: &Bench, sizes: &[f64]) -> Result<Option<Answer>> {
        let mdp = &self.model.mdp;
        let choice = |pair| {
            let expected = |k: usize| {
                mdp.transitions(pair)
                    .map(|it| it.probability * self.pays(k, it) / sizes[k])
                    .sum::<f64>()
            };
            let onward = mdp
                .transitions(pair)
                .filter(|it| mdp.outcome(it.next).is_none());
            json!({
                "onward": Vec::from_iter(onward.map(|it| (it.next.index(), self.gamma * it.probability))),
                "rewards": Vec::from_iter((0..sizes.len()).map(expected)),
            })
        };
        let states = mdp
            .live_states()
            .map(|state| Vec::from_iter(mdp.distinct_pairs(state).map(choice)));
        let model =
            json!({ "states": Vec::from_iter(states), "start": self.model.start.chances() });
        std::fs::write(bench.path("front.json"), model.to_string())?;
        let mut command = bench.python("front.py")?;
        let run = Run::attempt(
            command.args([PRECISION.to_string(), PATIENCE.to_string()]),
            3 * PATIENCE,
        )?;
        // A process that its own alarm ends has no exit code.
        if run.timed_out() || run.code.is_none() && run.seconds >= PATIENCE.into() {
            return Ok(None);
        }
        let answer = serde_json::from_str(run.stdout.lines().last().unwrap_or_default());
        answer
            .map(Some)
            .with_context(|| format!("Storm on {}: {}", self.title, run.stderr))
    }
}
