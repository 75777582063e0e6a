//! `--html` and `aid`, as far as they can be checked without a browser.

use crate::Folder;

const TOY: &str = "state,action,next_state,probability\nward,treat,survival,1\n";
/// From `sha256sum`.
const TOY_SHA256: &str = "6c6824851c4301d2e56719295534dc95a5262d4478f856c41e77fa7f21d2dad8";

const FIT: &str = "fit trial.csv --rewards relief,functioning --features x1,x2,x3";

#[test]
fn a_page_records_its_command_version_and_input() {
    let folder = Folder::new();
    folder.write("toy.csv", TOY);
    for command in ["audit", "sweep"] {
        let line = format!("{command} toy.csv --gamma 0.9 --html page.html");
        folder.run(&line);
        let page = folder.read("page.html");
        for fact in [
            &format!("rewardspan {line}"),
            env!("CARGO_PKG_VERSION"),
            TOY_SHA256,
        ] {
            assert!(page.contains(fact), "{command}: {fact}");
        }
    }
}

#[test]
fn a_page_records_only_the_tables_that_it_read_from_a_folder() {
    let folder = Folder::new();
    folder
        .write("transitionFunction.csv", "0,1\n0,0\n")
        .write("notes.csv", "");
    let page = folder.run("audit . --survival 1 --html -");
    assert!(page.contains("transitionFunction.csv, SHA-256") && !page.contains("notes.csv"));
}

#[test]
fn a_page_changes_nothing_in_an_audits_result() {
    let folder = Folder::new();
    folder.run("generate dag --out dag.csv");
    let plain = folder.json("audit dag.csv --gamma 0.7");
    assert_eq!(
        folder.json("audit dag.csv --gamma 0.7 --html page.html"),
        plain
    );
}

#[test]
fn a_page_leaves_out_a_gamma_at_which_values_are_infinite() {
    let folder = Folder::new();
    folder.run("generate toy-with-trap --step-reward 1 --out endless.csv");
    folder.refuses("audit endless.csv", &["s3"]);
    folder.run("audit endless.csv --gamma 0.5 --html page.html");
    assert!(folder.read("page.html").contains("Survival against γ"));
}

#[test]
fn a_page_on_standard_output_has_nothing_after_it() {
    let folder = Folder::new();
    let page = folder.write("toy.csv", TOY).run("audit toy.csv --html -");
    assert!(page.starts_with("<!DOCTYPE html>") && page.ends_with("</html>\n"));
}

#[test]
fn a_page_never_replaces_an_input() {
    let folder = Folder::new();
    folder.write("toy.csv", TOY);
    folder.refuses("audit toy.csv --html toy.csv", &["an input"]);
    assert_eq!(folder.read("toy.csv"), TOY);
    folder.run("generate trial --patients 60 --out trial.csv");
    folder.run(&format!("{FIT} --out trial.model"));
    folder.refuses("aid trial.model --out trial.model", &["an input"]);
}

#[test]
fn an_aid_keeps_every_knot_that_fits_and_says_when_they_do_not() {
    let folder = Folder::new();
    for (patients, is_whole) in [(300, true), (12_000, false)] {
        folder.run(&format!(
            "generate trial --patients {patients} --out trial.csv"
        ));
        folder.run(&format!("{FIT} --out trial.model"));
        let aid = folder.json("aid trial.model --out aid.html");
        assert_eq!(aid["knots_kept"] == aid["knots"], is_whole);
        let page = folder.read("aid.html");
        assert!(page.len() < 5_000_000);
        assert_eq!(page.contains("To stay under 5 MB"), !is_whole);
    }
}

#[test]
fn an_aid_needs_a_stored_model() {
    let folder = Folder::new();
    folder.write("toy.csv", TOY);
    folder.refuses("aid toy.csv --out aid.html", &["toy.csv", "model"]);
}
