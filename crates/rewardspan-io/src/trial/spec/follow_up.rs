//! Follow-up, as a spec and the options describe it between them.

use pwl_fqi::{Event, FollowUp};

/// As much of a trial's times to an event as has been given.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FollowUpParts {
    /// The column of the time that has no name.
    pub time: Option<String>,
    /// The column of its status.
    pub status: Option<String>,
    /// Each other time's name, with its two columns.
    pub named: Vec<(String, Vec<String>)>,
    /// The codes of censoring, which all share.
    pub censored: Option<Vec<String>>,
    /// The horizon, which all share.
    pub until: Option<f64>,
    /// The events of the time that has no name, or of the only one.
    pub events: Vec<Event>,
}

/// Why [`FollowUpParts`] describe no follow-up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Incomplete {
    /// The part of this name is absent.
    Absent(&'static str),
    /// The time of this name has not two columns.
    Columns(String),
    /// There are events, and several times that they could belong to.
    StrayEvents,
}

impl FollowUpParts {
    /// Whether a reward of this name needs no column, once the parts are complete.
    pub(super) fn defines(&self, reward: &str) -> bool {
        let names = self.named.iter().map(|(name, _)| Some(name.as_str()));
        let mut usual = names.chain([None]).flat_map(FollowUp::usual_rewards);
        usual.any(|own| own == reward) || self.events.iter().any(|event| event.name == reward)
    }

    /// Each time to an event, with the one that has no name first. An empty code of censoring stands
    /// for none.
    ///
    /// # Errors
    /// When some parts were given, and they are not enough.
    pub fn complete(self) -> Result<Vec<FollowUp>, Incomplete> {
        if self == Self::default() {
            return Ok(Vec::new());
        }
        let mut times = Vec::new();
        if self.named.is_empty() || self.time.is_some() || self.status.is_some() {
            let time = self.time.ok_or(Incomplete::Absent("time"))?;
            times.push((
                None,
                [time, self.status.ok_or(Incomplete::Absent("status"))?],
            ));
        } else if self.named.len() > 1 && !self.events.is_empty() {
            return Err(Incomplete::StrayEvents);
        }
        for (name, columns) in self.named {
            match columns.try_into() {
                Ok(columns) => times.push((Some(name), columns)),
                Err(_) => return Err(Incomplete::Columns(name)),
            }
        }
        let mut censored = self.censored.ok_or(Incomplete::Absent("censored"))?;
        censored.retain(|code| !code.is_empty());
        let (until, mut events) = (self.until.ok_or(Incomplete::Absent("until"))?, self.events);
        let follow_up = |(name, [time, status]): (_, [String; 2])| FollowUp {
            name,
            time,
            status,
            censored: censored.clone(),
            until,
            events: std::mem::take(&mut events),
        };
        Ok(times.into_iter().map(follow_up).collect())
    }
}
