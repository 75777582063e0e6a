//! Time to an event, and the rewards that it defines.

/// Each patient's follow-up for one kind of event: for how long they were seen, and how that ended.
///
/// It defines rewards that are paid once: [`time_free`](Self::time_free),
/// [`event_free`](Self::event_free), and one for each of `events`.
#[derive(Debug, Clone, PartialEq)]
pub struct FollowUp {
    /// What tells its rewards from those of a plan's other times to an event.
    pub name: Option<String>,
    /// The column with the time from the first decision to the first event, or to censoring.
    pub time: String,
    /// The column that says which it was.
    pub status: String,
    /// The statuses that mean censoring. Any other is an event.
    pub censored: Vec<String>,
    /// The horizon, in the units of `time`.
    pub until: f64,
    /// Kinds of event that are rewards of their own.
    pub events: Vec<Event>,
}

/// A competing event. Its reward is 1 if follow-up ended with it by the horizon, and otherwise 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// The reward's name.
    pub name: String,
    /// The statuses that count as this event.
    pub statuses: Vec<String>,
}

impl FollowUp {
    /// The [`time_free`](Self::time_free) of a follow-up with no name.
    pub const TIME_FREE: &str = "time_free";
    /// Its [`event_free`](Self::event_free).
    pub const EVENT_FREE: &str = "event_free";

    /// The two rewards that a follow-up of this name always defines.
    pub fn usual_rewards(name: Option<&str>) -> [String; 2] {
        match name {
            Some(name) => [format!("{name}_time"), format!("{name}_free")],
            None => [Self::TIME_FREE, Self::EVENT_FREE].map(str::to_owned),
        }
    }

    /// The reward that is the time to the first event or to the horizon. Its mean is the restricted
    /// mean time.
    pub fn time_free(&self) -> String {
        let [time_free, _] = Self::usual_rewards(self.name.as_deref());
        time_free
    }

    /// The reward that is 1 for a patient with no event by the horizon, and otherwise 0.
    pub fn event_free(&self) -> String {
        let [_, event_free] = Self::usual_rewards(self.name.as_deref());
        event_free
    }

    /// The names of the rewards that it defines.
    pub fn rewards(&self) -> impl Iterator<Item = String> {
        let events = self.events.iter().map(|event| event.name.clone());
        Self::usual_rewards(self.name.as_deref())
            .into_iter()
            .chain(events)
    }
}
