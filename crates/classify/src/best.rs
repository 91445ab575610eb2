//! Keeping the nearest few of many distances.

/// A gallery row and its distance from a probe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The row's index.
    pub index: usize,
    /// Its distance.
    pub distance: f32,
}

/// The nearest rows so far, at most one of each group. Rows must be offered in ascending order,
/// or in order of distance within ascending ranges, for ties to go to the earlier.
pub(crate) struct Best<'a> {
    pub found: Vec<Neighbour>,
    pub wanted: usize,
    groups: Option<&'a [usize]>,
    /// The distance that a row must beat.
    pub bar: f32,
}

impl<'a> Best<'a> {
    pub(crate) fn new(wanted: usize, groups: Option<&'a [usize]>) -> Self {
        Self {
            found: Vec::with_capacity(wanted.min(64)),
            wanted,
            groups,
            bar: f32::INFINITY,
        }
    }

    /// As many empty lists of the same kind.
    pub(crate) fn several(&self, count: usize) -> Vec<Self> {
        (0..count)
            .map(|_| Self::new(self.wanted, self.groups))
            .collect()
    }

    #[inline(never)]
    pub(crate) fn offer(&mut self, index: usize, distance: f32) {
        if distance >= self.bar {
            return;
        }
        let rival = |groups: &[usize]| {
            self.found
                .iter()
                .position(|n| groups[n.index] == groups[index])
        };
        match self.groups.and_then(rival) {
            Some(rival) if self.found[rival].distance <= distance => return,
            Some(rival) => drop(self.found.remove(rival)),
            None => self.found.truncate(self.wanted - 1),
        }
        let mut place = self.found.len();
        self.found.push(Neighbour { index, distance });
        while place > 0 && self.found[place - 1].distance > distance {
            self.found[place] = self.found[place - 1];
            place -= 1;
        }
        self.found[place] = Neighbour { index, distance };
        if let Some(last) = self.found.get(self.wanted - 1) {
            self.bar = last.distance;
        }
    }

    /// Offers at most 64 neighbouring rows.
    #[inline(always)]
    pub(crate) fn offer_few(&mut self, first: usize, distances: &[f32]) {
        let bar = self.bar;
        for at in places_of(distances.iter().map(|&distance| distance < bar)) {
            self.offer(first + at, distances[at]);
        }
    }

    /// Offers the first rows. Most of those would beat a bar that starts at infinity, so it starts
    /// lower: the k-th least of the minima of some sets of rows is no less than the k-th least row.
    #[inline(always)]
    pub(crate) fn offer_first(&mut self, first: usize, distances: &[f32]) {
        const SETS: usize = 32;
        if self.groups.is_none() || self.wanted == 1 {
            let mut minima = [f32::INFINITY; SETS];
            for distances in distances.as_chunks::<SETS>().0 {
                for (least, &distance) in minima.iter_mut().zip(distances) {
                    *least = if distance < *least { distance } else { *least };
                }
            }
            let mut reached = [0u32; SETS];
            for other in minima {
                for (reached, &own) in reached.iter_mut().zip(&minima) {
                    *reached += u32::from(other <= own);
                }
            }
            // Distances are not negative, so their bits are in their order.
            let (wanted, mut bar) = (self.wanted.min(SETS + 1) as u32, f32::INFINITY.to_bits());
            for (&reached, least) in reached.iter().zip(&minima) {
                bar = bar.min(if reached >= wanted {
                    least.to_bits()
                } else {
                    u32::MAX
                });
            }
            self.bar = f32::from_bits(bar).next_up();
        }
        let (whole, rest) = distances.as_chunks::<64>();
        for (index, distances) in whole.iter().enumerate() {
            self.offer_few(first + 64 * index, distances);
        }
        self.offer_few(first + 64 * whole.len(), rest);
    }
}

/// The places of those of at most 64 `flags` that are set. The flags are evaluated together, in
/// vectors, and most often none is set.
#[inline(always)]
pub(crate) fn places_of(flags: impl Iterator<Item = bool> + Clone) -> impl Iterator<Item = usize> {
    let (mut bits, mut any) = (0u64, false);
    for flag in flags.clone() {
        any |= flag;
    }
    if any {
        let mut bytes = [0u8; 64];
        for (byte, flag) in bytes.iter_mut().zip(flags) {
            *byte = flag.into();
        }
        // The product gathers the low bit of each of eight bytes in its top byte.
        for (index, eight) in bytes.as_chunks::<8>().0.iter().enumerate() {
            bits |=
                u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * index);
        }
    }
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
