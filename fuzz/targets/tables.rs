//! Tables and arrays to models. The first byte chooses the reader, and the second its options.
#![no_main]

use std::io::{Cursor, Write};

use episode_logs::Estimator;
use libfuzzer_sys::fuzz_target;
use mdp_core::{Mdp, Progress};
use pwl_fqi::{EarlyEnd, Missing};
use rewardspan::Error;
use rewardspan::commands::{FitOptions, fit};
use rewardspan::options::Keyed;
use rewardspan_io::log::{FurtherColumns, LogOptions, read_log};
use rewardspan_io::model::{
    self, ArrayLayout, EDGE_COLUMNS, ModelFile, OutcomeOptions, ReadOptions, StateReward,
};
use rewardspan_io::{Source, Table, TableOptions};
use zip::write::{SimpleFileOptions, ZipWriter};

fuzz_target!(|data: &[u8]| {
    let [reader, flags, content @ ..] = data else {
        return;
    };
    let flag = |bit: u8| flags >> bit & 1 == 1;
    let source = Source::from_bytes("input", content);
    let outcome = match reader {
        b'e' => edge_list(&source, flag(0)).map(|file| check(&file.model.mdp)),
        b'a' => arrays(&archive(content), flag),
        b'z' => arrays(&source, flag),
        b'l' => log(&source, flag),
        b'p' => chances(&source, flag(0)),
        b't' => trial(&source, flag),
        _ => Ok(()),
    };
    if let Err(error) = outcome {
        assert!(error.is_bad_input() && !error.to_string().is_empty());
    }
});

/// Whatever is accepted is a Markov decision process.
fn check(mdp: &Mdp) {
    for pair in mdp.live_states().flat_map(|state| mdp.pairs(state)) {
        let sum: f64 = mdp
            .transitions(pair)
            .map(|transition| transition.probability)
            .sum();
        assert!((sum - 1.0).abs() < 1e-9);
    }
}

fn edge_list(source: &Source, normalize: bool) -> Result<ModelFile, Error> {
    let table = Table::open(source, &TableOptions::default(), &EDGE_COLUMNS)?;
    let options = ReadOptions {
        normalize,
        ..ReadOptions::default()
    };
    let read = model::read_edge_list(&table, &options, &[], &Progress::default());
    Ok(read?)
}

/// Packs a run of `.npy` files, so that changes to them get past the archive's checksums.
fn archive(content: &[u8]) -> Source {
    let starts = (0..content.len()).filter(|&i| content[i..].starts_with(b"\x93NUMPY"));
    let bounds: Vec<usize> = starts.chain([content.len()]).collect();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in ["P.npy", "R.npy", "d_0.npy", "expert_policy.npy"]
        .into_iter()
        .zip(bounds.windows(2))
    {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&content[part[0]..part[1]]).unwrap();
    }
    Source::from_bytes("input", zip.finish().unwrap().into_inner())
}

fn arrays(source: &Source, flag: impl Fn(u8) -> bool) -> Result<(), Error> {
    let options = ReadOptions {
        outcomes: OutcomeOptions {
            survival: vec!["3".into()],
            death: vec!["2".into()],
        },
        normalize: flag(0),
        layout: flag(1).then_some(ArrayLayout::ActionStateState),
        state_reward: if flag(2) {
            StateReward::Leaving
        } else {
            StateReward::Entering
        },
        ..ReadOptions::default()
    };
    if let Some(arrays) =
        model::open_arrays(source, &TableOptions::default(), &Progress::default())?
    {
        check(
            &model::read_arrays(&arrays, &options, &Progress::default())?
                .model
                .mdp,
        );
    }
    Ok(())
}

fn log(source: &Source, flag: impl Fn(u8) -> bool) -> Result<(), Error> {
    let options = LogOptions {
        patient: flag(0).then(|| "patient".into()),
        ..LogOptions::default()
    };
    let table = Table::open(source, &TableOptions::default(), &options.columns())?;
    let log = read_log(
        &table,
        &options,
        &OutcomeOptions::default(),
        FurtherColumns::default(),
        &Progress::default(),
    )?
    .log;
    let estimator = Estimator {
        min_count: 1,
        prior: f64::from(flag(1)),
    };
    match episode_logs::estimate(&log, estimator, &Progress::default()) {
        Ok(estimate) => check(&estimate.model.mdp),
        Err(error) => assert!(matches!(
            error,
            episode_logs::Error::NoOutcome | episode_logs::Error::OneOutcome { .. }
        )),
    }
    Ok(())
}

fn chances(source: &Source, normalize: bool) -> Result<(), Error> {
    let ward = "state,action,next_state,probability\ns,a,t,1\ns,b,death,1\nt,a,survival,1\n";
    let file = edge_list(&Source::from_bytes("ward", ward), false).unwrap();
    let (options, sums) = (
        TableOptions::default(),
        ReadOptions {
            normalize,
            ..ReadOptions::default()
        }
        .sums(),
    );
    let start = model::read_start(source, &options, &file, sums, &Progress::default());
    let policy = model::read_policy(source, &options, &file, sums, &Progress::default());
    Ok(start.and(policy).map(drop)?)
}

fn trial(source: &Source, flag: impl Fn(u8) -> bool) -> Result<(), Error> {
    let mut options = FitOptions::default();
    options.missing_data.early_end = Some(match flag(0) {
        true => EarlyEnd::Dropout,
        false => EarlyEnd::Finished,
    });
    options.missing_data.missing = flag(1).then_some(match flag(2) {
        true => Missing::Weight,
        false => Missing::Drop,
    });
    if flag(3) {
        let spec = *include_bytes!("../seeds/spec/responders.toml");
        options.spec = Some(Source::from_bytes("spec", spec).into());
    } else {
        options.long.rewards = vec!["relief".into(), "pain".into()];
        options.long.state = flag(4).then(|| "site".into());
        options.long.features.extend((!flag(4)).then(|| Keyed {
            key: String::new(),
            values: vec!["age".into(), "site".into()],
        }));
    }
    serde_json::to_string(&fit(source, &options, &Progress::default())?).unwrap();
    Ok(())
}
