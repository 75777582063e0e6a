//! Which columns a plan or a model reads, and as what.

use std::collections::BTreeMap;

use mdp_core::Progress;
use pwl_fqi::{
    Column, Condition, FollowUp, Labels, OneOf, OpenRule, Patients, Plan, QModel, RewardSource,
    Term, Variable,
};

use super::labelled::{for_advice, synonyms};
use super::{Layout, Shape};
use crate::error::Quoted;
use crate::{Codebook, ColumnId, Data, Error, Kind, Table, Values, canonical_name};

/// Every place where a plan names a column, with the kind that it calls for there.
fn mentions(plan: &mut Plan) -> Vec<(&mut String, Kind)> {
    let (mut numbers, mut labels, mut either) = (Vec::new(), Vec::new(), Vec::new());
    let (mut tested, mut variables) = (Vec::new(), Vec::new());
    let defined = Vec::from_iter(plan.follow_ups.iter().flat_map(FollowUp::rewards));
    for decision in &mut plan.stages {
        labels.push(&mut decision.action);
        numbers.extend(&mut decision.chance);
        for reward in decision
            .rewards
            .iter_mut()
            .chain(decision.otherwise.iter_mut().flatten())
        {
            if let RewardSource::Column(name) | RewardSource::Negated(name) = reward {
                numbers.push(name);
            }
        }
        match &mut decision.model {
            QModel::Discrete(state) => labels.push(state),
            QModel::Regression { main, contrast } => {
                let terms = main.iter_mut().chain(contrast);
                variables.extend(terms.flat_map(|term| term.0.iter_mut().flatten()));
            }
        }
        let confounders = decision.propensity.iter_mut().flatten();
        variables.extend(confounders.flat_map(|term| term.0.iter_mut().flatten()));
        let tests = tests_of(&mut decision.when, &mut decision.open);
        tested.extend(tests.map(|test| &mut test.column));
        tested.extend(&mut decision.open_by);
    }
    tested.extend(plan.death.iter_mut().map(|death| &mut death.when.column));
    let mut amounts = Vec::new();
    for variable in variables {
        match variable.function {
            Some(_) => amounts.push(&mut variable.column),
            None => either.push(&mut variable.column),
        }
    }
    numbers.extend(
        plan.final_rewards
            .iter_mut()
            .chain(&mut plan.recurring_rewards),
    );
    numbers.retain(|name| !defined.contains(name));
    for FollowUp { time, status, .. } in &mut plan.follow_ups {
        numbers.push(time);
        labels.push(status);
    }
    labels.extend(plan.rules.iter_mut().flat_map(|rule| &mut rule.columns));
    labels.extend(&mut plan.factors);
    either.extend(plan.weight_on.iter_mut().flatten());
    let ends = plan.early_end_column.iter_mut().collect();
    // A column with several uses is read for the first.
    let uses = [
        (numbers, Kind::Numbers),
        (labels, Kind::Labels),
        (ends, Kind::LabelsInAnyCase),
        (amounts, Kind::Amounts),
        (tested, Kind::Condition),
        (either, Kind::NumbersOrLabels),
        (plan.cluster.iter_mut().collect(), Kind::Ids),
    ];
    uses.into_iter()
        .flat_map(|(names, kind): (Vec<_>, _)| names.into_iter().map(move |name| (name, kind)))
        .collect()
}

/// The columns that hold a plan's outcomes, chances and times.
pub(super) fn quantities(plan: &Plan) -> Vec<String> {
    let mut plan = plan.clone();
    let named = mentions(&mut plan).into_iter();
    let numbers = named.filter(|(_, kind)| matches!(kind, Kind::Numbers));
    numbers.map(|(name, _)| name.clone()).collect()
}

fn tests_of<'a>(
    when: &'a mut Condition,
    open: &'a mut [OpenRule],
) -> impl Iterator<Item = &'a mut OneOf> {
    let conditions = open.iter_mut().map(|rule| &mut rule.when).chain([when]);
    conditions.flat_map(|condition| &mut condition.0)
}

/// Distinct columns to read.
pub(super) struct Wanted(Vec<(String, Kind)>);

impl Wanted {
    fn distinct(mentions: impl IntoIterator<Item = (String, Kind)>) -> Self {
        let mut seen = std::collections::HashSet::new();
        Self(
            mentions
                .into_iter()
                .filter(|(name, _)| seen.insert(name.clone()))
                .collect(),
        )
    }

    pub(super) fn of_plan(plan: &mut Plan) -> Self {
        Self::distinct(
            mentions(plan)
                .into_iter()
                .map(|(name, kind)| (name.clone(), kind)),
        )
    }

    pub(super) fn of_advice(names: &[&str], numbers: &[String]) -> Self {
        let kind = |name: &str| {
            if numbers.iter().any(|number| number == name) {
                Kind::Numbers
            } else {
                Kind::Labels
            }
        };
        Self::distinct(names.iter().map(|&name| (name.to_owned(), kind(name))))
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// Replaces some columns with the one that they are taken from.
    pub(super) fn replace(self, taken: &[&str], source: &str) -> Self {
        let source = (!taken.is_empty()).then(|| (source.to_owned(), Kind::Labels));
        Self::distinct(
            self.0
                .into_iter()
                .filter(|(name, _)| !taken.contains(&name.as_str()))
                .chain(source),
        )
    }

    /// Keeps the columns that the table has, provided that they meet one of the `needs`.
    pub(super) fn available(self, table: &Table, needs: &[Vec<&str>]) -> Result<Self, Error> {
        let mut present = Vec::new();
        for (name, kind) in &self.0 {
            present.extend(table.find(name)?.map(|_| (name.clone(), *kind)));
        }
        let is_absent = |name: &&str| {
            self.names().contains(name) && present.iter().all(|(found, _)| found != name)
        };
        if !needs.is_empty() && needs.iter().all(|need| need.iter().any(is_absent)) {
            table.all_columns(
                &needs[0]
                    .iter()
                    .copied()
                    .filter(is_absent)
                    .collect::<Vec<_>>(),
            )?;
        }
        Ok(Self(present))
    }

    /// Reads these columns, and leaves the `keys` in the data.
    pub(super) fn read(
        &self,
        table: &Table,
        keys: &[(&str, Kind)],
        progress: &Progress,
    ) -> Result<Read, Error> {
        let all = || {
            keys.iter()
                .copied()
                .chain(self.0.iter().map(|(name, kind)| (name.as_str(), *kind)))
        };
        let ids = table.all_columns(&all().map(|(name, _)| name).collect::<Vec<_>>())?;
        let mut requests: Vec<(ColumnId, Kind)> = ids
            .iter()
            .copied()
            .zip(all().map(|(_, kind)| kind))
            .collect();
        if requests.is_empty() {
            // A model without features needs only the number of rows.
            requests.extend(table.header().next().map(|(id, _)| (id, Kind::Codes)));
        }
        let mut data = table.read(&requests, progress)?;
        data.refuse_missing_codes(|_| None)?;
        let named = || self.names().into_iter().zip(&data.columns()[keys.len()..]);
        let labelled = named().filter(|(_, column)| !column.labels.is_empty());
        let codebook = labelled.map(|(name, column)| (name.to_owned(), column.labels.to_pairs()));
        let codebook = codebook.collect();
        let synonyms = named().map(|(name, column)| (name.to_owned(), synonyms(column)));
        let synonyms = synonyms.collect();
        let titled =
            named().filter(|(name, column)| !column.title.is_empty() && column.title != *name);
        let titles = titled.map(|(name, column)| (name.to_owned(), column.title.clone()));
        let titles = titles.collect();
        let mut values = ids.iter().map(|&id| data.take(id)).collect::<Vec<_>>();
        let columns = self
            .names()
            .into_iter()
            .map(str::to_owned)
            .zip(values.split_off(keys.len()))
            .collect();
        Ok(Read {
            keys: values,
            columns,
            codebook,
            synonyms,
            titles,
            data,
        })
    }
}

pub(super) struct Read {
    pub(super) keys: Vec<Values>,
    pub(super) columns: Vec<(String, Values)>,
    codebook: Codebook,
    /// By column, the other words for its values.
    synonyms: Vec<(String, Vec<(String, String)>)>,
    /// The columns that the file names in words, with those words.
    titles: Vec<(String, String)>,
    pub(super) data: Data,
}

impl Read {
    /// How this table is laid out, for the patients who will want advice.
    pub(super) fn layout(&self, shape: Shape, plan: &Plan) -> Layout {
        Layout {
            shape,
            numbers: self.numbers(),
            codebook: for_advice(self.codebook.clone(), plan),
        }
    }

    /// Lets a plan name the values of the `patients` by their other words, and gives their columns' titles.
    pub(super) fn give_synonyms(&mut self, patients: Patients) -> Patients {
        let patients = patients.with_titles(self.titles.drain(..));
        let columns = self.synonyms.drain(..);
        columns.fold(patients, |patients, (name, pairs)| {
            patients.with_synonyms(&name, pairs)
        })
    }

    /// The columns that hold numbers.
    fn numbers(&self) -> Vec<String> {
        let numbers = self
            .columns
            .iter()
            .filter(|(_, values)| matches!(values, Values::Numbers(_)));
        numbers.map(|(name, _)| name.clone()).collect()
    }
}

/// Gives each column one spelling in the plan.
pub(super) fn settle_names(plan: &mut Plan, table: &Table) -> Result<(), Error> {
    for decision in &mut plan.stages {
        if let QModel::Regression { main, contrast } = &mut decision.model {
            main.iter_mut()
                .chain(contrast)
                .try_for_each(|term| settle_term(term, table))?;
        }
    }
    for term in plan
        .stages
        .iter_mut()
        .flat_map(|decision| decision.propensity.iter_mut().flatten())
    {
        settle_term(term, table)?;
    }
    let mut spellings = BTreeMap::new();
    for (name, _) in mentions(plan) {
        *name = canonical_name(name).into_owned();
        if let Some(id) = table.find(name)? {
            name.clone_from(spellings.entry(id).or_insert_with(|| name.clone()));
        }
    }
    // These may name an outcome and not a column, so they call for none to be read.
    for name in plan.logistic.iter_mut().chain(&mut plan.linear) {
        *name = canonical_name(name.trim().trim_start_matches(['-', '−'])).into_owned();
        if let Some(spelling) = table.find(name)?.and_then(|id| spellings.get(&id)) {
            name.clone_from(spelling);
        }
    }
    Ok(())
}

/// Reads text such as `a:b` or `log(x)` as one name, if a column has it.
fn settle_term(term: &mut Term, table: &Table) -> Result<(), Error> {
    if let Some(id) = table
        .find(&term.to_string())?
        .filter(|_| term.columns().count() > 1)
    {
        *term = Term::column(table.column_name(id));
    }
    for variable in term.0.iter_mut().flatten() {
        let text = variable.to_string();
        let name = &variable.column;
        let is_formula = name.is_empty()
            || name.contains(['+', '^'])
            || name.ends_with(')') && !name.contains(" (");
        match (table.find(&text)?, variable.function) {
            (Some(id), Some(_)) => *variable = Variable::plain(table.column_name(id)),
            (None, _) if is_formula && table.find(name)?.is_none() => {
                let most = pwl_fqi::limits::SPLINE_DF.end();
                return Err(Error::invalid(
                    table.name(),
                    format_args!(
                        "there is no column {}. A term may be a column, `log(x)`, `sqrt(x)` or `ns(x,3)` with 1 to {most} degrees of freedom, or join those with `:` or `*`. Put commas between terms, and anything else in a column of its own",
                        Quoted(&text)
                    ),
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Spells the values that conditions test in columns of `numbers` as those numbers are spelt.
pub(super) fn settle_values(plan: &mut Plan, numbers: &[String]) {
    let decisions = plan.stages.iter_mut();
    let tests = decisions
        .flat_map(|decision| tests_of(&mut decision.when, &mut decision.open))
        .chain(plan.death.iter_mut().map(|death| &mut death.when))
        .filter(|test| numbers.contains(&test.column));
    for value in tests.flat_map(|test| &mut test.values) {
        if let Ok(number) = value.parse::<f64>() {
            *value = (number + 0.0).to_string();
        }
    }
}

pub(super) fn into_column(values: Values) -> Column {
    match values {
        Values::Numbers(numbers) => numbers.into(),
        Values::Labels(labels) => Labels::new(labels.names, labels.codes)
            .in_order(labels.declared)
            .into(),
    }
}
