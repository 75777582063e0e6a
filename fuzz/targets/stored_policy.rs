//! A log's stored policy whose length and checksum are put right, read and then applied to rows.
#![no_main]

use libfuzzer_sys::fuzz_target;
use mdp_core::Progress;
use rewardspan::commands::{AdviseOptions, advise_rows};
use rewardspan_io::Source;
use rewardspan_io::log::StoredPolicy;

fuzz_target!(|data: &[u8]| {
    drop(StoredPolicy::read(&Source::from_bytes("policy", data)));
    let Some(body) = data.len().checked_sub(24) else {
        return;
    };
    let mut file = data[..20 + body].to_vec();
    file[12..20].copy_from_slice(&(body as u64).to_le_bytes());
    file.extend(crc32fast::hash(&file).to_le_bytes());
    let Ok(stored) = StoredPolicy::read(&Source::from_bytes("policy", file)) else {
        return;
    };
    let rows = Source::from_bytes("rows", include_str!("../../fixtures/logs/rows.csv"));
    let (options, progress) = (AdviseOptions::default(), Progress::default());
    if let Ok(advice) = advise_rows(&stored, &rows, &options, &progress) {
        serde_json::to_string(&advice).unwrap();
        drop(advice.summary().to_string());
        advice.table().for_each_row(|_| Ok(())).unwrap();
    }
});
