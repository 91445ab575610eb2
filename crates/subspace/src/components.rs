//! How many components the linear methods keep.

use crate::Error;

/// How many principal components to keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Components {
    /// All that the data have.
    All,
    /// Exactly this many; an error if the data have fewer.
    Count(usize),
    /// This share of those that the data have, rounded up.
    Share(f64),
    /// The fewest that hold this share of the energy.
    Energy(f64),
}

impl Components {
    /// The number to keep of components with these `energies`, which are in order of preference.
    pub fn resolve(self, energies: &[f64]) -> Result<usize, Error> {
        let possible = energies.len();
        let asked = match self {
            Self::All => possible,
            Self::Count(count) => count,
            Self::Share(share) => {
                Error::check_share("the share of components", share)?;
                // The margin keeps 0.4 x 15, which rounds to just over 6, at 6.
                ((share * possible as f64 - 1e-9).ceil() as usize).max(1)
            }
            Self::Energy(share) => {
                Error::check_share("the share of energy", share)?;
                let mut missing = share * energies.iter().sum::<f64>();
                let last = energies.iter().position(|energy| {
                    missing -= energy;
                    missing <= 0.0
                });
                last.map_or(possible, |last| last + 1)
            }
        };
        match (1..=possible).contains(&asked) {
            true => Ok(asked),
            false => Err(Error::Components { asked, possible }),
        }
    }
}
