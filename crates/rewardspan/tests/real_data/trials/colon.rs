//! The colon cancer trial's two times to an event, against answers from R.

use crate::folder::{Folder, near};

#[test]
#[ignore = "needs ../shared"]
fn each_restricted_mean_and_the_q_twist_are_those_of_r() {
    let folder = Folder::new();
    let fit = |delta: f64| {
        folder.json(&format!(
            "fit ../shared/data/studies/colon.csv --action-column rx --reference Obs --bootstrap 0
            --follow-up relapse=relapse_days,relapsed --follow-up death=death_days,died
            --censored 0 --until 1826 --rewards relapse_time,death_time --delta {delta}"
        ))
    };
    let (ends, means) = (
        [0.0, 1.0].map(fit),
        folder.read("../shared/data/studies/colon_means.csv"),
    );
    for line in means.lines().skip(1) {
        let row = Vec::from_iter(line.split(','));
        let all = &ends[usize::from(row[1] == "death")]["stages"][0]["coefficients"];
        let own = all
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["action"] == row[0]);
        near(&own.unwrap()["value"], row[2].parse().unwrap(), 1e-7);
    }
    let effect = &fit(0.5)["stages"][0]["effects"][1];
    assert_eq!(effect["action"], "Lev+5FU");
    near(&effect["estimate"], 170.40, 0.005);
    near(&effect["standard_error"], 50.5, 0.1);
}
