//! Dates, times and durations.

use std::fmt::{self, Display};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

pub(super) const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// A time in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Time {
    /// Since the start of 1970. One with no time zone is taken to be in UTC.
    Instant(f64),
    Duration(f64),
}

impl Time {
    /// A date or a timestamp with its year first, or a duration as pandas and Python write it:
    /// `2 days 04:00:00`. A date with its year last is not read, since its day could be its month.
    pub fn parse(text: &str) -> Option<Self> {
        let instant = parse_instant(text).map(Self::Instant);
        instant.or_else(|| parse_duration(text).map(Self::Duration))
    }

    /// Hours and minutes, and perhaps seconds: `36:00` or `4:30:15`.
    pub fn parse_clock(text: &str) -> Option<Self> {
        clock_seconds(text).map(Self::Duration)
    }

    pub fn seconds(self) -> f64 {
        let (Self::Instant(seconds) | Self::Duration(seconds)) = self;
        seconds
    }
}

/// The same time gives the same number, whatever the size of its ticks.
pub(super) fn seconds(ticks: i64, ticks_per_second: i64) -> f64 {
    let (whole, rest) = (
        ticks.div_euclid(ticks_per_second),
        ticks.rem_euclid(ticks_per_second),
    );
    whole as f64 + rest as f64 / ticks_per_second as f64
}

fn parse_instant(text: &str) -> Option<f64> {
    if !matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-' | b'/', ..]) {
        return None;
    }
    let text = text.trim_end_matches(" UTC").replace('/', "-");
    let (date, rest) = NaiveDate::parse_and_remainder(&text, "%Y-%m-%d").ok()?;
    let time = match rest.strip_prefix([' ', 'T']) {
        None if rest.is_empty() => NaiveTime::MIN,
        None => return None,
        Some(clock) => {
            let mut formats = ["%H:%M:%S%.f", "%H:%M"].into_iter();
            let (time, zone) =
                formats.find_map(|format| NaiveTime::parse_and_remainder(clock, format).ok())?;
            if !zone.is_empty() {
                let zoned = format!("{date} {time}{zone}");
                let zoned = DateTime::parse_from_str(&zoned, "%Y-%m-%d %H:%M:%S%.f %#z").ok()?;
                return Some(since_1970(zoned.naive_utc()));
            }
            time
        }
    };
    Some(since_1970(date.and_time(time)))
}

fn since_1970(utc: NaiveDateTime) -> f64 {
    seconds(utc.and_utc().timestamp_micros(), 1_000_000)
}

fn parse_duration(text: &str) -> Option<f64> {
    let (days, rest) = text.split_once(" day")?;
    let clock = clock_seconds(rest.trim_start_matches(['s', ',', ' ', '+']))?;
    Some(f64::from(days.parse::<i32>().ok()?) * SECONDS_IN_A_DAY + clock)
}

fn clock_seconds(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "0"));
    let [hours, minutes] = [hours, minutes].map(|part| part.parse::<u32>().ok().map(f64::from));
    let seconds = seconds.parse().ok();
    let below_60 = |part: Option<f64>| part.filter(|part| (0.0..60.0).contains(part));
    Some(3600.0 * hours? + 60.0 * below_60(minutes)? + below_60(seconds)?)
}

impl Display for Time {
    /// A date as ISO 8601 has it, and a duration as its number of days.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Duration(seconds) => write!(f, "{}", seconds / SECONDS_IN_A_DAY),
            Self::Instant(seconds) => {
                match DateTime::from_timestamp_micros((seconds * 1e6).round() as i64) {
                    Some(at) if at.time() == NaiveTime::MIN => write!(f, "{}", at.date_naive()),
                    Some(at) => write!(f, "{}", at.naive_utc()),
                    None => write!(f, "{seconds}"),
                }
            }
        }
    }
}
