//! Where values lie along an axis, and which are marked.

use std::convert::identity;

use super::Series;

#[derive(Clone)]
pub(crate) struct Axis {
    pub label: String,
    /// The values at its ends.
    ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
    /// Equal steps of this are equally long.
    scale: fn(f64) -> f64,
    /// Whether its ticks are names, and their values only their places.
    pub has_names: bool,
}

impl Axis {
    /// From the first of the `ticks` to the last.
    pub(crate) fn scaled(
        label: &str,
        scale: fn(f64) -> f64,
        ticks: impl IntoIterator<Item = f64>,
    ) -> Self {
        let ticks: Vec<(f64, String)> = ticks.into_iter().map(tick).collect();
        let ends = [ticks.first(), ticks.last()].map(|tick| tick.map_or(0.0, |(value, _)| *value));
        Self {
            label: label.into(),
            ends,
            ticks,
            scale,
            has_names: false,
        }
    }

    /// With at most eight steps of 1, 2 or 5 times a power of ten.
    pub(crate) fn linear(label: &str, least: f64, most: f64) -> Self {
        let shortest = (most - least) / 8.0;
        let power = 10f64.powf(shortest.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|digit| digit * power);
        let step = steps
            .into_iter()
            .find(|&step| step >= shortest)
            .unwrap_or(10.0 * power);
        let first = (least / step - 1e-9).ceil();
        let ticks = (0..=8).map(|count| (first + f64::from(count)) * step);
        Self {
            ends: [least, most],
            ..Self::scaled(
                label,
                identity,
                ticks.filter(|value| *value <= most + 1e-9 * step),
            )
        }
    }

    /// An axis of counts, whose first value always has a tick.
    pub(crate) fn whole(label: &str, least: usize, most: usize) -> Self {
        let mut axis = Self::linear(label, least as f64, most.max(least + 1) as f64);
        axis.ticks
            .retain(|(value, text)| !text.contains('.') && *value > least as f64);
        axis.ticks.insert(0, tick(least as f64));
        axis
    }

    /// The logarithm of a count, from 1 to at least `most`.
    pub(crate) fn logarithmic(label: &str, most: usize) -> Self {
        let mut ticks = Vec::new();
        for count in (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power))) {
            ticks.push(count as f64);
            if count >= most.max(2) {
                break;
            }
        }
        Self::scaled(label, f64::log10, ticks)
    }

    /// To 100, from a round number below the lowest point.
    pub(crate) fn percent(label: &str, series: &[Series]) -> Self {
        let points = series
            .iter()
            .flat_map(|series| &series.points)
            .map(|(_, y)| *y);
        let lows = series
            .iter()
            .flat_map(|series| &series.intervals)
            .flatten()
            .map(|[low, _]| *low);
        let lowest = points.chain(lows).fold(95.0, f64::min);
        let step = if lowest > 80.0 { 5.0 } else { 10.0 };
        Self::linear(label, ((lowest / step).floor() * step).max(0.0), 100.0)
    }

    /// The first name stands at 0, the second at 1, and so on.
    pub(crate) fn of_names(
        label: &str,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let ticks: Vec<(f64, String)> = (0..)
            .map(f64::from)
            .zip(names.into_iter().map(Into::into))
            .collect();
        Self {
            label: label.into(),
            ends: [-0.5, ticks.len() as f64 - 0.5],
            ticks,
            scale: identity,
            has_names: true,
        }
    }

    /// The last value.
    pub(crate) fn end(&self) -> f64 {
        self.ends[1]
    }

    /// Where `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f32 {
        let [first, last] = self.ends.map(self.scale);
        (((self.scale)(value) - first) / (last - first)).clamp(0.0, 1.0) as f32
    }
}

fn tick(value: f64) -> (f64, String) {
    // Steps such as 0.1 add up with noise in their last digits.
    let rounded = value as f32 + 0.0;
    let is_long = rounded != 0.0 && !(1e-4..1e6).contains(&rounded.abs());
    (
        value,
        if is_long {
            format!("{rounded:e}")
        } else {
            rounded.to_string()
        },
    )
}
