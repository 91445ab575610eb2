//! Seeded random choices.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

pub(crate) fn seeded(seed: u64, stream: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(xxhash_rust::xxh3::xxh3_64_with_seed(
        &stream.to_le_bytes(),
        seed,
    ))
}

pub(crate) fn shuffled<T>(mut items: Vec<T>, random: &mut Xoshiro256PlusPlus) -> Vec<T> {
    items.shuffle(random);
    items
}
