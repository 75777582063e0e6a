//! An arm as its readers know it: `qsmk = 1`, and not a bare `1`.

use pwl_fqi::{Advice, FittedModel, Glossary, StageId};

use super::list;

/// How to name the arms of one stage. Codes say nothing by themselves, and so follow their column.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ArmNames<'a> {
    /// The column of arms, if it is known and they are all codes.
    column: Option<&'a str>,
}

impl<'a> ArmNames<'a> {
    pub(crate) fn in_model(model: &'a FittedModel, t: usize) -> Self {
        Self::new(model.glossary(), t, model.stages()[t].arms())
    }

    pub(crate) fn in_advice(advice: &'a Advice, stage: StageId) -> Self {
        Self::new(&advice.glossary, stage.index(), advice.arms_at(stage))
    }

    fn new(glossary: &'a Glossary, t: usize, arms: &[String]) -> Self {
        let are_codes = arms.iter().all(|arm| is_code(arm));
        let column = glossary.actions.get(t).filter(|_| are_codes);
        Self {
            column: column.map(String::as_str),
        }
    }

    pub(crate) fn of(self, arm: &str) -> String {
        match self.column {
            Some(column) => format!("{column} = {arm}"),
            None => arm.to_owned(),
        }
    }

    /// Several arms, joined for a sentence.
    pub(crate) fn list(self, arms: &[&str], conjunction: &str) -> String {
        list(arms.iter().map(|arm| self.of(arm)), conjunction)
    }
}

fn is_code(arm: &str) -> bool {
    let answers = ["y", "n", "yes", "no", "true", "false"];
    arm.parse::<f64>().is_ok() || answers.iter().any(|word| arm.eq_ignore_ascii_case(word))
}
