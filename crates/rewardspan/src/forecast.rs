//! An early warning of long work.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use mdp_core::Step;

/// Work is worth a warning if it will take longer than this.
const LONG: Duration = Duration::from_secs(60);

/// A task's pace is measured for this long before it is trusted.
const MEASURED: Duration = Duration::from_secs(4);

/// Threads that share a task report a little out of order. A larger fall means that it began again.
const RESTART: f64 = 0.25;

/// Watches the steps of a computation, and says once if it will take more than a minute.
#[derive(Debug, Default)]
pub struct Forecast(Mutex<Watch>);

#[derive(Debug, Default)]
struct Watch {
    tasks: HashMap<&'static str, Pace>,
    has_warned: bool,
}

#[derive(Debug, Clone, Copy)]
struct Pace {
    since: Instant,
    first: f64,
    latest: f64,
}

impl Forecast {
    /// The warning, if this step is the first to show that its task is a long one.
    pub fn after(&self, step: Step) -> Option<String> {
        let done = step.done?;
        let mut watch = self.0.try_lock().ok()?;
        watch.warning(step.task, done, Instant::now())
    }
}

impl Watch {
    fn warning(&mut self, task: &'static str, done: f64, now: Instant) -> Option<String> {
        let fresh = Pace {
            since: now,
            first: done,
            latest: done,
        };
        let pace = self.tasks.entry(task).or_insert(fresh);
        if done == 0.0 || done < pace.latest - RESTART {
            *pace = fresh;
        }
        pace.latest = done;
        let spent = now - pace.since;
        if self.has_warned || spent < MEASURED || done <= pace.first {
            return None;
        }
        let left = spent.as_secs_f64() * (1.0 - done) / (done - pace.first);
        self.has_warned = left > LONG.as_secs_f64();
        let time = match (left / 60.0).round() {
            ..2.0 => "another minute".to_owned(),
            minutes @ ..120.0 => format!("{minutes} more minutes"),
            minutes => format!("{:.0} more hours", minutes / 60.0),
        };
        (self.has_warned).then(|| format!("At this pace, {task} will take about {time}."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The warnings for a task that reports these shares, one a second.
    fn warnings(shares: impl Iterator<Item = f64>) -> Vec<(u64, String)> {
        let (mut watch, start) = (Watch::default(), Instant::now());
        let report = |(second, done)| {
            let warning = watch.warning("sweeping δ", done, start + Duration::from_secs(second));
            Some((second, warning?))
        };
        (0..).zip(shares).filter_map(report).collect()
    }

    #[test]
    fn five_minutes_of_work_are_foretold_once_after_four_seconds() {
        assert_eq!(
            warnings((0..300).map(|second| f64::from(second) / 300.0)),
            [(
                4,
                "At this pace, sweeping δ will take about 5 more minutes.".into()
            )]
        );
    }

    #[test]
    fn short_tasks_bring_no_warning_however_often_they_repeat() {
        assert_eq!(
            warnings((0..300).map(|second| f64::from(second % 30) / 30.0)),
            []
        );
    }
}
