use episode_logs::{Log, Stay, Visit};
use mdp_core::Progress;
use rewardspan_io::log::{EmptyOutcome, FurtherColumns, LogOptions, read_log};
use rewardspan_io::model::OutcomeOptions;
use rewardspan_io::*;

use crate::assert_refused;

/// Each stay as `id patient state:action … outcome`, sorted.
fn listing(log: &Log) -> Vec<String> {
    let row = |visit: &Visit| {
        let action = if visit.action == Visit::NO_ACTION {
            ""
        } else {
            &log.actions()[visit.action as usize]
        };
        format!(" {}:{action}", &log.states()[visit.state as usize])
    };
    let line = |stay: Stay| {
        let rows: String = stay.visits.iter().map(row).collect();
        format!(
            "{} {}{rows} {}",
            stay.id,
            stay.patient,
            stay.outcome.map_or("censored", |outcome| outcome.name())
        )
    };
    let mut lines: Vec<String> = log.stays().map(line).collect();
    lines.sort();
    lines
}

fn read_with(
    source: &Source,
    options: &LogOptions,
    outcomes: &OutcomeOptions,
) -> Result<Log, Error> {
    let table = Table::open(source, &TableOptions::default(), &options.columns())?;
    Ok(read_log(
        &table,
        options,
        outcomes,
        FurtherColumns::default(),
        &Progress::default(),
    )?
    .log)
}

fn table(rows: &str) -> Source {
    Source::from_bytes("log.csv", format!("id,step,state,action,outcome\n{rows}"))
}

fn read(rows: &str) -> Result<Log, Error> {
    read_with(
        &table(rows),
        &LogOptions::default(),
        &OutcomeOptions::default(),
    )
}

const STAYS: [&str; 2] = ["1 1 s:a t:b death", "2 2 s:b censored"];

#[test]
fn the_usual_layouts_of_a_log_give_the_same_stays() {
    for rows in [
        "1,1,s,a,\n1,2,t,b,death\n2,1,s,b,\n",
        "1,1,t,b,Death\n2,0,s,b,NA\n1.0,0.0,s,a,NA\n",
        "1,1,s,a,death\n1,2,t,b,DEATH\n2,1,s,b,censored\n",
        "1,1,s,a\n1,2,t,b,death\n2,1,s,b\n",
        "1,1,s,a,\n1,2,t,b,\n1,3,death,,death\n2,1,s,b,\n2,2,,,\n",
        "1,1,s,a,\n1,2,t,b,\n1,3,u,,death\n2,1,s,b,\n",
        "1,1,s,a,0\n1,2,t,b,death\n2,1,s,b,\n",
        "1,0,s,a,\n1,4,t,b,death\n2,0,s,b,\n",
        "1,0.5,s,a,\n1,0.667,t,b,death\n2,0.5,s,b,\n",
        "1,2020-03-01 02:00,t,b,death\n1,2020-02-29 22:00,s,a,\n2,2021-06-01 09:30,s,b,\n",
    ] {
        assert_eq!(listing(&read(rows).unwrap()), STAYS, "{rows}");
    }
}

#[test]
fn flags_name_the_columns_and_the_codes() {
    let source = Source::from_bytes(
        "icu",
        "stay,bloc,state,action,died,who\n7,1,s,a,0,p\n8,1,s,a,TRUE,p\n9,1,s,a,-1,q\n",
    );
    let mut options = LogOptions {
        id: Some("stay".into()),
        step: Some("bloc".into()),
        patient: Some("who".into()),
        ..Default::default()
    };
    let outcomes = OutcomeOptions {
        survival: vec!["0".into()],
        death: vec!["1".into()],
    };
    assert_refused(
        read_with(&source, &options, &outcomes),
        &["no column `outcome`", "--outcome"],
    );
    options.outcome = Some("died".into());
    assert_refused(
        read_with(&source, &options, &outcomes),
        &["line 4", "`-1`", "--censored"],
    );
    options.censored = vec!["-1".into()];
    assert_eq!(
        listing(&read_with(&source, &options, &outcomes).unwrap()),
        ["7 p s:a survival", "8 p s:a death", "9 q s:a censored"]
    );
}

#[test]
fn a_stay_that_contradicts_itself_is_named() {
    for (rows, causes) in [
        (
            "x,1,s,a,\nx,1,s,a,death\n",
            &["line 3", "stay `x` repeats step 1 of line 2"][..],
        ),
        (
            "x,1,s,a,\nx,3,s,a,\nx,4,s,a,death\n",
            &["line 3", "stay `x` is missing step 2"],
        ),
        (
            "w,1,s,a,death\nx,2,s,a,death\n",
            &["line 3", "stay `x` starts at step 2"],
        ),
        (
            "x,1,s,a,survival\nx,2,s,a,death\n",
            &["line 2", "stay `x`", "survival here, but death"],
        ),
        (
            "x,1,s,a,death\nx,2,s,a,\n",
            &["line 2", "stay `x`", "death here, but empty"],
        ),
        (
            "x,1,s,,\nx,2,s,a,death\n",
            &["line 2", "stay `x` has no action"],
        ),
        (
            "x,1,s,a,\nx,2,t,,death\nw,1,s,a,survival\n",
            &["line 3", "stay `x` has no action"],
        ),
        ("x,1,,a,death\n", &["line 2", "stay `x` has no state"]),
        (
            "x,1,s,a,\nx,2,s,a,\nx,2.5,s,a,death\n",
            &["line 4", "steps are 1 apart"],
        ),
        (
            "x,1,s,a,\nx,2,s,a,0\n",
            &["line 3", "ends in the outcome `0`"],
        ),
        ("x,1,death,a,death\n", &["a state is called `death`"]),
    ] {
        assert_refused(read(rows), causes);
    }
}

#[test]
fn rows_after_the_outcome_are_refused() {
    let late = "x,1,s,a,\nx,2,s,a,death\nx,3,s,a,death\n";
    assert_refused(read(late), &["line 3", "row 2 of 3", "padding"]);
    let at_once = "x,1,s,a,death\nx,2,s,a,death\nw,1,s,a,\nw,2,s,a,survival\n";
    assert_refused(
        read(at_once),
        &[
            "line 2",
            "stay `x` has its outcome in all 2 rows",
            "padding",
        ],
    );
}

#[test]
fn a_zero_before_the_last_row_means_not_yet_even_where_it_is_also_survival() {
    let outcomes = OutcomeOptions {
        survival: vec!["0".into()],
        death: vec!["1".into()],
    };
    let rows = table("1,1,s,a,0\n1,2,t,b,1\n2,1,s,b,0\n2,2,s,b,0\n");
    let log = read_with(&rows, &LogOptions::default(), &outcomes).unwrap();
    assert_eq!(listing(&log), ["1 1 s:a t:b death", "2 2 s:b s:b survival"]);
}

#[test]
fn real_gaps_are_refused_until_they_are_closed() {
    let options = LogOptions {
        close_gaps: true,
        ..LogOptions::default()
    };
    for rows in [
        "1,1,s,a,\n1,2,s,a,\n1,5,t,b,death\n2,3,s,b,\n",
        "1,2020-01-01 00:00,s,a,\n1,2020-01-01 04:00,s,a,\n1,2020-01-01 13:00,t,b,death\n2,2020-01-01 00:00,s,b,\n",
    ] {
        assert_refused(read(rows), &["line 4", "`--close-gaps`"]);
        let log = read_with(&table(rows), &options, &OutcomeOptions::default()).unwrap();
        assert_eq!(listing(&log), ["1 1 s:a s:a t:b death", "2 2 s:b censored"]);
    }
}

#[test]
fn an_empty_outcome_can_be_declared_a_survival_beside_a_censored_stay() {
    let options = LogOptions {
        empty_outcome: Some(EmptyOutcome::Survival),
        ..LogOptions::default()
    };
    let rows = table("1,1,s,a,death\n2,1,s,a,\n3,1,s,a,censored\n");
    let log = read_with(&rows, &options, &OutcomeOptions::default()).unwrap();
    assert_eq!(
        listing(&log),
        ["1 1 s:a death", "2 2 s:a survival", "3 3 s:a censored"]
    );
}
