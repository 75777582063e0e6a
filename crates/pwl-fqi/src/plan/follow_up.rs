//! Time to an event, and the rewards that it defines.

/// Each patient's follow-up: for how long they were seen, and how that ended.
///
/// It defines rewards that are paid once: [`TIME_FREE`](Self::TIME_FREE),
/// [`EVENT_FREE`](Self::EVENT_FREE), and one for each of `events`.
#[derive(Debug, Clone, PartialEq)]
pub struct FollowUp {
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
    /// The time to the first event or to the horizon. Its mean is the restricted mean time.
    pub const TIME_FREE: &str = "time_free";
    /// 1 for a patient with no event by the horizon, and otherwise 0.
    pub const EVENT_FREE: &str = "event_free";

    /// The names of the rewards that it defines.
    pub fn rewards(&self) -> impl Iterator<Item = &str> {
        let events = self.events.iter().map(|event| event.name.as_str());
        [Self::TIME_FREE, Self::EVENT_FREE]
            .into_iter()
            .chain(events)
    }
}
