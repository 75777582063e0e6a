//! Any rewards and endings, limits, horizons and every γ.

use serde_json::{Value, json};

use crate::Folder;
use crate::audit::ward;
use crate::folder::near;

const PRICED: &str = "sweep prices.csv --end done --rewards -cost,qaly";

/// A mixture of waiting and surgery beats the pills, and surgery alone beats the spa.
fn prices() -> Folder {
    let folder = Folder::new();
    folder.write(
        "prices.csv",
        "state,action,next_state,probability,cost,qaly,falls\nill,wait,done,1,0,1,2\n\
         ill,pills,done,1,5000,2,0\nill,surgery,done,1,8000,5,1\nill,spa,done,1,9000,4,1\n",
    );
    folder
}

fn totals(found: &Value) -> Vec<&Value> {
    let corners = found["front"].as_array().unwrap();
    corners.iter().map(|corner| &corner["totals"]).collect()
}

#[test]
fn one_decision_gives_the_table_of_an_incremental_analysis() {
    let folder = prices();
    let summary = folder.prose(PRICED);
    let opening = "wait is best up to 2,000 in cost for each unit of qaly, then surgery. pills and spa are never best.";
    assert!(summary.starts_with(opening), "{summary}");
    assert!(summary.contains("pills 5,000 2 dominated by a mixture surgery 8,000 5 8,000 4 over 2,000 spa 9,000 4 dominated by surgery"), "{summary}");
    let found = folder.json(&format!("{PRICED} --rate 2500 --out tables"));
    assert_eq!(
        totals(&found),
        [
            &json!({"cost": 0.0, "qaly": 1.0}),
            &json!({"cost": 8000.0, "qaly": 5.0})
        ]
    );
    near(&found["front"][1]["rate_from"], 2000.0, 1e-9);
    assert_eq!(found["front"][1]["rate_to"], Value::Null);
    assert_eq!(
        folder.read("tables/policy.csv"),
        "state,action\nill,surgery\n"
    );
}

#[test]
fn a_limit_gives_a_mixture_or_says_that_there_is_none() {
    let folder = prices();
    let found = folder.json(&format!("{PRICED} --at-most cost=2000"));
    near(&found["constrained"]["totals"]["qaly"], 2.0, 1e-12);
    near(&found["constrained"]["mixture"][1], 0.25, 1e-12);
    let line = format!("{PRICED} --at-least qaly=6");
    assert_eq!(folder.json(&line).get("constrained"), Some(&Value::Null));
    assert!(
        folder
            .prose(&line)
            .contains("has qaly at least 6. The highest is 5.")
    );
    // Only the pills and surgery, half each, give 3.5 QALYs with half a fall.
    let found = folder.json(&format!(
        "{PRICED},-falls --at-least qaly=3.5 --at-most falls=0.5"
    ));
    near(&found["constrained"]["totals"]["cost"], 6500.0, 1e-8);
}

#[test]
fn a_typeset_minus_negates_a_column() {
    let line = PRICED.replace("-cost", "\u{2212}cost");
    let found = prices().json(&format!("{line} --at-most cost=2000"));
    near(&found["constrained"]["totals"]["qaly"], 2.0, 1e-12);
}

#[test]
fn a_search_that_is_stopped_says_so_with_its_gap() {
    let (folder, line) = (prices(), format!("{PRICED},-falls"));
    assert_eq!(folder.json(&line)["front_gap"], 0.0);
    let line = format!("{line} --max-corners 2");
    assert!(folder.json(&line)["front_gap"].as_f64().unwrap() > 0.01);
    assert!(
        folder
            .prose(&line)
            .contains("not whole: the search stopped at its limit of 2 corners")
    );
}

#[test]
fn a_model_needs_no_ending_where_it_is_discounted() {
    let folder = Folder::new();
    folder.write("life.csv", "state,action,next_state,probability,cost,qaly\nill,treat,ill,1,3,1\nill,wait,ill,1,0,0.5\n");
    let line = "sweep life.csv --rewards -cost,qaly --discount-rate 3%";
    near(
        &folder.json(line)["front"][1]["totals"]["cost"],
        103.0,
        1e-10,
    );
    assert!(
        folder
            .prose(line)
            .contains("3% applies to each step after the first, so γ = 1/1.03.")
    );
    let found =
        folder.json("sweep life.csv --rewards -cost,qaly --horizon 2 --rate 9 --out tables");
    assert_eq!(totals(&found)[1], &json!({"cost": 6.0, "qaly": 2.0}));
    assert_eq!(
        folder.read("tables/policy.csv"),
        "state,action,step\nill,treat,1\nill,treat,2\n"
    );
}

#[test]
fn another_ending_is_neither_survival_nor_death() {
    let folder = Folder::new();
    folder.write(
        "moved.csv",
        "state,action,next_state,probability\ns,a,survival,0.5\ns,a,moved,0.25\ns,a,death,0.25\n",
    );
    folder.refuses("audit moved.csv", &["`moved`", "--end"]);
    let found = folder.json("audit moved.csv --end moved");
    assert_eq!(found["designs"]["mixed"]["p_neither"], 0.25);
    assert_eq!(found["assumptions"]["absorption"], false);
    assert!(
        folder
            .prose("audit moved.csv --end moved")
            .contains("Some stays end in moved")
    );
    folder.refuses(
        "simulate moved.csv --end moved --out log.csv",
        &["leave out `--end`"],
    );
}

#[test]
fn a_chronic_model_has_survival_only_within_a_horizon() {
    let folder = Folder::new();
    folder.write(
        "chronic.csv",
        "state,action,next_state,probability\ns,a,s,0.5\ns,a,death,0.5\n",
    );
    assert!(
        folder
            .prose("audit chronic.csv")
            .contains("No state stands for survival")
    );
    let summary = folder.prose("audit chronic.csv --horizon 2");
    assert!(
        summary.contains("where survival is being alive after 2 steps, each gives 25.00%"),
        "{summary}"
    );
}

#[test]
fn what_could_be_misread_is_refused() {
    let folder = prices();
    for (more, cause) in [
        ("--at-least cost=10", "less `cost` counts as better"),
        ("--at-most qaly=3", "write `-qaly`"),
        ("--at-most falls=1", "a limit on `falls`"),
        ("--at-most cost=10 --at-least qaly=1", "all but one"),
        ("--discount-rate 3", "write 3% or 0.03"),
        ("--discount-rate 3% --gamma 0.9", "not both"),
        ("--rewards falls --rate 3", "a rate is between two rewards"),
        ("--rewards cost", "different names"),
        ("--step-reward -1", "changes only designs"),
        ("--design cautious=1,-5", "names no design"),
    ] {
        folder.refuses(&format!("{PRICED} {more}"), &[cause]);
    }
    folder.refuses(
        "audit prices.csv --end done",
        &["no state stands for survival or for death"],
    );
    folder.refuses("audit prices.csv --gamma 1..0.5", &["from a lower γ"]);
}

#[test]
fn every_gamma_finds_where_rest_catches_up() {
    // Survival-only values rest at 0.1/(1 − 0.9γ) and the operation at 0.75, and mixed the latter at 0.5.
    let (folder, knot) = (ward(), |operation: f64| (1.0 - 0.1 / operation) / 0.9);
    let found = folder.json("audit ward.csv --gamma 0.5..1");
    for (design, operation) in [("survival", 0.75), ("mixed", 0.5)] {
        let pieces = &found["gamma_pieces"][design];
        near(&pieces[0]["to"], knot(operation), 1e-11);
        near(&pieces[0]["p_survival"], 0.75, 1e-12);
        near(&pieces[1]["p_survival"], 1.0, 1e-12);
    }
    let summary = folder.prose("audit ward.csv --gamma 0.5..1");
    assert!(
        summary.starts_with(
            "Of the γ from 0.5 to 1, the designs agree from 0.96297 on. Above 0.96297, no"
        ),
        "{summary}"
    );
}

#[test]
fn a_list_of_gamma_sweeps_at_each() {
    let folder = ward();
    let found = folder.json("sweep ward.csv --gamma 0.9,0.5 --html page.html");
    assert_eq!(
        found["by_gamma"][1],
        folder.json("sweep ward.csv --gamma 0.5")
    );
    assert_eq!(found["by_gamma"][0]["knots"], found["knots"]);
    assert!(
        folder
            .read("page.html")
            .contains("Survival over the exchange rate and γ")
    );
}

#[test]
fn a_list_of_gamma_writes_the_tables_of_each() {
    // At a rate of 1, waiting is worth 4γ and treating 3.
    let folder = Folder::new();
    folder.write(
        "wait.csv",
        "state,action,next_state,probability,cost,qaly\nill,treat,done,1,1,4\n\
         ill,wait,well,1,0,0\nwell,rest,done,1,0,4\n",
    );
    folder.run("sweep wait.csv --start ill --end done --rewards -cost,qaly --gamma 0.9,0.5 --rate 1 --out tables");
    for (place, action) in [
        ("", "wait"),
        ("gamma-0.9/", "wait"),
        ("gamma-0.5/", "treat"),
    ] {
        let policy = folder.read(&format!("tables/{place}policy.csv"));
        assert!(policy.contains(&format!("ill,{action}\n")), "{policy}");
    }
}
