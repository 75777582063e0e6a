//! Tables whose rows are not what they would be taken for.

use crate::Folder;
use crate::folder::csv;

/// Four copies of 30 patients, which differ in every fifth outcome.
fn stacked(column: &str, has_ids: bool) -> String {
    let row = |row: usize| {
        let (copy, i) = (row / 30 + 1, row % 30);
        let y = i * i % 31 + copy * usize::from(i % 5 == 0);
        let id = if has_ids {
            format!(",{i}")
        } else {
            String::new()
        };
        format!("{copy},{},{y},{}{id}", i % 2, i * i * i % 29)
    };
    let id = if has_ids { ",id" } else { "" };
    csv(&format!("{column},action,y,z{id}"), (0..120).map(row))
}

#[test]
fn stacked_imputations_are_refused_by_their_column_or_by_their_blocks() {
    let (folder, fit) = (Folder::new(), "fit t.csv --rewards y,z --bootstrap 0");
    for column in [".imp", "Imputation_", "_mi_m", "X_Imputation_", "imp"] {
        for (has_ids, flags) in [
            (false, ""),
            (true, ""),
            (true, &*format!("--stage-column {column}")),
        ] {
            folder.write("t.csv", stacked(column, has_ids));
            folder.refuses(&format!("{fit} {flags}"), &[column, "Rubin's rules"]);
        }
    }
    folder.write("t.csv", stacked("draw", false));
    folder.refuses(fit, &["`draw` tells 4 blocks of 30 rows"]);
    let table = stacked(".imp", false);
    folder.write("t.csv", Vec::from_iter(table.lines().take(31)).join("\n"));
    assert_eq!(folder.json(fit)["patients"], 30);
}

#[test]
fn a_medicinal_product_or_a_site_in_blocks_is_no_imputation() {
    let row = |i: usize| {
        format!(
            "{},{},{},{},{}",
            i % 2 + 1,
            i / 30,
            i % 2,
            i * i % 127,
            i % 7
        )
    };
    let folder = Folder::new();
    folder.write("t.csv", csv("IMP,site,action,y,z", (0..120).map(row)));
    assert_eq!(
        folder.json("fit t.csv --rewards y,z --bootstrap 0")["patients"],
        120
    );
}

#[test]
fn visits_in_which_nobody_changes_arm_are_no_stages() {
    let table = |arm: fn(usize, usize) -> usize| {
        let row = |row: usize| {
            let (id, visit) = (row / 2, row % 2 + 1);
            format!(
                "{id},{visit},{},{},{}",
                arm(id, visit) % 2,
                row * row % 13,
                row % 7
            )
        };
        csv("id,visit,action,y,z", (0..48).map(row))
    };
    let (folder, fit) = (Folder::new(), "fit t.csv --rewards y,z --bootstrap 0");
    let staged = format!("{fit} --stage-column visit");
    folder.write("t.csv", table(|id, _| id));
    folder.refuses(fit, &["24 patients", "repeated measures of one decision"]);
    folder.refuses(&staged, &["repeated measures of one decision"]);
    folder.write("t.csv", table(|id, visit| id / visit));
    folder.refuses(fit, &["`--stage-column COL`"]);
    assert_eq!(folder.json(&staged)["stages"].as_array().unwrap().len(), 2);
}

/// 96 patients in two arms of 48, with a column `g` that the fit does not name.
fn with_column(g: fn(usize) -> String) -> Folder {
    let row = |i: usize| format!("{i},{},{},{},{}", i / 48, i * i % 97, i % 7, g(i));
    let folder = Folder::new();
    folder.write("t.csv", csv("id,action,y,z,g", (0..96).map(row)));
    folder
}

#[test]
fn groups_that_each_lie_in_one_arm_are_refused_until_they_are_explained() {
    let fit = "fit t.csv --rewards y,z --bootstrap 0";
    let villages = |i: usize| (i / 8 + 1).to_string();
    let pairs_of_eyes = |i: usize| format!("P{}", i / 2);
    for column in [villages, pairs_of_eyes] {
        let folder = with_column(column);
        folder.refuses(fit, &["`--cluster-column g`", "`--independent`"]);
        folder.run(&format!("{fit} --cluster-column g"));
        folder.run(&format!("{fit} --independent"));
    }
}

#[test]
fn numbered_groups_are_clusters_as_a_feature_but_not_as_an_outcome() {
    let folder = with_column(|i| (i / 8 + 1).to_string());
    folder.refuses(
        "fit t.csv --rewards y,z --features g",
        &["12 groups", "`--cluster-column g`"],
    );
    folder.run("fit t.csv --rewards y,g --bootstrap 0");
}

#[test]
fn sites_ids_and_measurements_that_differ_by_arm_are_no_clusters() {
    let columns: [fn(usize) -> String; 6] = [
        |i| (i % 8).to_string(),
        |i| format!("record {i}"),
        |i| format!("drug {}", i / 24),
        |i| (i / 48 * 30 + i % 3 * 10).to_string(),
        |i| format!("{}.5", i / 8),
        |i| (i / 48 * 500 + if i == 0 { 3 } else { 20 + i % 9 }).to_string(),
    ];
    for column in columns {
        with_column(column).run("fit t.csv --rewards y,z --bootstrap 0");
    }
}
