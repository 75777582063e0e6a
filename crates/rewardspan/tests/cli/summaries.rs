//! Each command's readable summary, so that a change of wording shows in review. Other tests check
//! the numbers in them.

use crate::Folder;

/// Runs each line in turn in one folder, and compares what it prints with the snapshot of its name.
fn assert_summaries(folder: &Folder, lines: &[(&str, &str)]) {
    for (name, line) in lines {
        insta::assert_snapshot!(*name, folder.run(line), &format!("rewardspan {line}"));
    }
}

#[test]
fn the_commands_on_a_model_and_its_log_read_as_reviewed() {
    let folder = Folder::new();
    assert_summaries(
        &folder,
        &[
            ("generate_model", "generate dag --paper --out dag.csv"),
            ("audit_model", "audit dag.csv --start s0 --gamma 0.7"),
            ("sweep_model", "sweep dag.csv --start s0 --gamma 0.7"),
            (
                "simulate",
                "simulate dag.csv --start s0 --episodes 2000 --out log.csv",
            ),
            ("estimate", "estimate log.csv --out estimated"),
            (
                "audit_log",
                "audit log.csv --gamma 0.7 --save-policy log.policy",
            ),
            ("sweep_log", "sweep log.csv --gamma 0.7"),
        ],
    );
    folder.write("rows.csv", "state\ns0\n");
    assert_summaries(&folder, &[("advise_rows", "advise log.policy rows.csv")]);
}

#[test]
fn the_commands_on_a_trial_read_as_reviewed() {
    let folder = Folder::new();
    folder.write("new.csv", "id,x1\nnew,0.5\n");
    let fit = "fit trial.csv --rewards relief,functioning --features x1 --values --rate 1 --out trial.model";
    assert_summaries(
        &folder,
        &[
            (
                "generate_trial",
                "generate trial --patients 400 --stages 2 --out trial.csv",
            ),
            ("fit", fit),
            ("fit_full", &format!("{fit} --full")),
            ("advise", "advise trial.model new.csv --stage 1 --delta 0.5"),
            ("aid", "aid trial.model --out aid.html"),
        ],
    );
}
