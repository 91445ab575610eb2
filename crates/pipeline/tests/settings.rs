//! Recipes as text.

use facedata::Kind;
use pipeline::{Recipe, SETTINGS};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(8), ..Default::default() })]

    #[test]
    fn a_recipe_survives_being_written_and_read(picks in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index)>(), 0..12)) {
        let values: Vec<&str> = "ahf weighted left svm ica1 mpca-lda direct cos 7 0.25 12.5% energy:0.9 infomax unit linear \
            false true eyes axis 40x50 native 3:4 histeq lbp gabor nearest -2 nan"
            .split_whitespace()
            .collect();
        let mut recipe = Recipe::default_for(Kind::Photographs);
        for (setting, value) in picks {
            _ = setting.get(&SETTINGS).set(&mut recipe, value.get::<&str>(&values));
        }
        prop_assert_eq!(Recipe::from_settings(&recipe.settings(), Kind::Photographs).unwrap().settings(), recipe.settings());
    }
}
