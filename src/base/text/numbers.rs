//! Formats counts and percentages for people to read.

/// Formats a count with its noun, as in `1 room` or `12,000 rooms`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Formats a count with commas between its thousands.
pub(crate) fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// Formats a percentage to one decimal place. It shows 0% or 100% only if that is exact.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    match format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64) {
        all if all == "100.0%" && part < whole => ">99.9%".to_owned(),
        none if none == "0.0%" && part > 0 => "<0.1%".to_owned(),
        share => share,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_all_or_none_only_if_it_is_so() {
        let shares = [(4000, 4001), (1, 4001), (0, 9), (9, 9), (1, 3)].map(|(part, whole)| percent(part, whole));
        assert_eq!(shares, [">99.9%", "<0.1%", "0.0%", "100.0%", "33.3%"]);
    }

    #[test]
    fn counts_are_grouped() {
        assert_eq!(counted(1_002_003, "room"), "1,002,003 rooms");
    }
}
