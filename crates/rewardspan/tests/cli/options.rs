//! Options: how each front end sets them, and which of them an input can obey.

use rewardspan::commands::{AuditOptions, FitOptions, SimulateOptions, SweepOptions};
use rewardspan::options::{Given, Keyed, Options, ValueKind};
use rewardspan_message::Remedy;
use serde_json::{Value, json};

use crate::Folder;

fn fit_options(name: &str, given: Given) -> FitOptions {
    FitOptions::read([(name.to_owned(), given)]).unwrap()
}

#[test]
fn every_way_to_write_features_by_stage_gives_the_same_options() {
    let keyed = |key: &str, values: &[&str]| Keyed {
        key: key.to_owned(),
        values: values.iter().map(ToString::to_string).collect(),
    };
    for given in [
        Given::Words(vec!["1=age".into(), " 2 = age, a=b".into()]),
        Given::Value(json!(["1=age", "2=age,a=b"])),
        Given::Value(json!({"1": "age", "2": ["age", "a=b"]})),
    ] {
        assert_eq!(
            fit_options("features", given).long.features,
            [keyed("1", &["age"]), keyed("2", &["age", "a=b"])]
        );
    }
}

#[test]
fn a_whole_number_may_come_as_a_float_or_as_text_and_keeps_every_digit() {
    let seed = |value: Value| fit_options("seed", Given::Value(value)).estimates.seed;
    assert_eq!(seed(json!(7.0)), 7);
    assert_eq!(seed(json!("18446744073709551615")), u64::MAX);
}

#[test]
fn every_option_that_names_a_file_is_among_the_commands_files() {
    fn check<O: Options + Default>() {
        let mut declared = O::parameters();
        declared.retain(|parameter| parameter.kind == ValueKind::File);
        let mut declared = Vec::from_iter(declared.iter().map(|parameter| &*parameter.name));
        let mut listed = Vec::from_iter(O::default().files().into_iter().map(|(name, _)| name));
        declared.sort_unstable();
        listed.sort_unstable();
        assert_eq!(declared, listed);
    }
    check::<AuditOptions>();
    check::<SweepOptions>();
    check::<SimulateOptions>();
    check::<FitOptions>();
}

#[test]
fn reading_the_options_opens_no_file() {
    let options = fit_options("spec", Given::Value(json!("absent.toml")));
    assert!(options.spec.unwrap().open().is_err());
}

#[test]
fn a_bad_value_is_named_by_a_remedy_with_what_was_given() {
    let given = Given::Value(json!({"cautious": [1, "high"]}));
    let refusal = AuditOptions::read([("design".to_owned(), given)]).unwrap_err();
    assert_eq!(
        Vec::from_iter(refusal.message().remedies()),
        [&Remedy::keyed("design", "cautious", ["1", "high"])]
    );
}

#[test]
fn an_empty_word_is_an_empty_list_in_every_front_end() {
    for given in [
        Given::Words(vec![String::new()]),
        Given::Value(json!("")),
        Given::Value(json!([""])),
        Given::Value(json!([])),
    ] {
        let weight_on = fit_options("weight_on", given).missing_data.weight_on;
        assert_eq!(weight_on, Some(Vec::new()));
    }
}

#[test]
fn a_bad_value_is_refused_with_its_flag() {
    let folder = Folder::new();
    folder.run("generate toy --out toy.csv");
    for (flag, cause) in [
        ("--gamma 0.9,1.5", "from 0 to 1"),
        ("--step-reward nan", "expected a number"),
        ("--horizon 2.5", "expected a whole number, 1 or more"),
        ("--design 1,-5", "expected NAME=UP,DOWN"),
    ] {
        folder.refuses(&format!("audit toy.csv {flag}"), &[flag, cause]);
    }
}

#[test]
fn a_flag_for_a_log_is_refused_on_a_model() {
    let folder = Folder::new();
    folder.run("generate toy --out toy.csv");
    for flag in ["--resamples", "--seed", "--min-count", "--prior"] {
        let line = format!("audit toy.csv {flag} 0");
        folder.refuses(&line, &["not a patient log", flag]);
    }
}
