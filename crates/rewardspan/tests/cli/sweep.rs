use crate::audit::ward;

#[test]
fn a_sweep_against_steps_prices_a_survival_in_steps() {
    // Resting takes 9 more steps than operating, and saves a quarter more.
    let summary = ward()
        .run("sweep ward.csv --rewards survival,steps")
        .replace('\n', " ");
    assert!(
        summary.contains("survival is worth more than 36 steps of stay"),
        "{summary}"
    );
}

#[test]
fn a_reward_column_can_be_an_end() {
    let folder = ward();
    // The actions are equal where (1 − δ)·0.25 = δ.
    let found = folder.json("sweep ward.csv --rewards survival,comfort --out tables");
    let knot = found["knots"][0].as_f64().unwrap();
    assert!((knot - 0.2).abs() < 1e-15);
    assert_eq!(
        (&found["pieces"][1]["to"], &found["pieces"][1]["p_survival"]),
        (&1.0.into(), &0.75.into())
    );
    assert_eq!(
        folder.read("tables/ranges.csv"),
        format!("state,action,from,to\nill,rest,0,{knot}\nill,operate,{knot},1\n")
    );
}

#[test]
fn what_cannot_be_swept_is_refused_with_its_cause() {
    let folder = ward();
    folder.refuses(
        "sweep ward.csv --rewards survival",
        &["two different names"],
    );
    folder.refuses("sweep ward.csv --rewards survival,comfrot", &["comfort"]);
    folder.write(
        "trap.csv",
        "state,action,next_state,probability\ns,a,t,0.5\ns,a,survival,0.25\ns,a,death,0.25\nt,a,t,1\n",
    );
    folder.refuses(
        "sweep trap.csv --rewards survival,steps",
        &["for δ from 0 to 1", "`t`"],
    );
}

#[test]
fn a_reward_that_could_be_misread_is_refused() {
    let folder = ward();
    folder.refuses(
        "sweep ward.csv --rewards -survival,comfort",
        &["only a column can be negated"],
    );
    folder.write(
        "steps.csv",
        folder.read("ward.csv").replace("comfort", "steps"),
    );
    folder.refuses(
        "sweep steps.csv --rewards survival,steps",
        &["both a column and a built-in reward"],
    );
}

#[test]
fn the_summary_says_where_an_end_saves_fewer_than_the_deltas_beside_it() {
    let folder = ward();
    folder.write("wait.csv", "state,action,next_state,probability\ns,wait,s,1\ns,treat,survival,0.7\ns,treat,death,0.3\n");
    let summary = folder
        .run("sweep wait.csv --rewards death,steps")
        .replace('\n', " ");
    assert!(
        summary.contains("70.00%. But if only death avoided counts, survival is 0.00%."),
        "{summary}"
    );
}

#[test]
fn a_penalty_that_is_never_paid_moves_no_knot() {
    let folder = ward();
    folder.write(
        "prices.csv",
        "state,action,next_state,probability,saving,gain\ns,a,survival,1,0,0\ns,b,survival,1,-1,1\n\
         s,c,survival,1,-3,2\ns,forbidden,death,1,-1e15,0\n",
    );
    let found = folder.json("sweep prices.csv --rewards saving,gain");
    let knots = found["knots"].as_array().unwrap();
    assert_eq!(knots.len(), 2);
    for (knot, expected) in knots.iter().zip([0.5, 2.0 / 3.0]) {
        assert!((knot.as_f64().unwrap() - expected).abs() < 1e-10);
    }
    assert!(found["error_bound"].as_f64().unwrap() < 1e-9);
}
