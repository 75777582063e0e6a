//! Effects, logistic outcomes and observational data, from the flags to the stored model.

use crate::folder::Folder;

/// Of the well, 20 get each arm. Of the ill, 10 get A and 30 get B. Illness costs 10 points, and B
/// gains 2. A tenth of each group dies, or in B a half.
fn cohort() -> Folder {
    let groups = [(0, "A", 20), (0, "B", 20), (1, "A", 10), (1, "B", 30)];
    let mut table = "id,action,ill,points,died\n".to_owned();
    for (ill, arm, i) in groups
        .into_iter()
        .flat_map(|(ill, arm, count)| (0..count).map(move |i| (ill, arm, i)))
    {
        let (gain, deaths) = if arm == "B" { (2, 5) } else { (0, 1) };
        table += &format!(
            "{ill}{arm}{i},{arm},{ill},{},{}\n",
            20 - 10 * ill + gain + i % 2,
            u8::from(i % 10 < deaths)
        );
    }
    let folder = Folder::new();
    folder.write("cohort.csv", table);
    folder
}

const FIT: &str = "fit cohort.csv --rewards points,-died";

#[test]
fn a_propensity_undoes_confounding_and_nothing_is_called_randomised() {
    let folder = cohort();
    let spec = "rewards = ['points', 'life']\npropensity = 'ill'\n[[stage]]\naction = 'action'\nrewards = ['points', '-died']";
    folder.write("spec.toml", spec);
    for fit in [
        &format!("{FIT} --propensity ill"),
        "fit cohort.csv --spec spec.toml",
    ] {
        let fit = folder.json(&format!("{fit} --rate 0 --reference B --bootstrap 0"));
        let effect = &fit["stages"][0]["effects"][0];
        assert!(
            effect["versus"] == "B" && (effect["estimate"].as_f64().unwrap() + 2.0).abs() < 1e-9
        );
    }
    let summary = folder.prose(&format!(
        "{FIT} --propensity ill --out model --html page.html --full"
    ));
    let (advice, page) = (
        folder.run("advise model cohort.csv"),
        folder.read("page.html"),
    );
    assert!(
        summary.contains("smallest chance of an open arm is 0.25")
            && page.contains("Overlap in the chance of B")
    );
    for text in [summary, advice, page] {
        assert!(text.contains("observational") && !text.contains("randomised"));
    }
    folder.refuses(
        &format!("{FIT} --propensity ill --randomised"),
        &["Keep one"],
    );
    folder.refuses(&format!("{FIT} --propensity points"), &["`points`"]);
}

#[test]
fn a_stored_logistic_model_gives_firths_chances_and_the_table_an_odds_ratio() {
    let folder = cohort();
    folder.run(&format!(
        "{FIT} --logistic died --delta 1 --level 0.9 --out model --tables tables"
    ));
    let by_rate = folder.json("advise model cohort.csv --rate 3");
    assert_eq!(by_rate["delta"], 0.75);
    let advice = folder.json("advise model cohort.csv --delta 1");
    let answer = &advice["patients"][0];
    assert!((answer["q"]["A"].as_f64().unwrap() + 3.5 / 31.0).abs() < 1e-9);
    assert!(advice["level"] == 0.9 && answer["contrasts"][0]["low"].as_f64().unwrap() > 0.0);
    // (25.5/25.5) / (3.5/27.5) is 7.857142….
    assert!(
        folder
            .read("tables/effects.csv")
            .contains("died,B,A,(intercept),odds_ratio,7.857142")
    );
}
