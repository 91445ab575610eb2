//! The parts that samples play in a protocol.

use std::fmt;

/// A sample's part in the data's own protocol. It prints as a list writes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Probes are matched against it.
    Gallery,
    /// It is recognised, as one of a named set or else of the only one.
    Probe(Option<String>),
    /// Methods are fitted on it.
    Train,
}

impl Role {
    /// Reads `train`, `gallery`, `probe` or `probe:NAME` in any letter case. `training` and `test` will do too.
    pub fn parse(text: &str) -> Option<Self> {
        match text.to_lowercase().as_str() {
            "train" | "training" => Some(Self::Train),
            "gallery" => Some(Self::Gallery),
            "probe" | "test" => Some(Self::Probe(None)),
            other => other
                .strip_prefix("probe:")
                .filter(|set| !set.is_empty())
                .map(Self::probe_of),
        }
    }

    /// A probe of the set with that name.
    pub fn probe_of(set: &str) -> Self {
        Self::Probe(Some(set.into()))
    }

    /// Whether it is a probe of any set.
    pub fn is_probe(&self) -> bool {
        matches!(self, Self::Probe(_))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gallery => formatter.write_str("gallery"),
            Self::Probe(None) => formatter.write_str("probe"),
            Self::Probe(Some(set)) => write!(formatter, "probe:{set}"),
            Self::Train => formatter.write_str("train"),
        }
    }
}
