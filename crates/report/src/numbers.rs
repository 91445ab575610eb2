//! Numbers as a report writes them.

/// A share as a percentage with one decimal.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

/// A difference of shares in signed percentage points.
pub(crate) fn points(difference: f64) -> String {
    if difference.abs() < 0.0005 {
        "0.0".into()
    } else {
        format!("{:+.1}", 100.0 * difference)
    }
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 {
        "<0.001".into()
    } else {
        format!("{p:.3}")
    }
}
