//! SAS data files (`.sas7bdat`) and transport files (`.xpt`). Neither holds value labels.

pub(super) mod data;
pub(super) mod transport;

use super::records::{Holds, START_OF_1960};
use crate::table::time::SECONDS_IN_A_DAY;

const DATETIMES: &str = "DATETIME DATEAMPM DTDATE MDYAMPM";
const DATES: &str = "DATE JULIAN MONYY WEEKDATE WEEKDATX WORDDATE WORDDATX YYMON";
/// A letter for the separator may follow these, as in `DDMMYYP`.
const SEPARATED_DATES: &str = "DDMMYY MMDDYY MMYY YYMM YYMMDD YYQ YYQR";
const TIMES: &str = "HHMM HOUR MMSS TIME TIMEAMPM TOD";

/// What a numeric variable holds, by the name of its format. Only SAS's own formats tell a time. A
/// user's may start in the same way, as `TIMEPT` does, and then labels plain numbers.
fn holds(format: &str) -> Holds {
    let name = format
        .trim()
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let name = name.to_ascii_uppercase();
    let is = |name: &str, names: &str| names.split(' ').any(|known| known == name);
    let unseparated = name.strip_suffix(['B', 'C', 'D', 'N', 'P', 'S']);
    let is_separated_date = [Some(name.as_str()), unseparated]
        .into_iter()
        .flatten()
        .any(|name| is(name, SEPARATED_DATES));
    let iso = name
        .split_once("8601")
        .filter(|(start, _)| is(start, "B E IS"));
    let iso = iso.map_or("", |(_, rest)| rest);
    let times = |seconds_per_tick| Holds::Times {
        origin: START_OF_1960,
        seconds_per_tick,
    };
    // The formats of national languages are too many to list, and all start with NL.
    if is(&name, DATETIMES) || is(iso, "DT DZ DN DX") || name.starts_with("NLDATM") {
        times(1.0)
    } else if is(&name, DATES) || is_separated_date || iso == "DA" || name.starts_with("NLDATE") {
        times(SECONDS_IN_A_DAY)
    } else if is(&name, TIMES) || is(iso, "TM TZ LZ") || name.starts_with("NLTIM") {
        Holds::Seconds
    } else {
        Holds::Numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_formats_of_sas_itself_tell_a_time() {
        for own in [
            "TIMEPT", "TIMEPT3.", "DATEGRP", "HOURS", "TODAYF", "YYQUAL", "BEST12.",
        ] {
            assert!(matches!(holds(own), Holds::Numbers), "{own}");
        }
        for date in [
            "DATE9.",
            "yymmdd10",
            "YYMMDDN8.",
            "DDMMYYP",
            "E8601DA",
            "DATETIME20.",
        ] {
            assert!(matches!(holds(date), Holds::Times { .. }), "{date}");
        }
        assert!(matches!(holds("TIME8.2"), Holds::Seconds));
    }
}
