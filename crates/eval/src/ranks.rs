//! Where the right answer stands in a probe's list of matches.

/// The place of the first right answer, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranks {
    /// Among gallery images.
    pub by_image: usize,
    /// Among people, each at the distance of their nearest image.
    pub by_person: usize,
}

/// One probe against the gallery.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    /// The index and distance of the nearest gallery image, unless there is none.
    pub nearest: Option<(usize, f32)>,
    /// Nothing if the probe's person is not in the gallery.
    pub ranks: Option<Ranks>,
}

/// Ranks one probe after another against a gallery.
#[derive(Clone, Debug)]
pub struct Ranker {
    /// The distinct people, in ascending order.
    people: Vec<usize>,
    /// Each gallery image's place in `people`.
    places: Vec<usize>,
    /// Each person's least distance, and the first image at it.
    nearest: Vec<(f32, usize)>,
}

impl Ranker {
    /// A ranker for a gallery whose images show these people.
    pub fn new(gallery: &[usize]) -> Self {
        let mut people = gallery.to_vec();
        people.sort_unstable();
        people.dedup();
        let places = gallery
            .iter()
            .map(|person| people.partition_point(|other| other < person));
        Self {
            places: places.collect(),
            nearest: vec![(f32::INFINITY, usize::MAX); people.len()],
            people,
        }
    }

    /// Ranks a probe of `person`, given its distance to each gallery image. An image whose
    /// distance is missing, infinite or NaN counts as absent.
    pub fn rank(&mut self, distances: &[f32], person: usize) -> Ranked {
        self.nearest.fill((f32::INFINITY, usize::MAX));
        for (image, (&distance, &place)) in distances.iter().zip(&self.places).enumerate() {
            if distance < self.nearest[place].0 {
                self.nearest[place] = (distance, image);
            }
        }
        let present = |found: &(f32, usize)| found.1 != usize::MAX;
        let first = self
            .nearest
            .iter()
            .copied()
            .reduce(|a, b| if b < a { b } else { a })
            .filter(present);
        let own = self
            .people
            .binary_search(&person)
            .ok()
            .map(|place| self.nearest[place])
            .filter(present);
        let ranks = own.map(|own| {
            let (earlier, later) =
                distances[..distances.len().min(self.places.len())].split_at(own.1);
            let ahead = earlier
                .iter()
                .filter(|&&distance| distance <= own.0)
                .count()
                + later.iter().filter(|&&distance| distance < own.0).count();
            Ranks {
                by_image: 1 + ahead,
                by_person: 1 + self.nearest.iter().filter(|&&other| other < own).count(),
            }
        });
        Ranked {
            nearest: first.map(|(distance, image)| (image, distance)),
            ranks,
        }
    }

    /// Each gallery person, with their least distance to the probe that was ranked last.
    pub fn by_person(&self) -> impl Iterator<Item = (usize, f32)> + '_ {
        self.people
            .iter()
            .zip(&self.nearest)
            .map(|(&person, &(distance, _))| (person, distance))
    }
}

/// The cumulative match characteristic: entry k - 1 is the share of `ranks` that are at most k.
pub fn cmc(ranks: impl IntoIterator<Item = usize>, length: usize) -> Vec<f64> {
    let (mut counts, mut total) = (vec![0usize; length], 0usize);
    for rank in ranks {
        total += 1;
        if let Some(count) = counts.get_mut(rank.saturating_sub(1)) {
            *count += 1;
        }
    }
    let mut reached = 0;
    let share = |count: usize| {
        reached += count;
        reached as f64 / total.max(1) as f64
    };
    counts.into_iter().map(share).collect()
}
