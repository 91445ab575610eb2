//! The jackknife against a closed form, and its error rates by simulation.

use eval::{Jackknife, Ranker};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// People with five probes each, of which so many are right. No other is even second.
fn with_correct(counts: &[usize]) -> Jackknife {
    let mut answers = Jackknife::default();
    for (person, &correct) in counts.iter().enumerate() {
        (0..5).for_each(|probe| answers.add(person, if probe < correct { 1 } else { 3 }, 0));
    }
    answers
}

/// Where nobody stands in another's way it is the t-test: SciPy's `ttest_1samp` on the gains.
#[test]
fn without_ties_between_people_it_is_the_paired_t_test() {
    let found = with_correct(&[2, 1, 3, 0, 2, 4, 1, 2])
        .against(&with_correct(&[1; 8]))
        .unwrap();
    let expected = [
        0.08745934260808017,
        -0.033407217077571966,
        0.38340721707757197,
    ];
    for (found, expected) in [found.p, found.interval.low, found.interval.high]
        .into_iter()
        .zip(expected)
    {
        assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
    }
    assert_eq!(
        with_correct(&[2; 5])
            .against(&with_correct(&[2; 5]))
            .unwrap()
            .p,
        1.0
    );
    assert!(
        (with_correct(&[2; 5])
            .against(&with_correct(&[1; 5]))
            .unwrap()
            .p
            - 0.0625)
            .abs()
            < 1e-12
    );
    assert_eq!(with_correct(&[5, 5]).against(&with_correct(&[0, 0])), None);
}

const IMAGES: usize = 12;
const TRAINING: usize = 4;

struct Study {
    answers: Jackknife,
    rate: f64,
}

/// Two equally good recipes, each of which sees 8 of a sample's 16 values, on the same random
/// splits. People differ in how much their images vary.
fn twin_studies(
    people: usize,
    noise: f32,
    repeats: usize,
    random: &mut Xoshiro256PlusPlus,
) -> [Study; 2] {
    let mut normal = || (0..12).map(|_| random.random::<f32>()).sum::<f32>() - 6.0;
    let mut samples: Vec<[f32; 16]> = Vec::new();
    for _ in 0..people {
        let centre: [f32; 16] = std::array::from_fn(|_| normal());
        let spread = noise * (0.35 * normal()).exp();
        samples.extend((0..IMAGES).map(|_| centre.map(|value| value + spread * normal())));
    }
    let mut ranker = Ranker::new(
        &(0..people * TRAINING)
            .map(|at| at / TRAINING)
            .collect::<Vec<_>>(),
    );
    let mut studies = [(); 2].map(|()| Study {
        answers: Jackknife::default(),
        rate: 0.0,
    });
    for _ in 0..repeats {
        samples
            .chunks_mut(IMAGES)
            .for_each(|own| own.shuffle(random));
        let gallery: Vec<_> = samples
            .chunks(IMAGES)
            .flat_map(|own| &own[..TRAINING])
            .collect();
        for (at, probe) in samples
            .iter()
            .enumerate()
            .filter(|(at, _)| at % IMAGES >= TRAINING)
        {
            for (study, seen) in studies.iter_mut().zip([0, 8]) {
                let distance = |other: &&[f32; 16]| {
                    (seen..seen + 8)
                        .map(|k| (probe[k] - other[k]).powi(2))
                        .sum()
                };
                let ranked = ranker.rank(
                    &gallery.iter().map(distance).collect::<Vec<f32>>(),
                    at / IMAGES,
                );
                let rank = ranked.ranks.unwrap().by_person;
                study
                    .answers
                    .add(at / IMAGES, rank, ranked.nearest.unwrap().0 / TRAINING);
                study.rate +=
                    f64::from(rank == 1) / (repeats * people * (IMAGES - TRAINING)) as f64;
            }
        }
    }
    studies
}

#[test]
fn tests_and_intervals_keep_their_levels_with_few_people_and_many() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for people in [5, 10, 40] {
        for (noise, repeats) in [(1.0, 8), (0.5, 8), (0.5, 1)] {
            let all: Vec<_> = (0..400)
                .map(|_| twin_studies(people, noise, repeats, &mut random))
                .collect();
            let truth = all.iter().flatten().map(|study| study.rate).sum::<f64>() / 800.0;
            let probes = people
                * if repeats > 1 {
                    IMAGES
                } else {
                    IMAGES - TRAINING
                };
            let (mut significant, mut covered) = (0, 0);
            for [first, second] in &all {
                significant +=
                    usize::from(first.answers.against(&second.answers).unwrap().p < 0.05);
                let interval = first.answers.interval(probes).unwrap();
                covered += usize::from((interval.low..=interval.high).contains(&truth));
            }
            // 20 of 400 are allowed to err, and chance adds up to 8: two standard deviations.
            assert!(
                significant <= 28 && covered >= 372,
                "{people} {noise} {repeats}: {significant}, {covered}"
            );
        }
    }
}

/// With one score for each person, the jackknife gives Student's interval for their mean.
#[test]
fn an_estimate_of_scores_has_students_interval() {
    let scores = |values: [f64; 5]| eval::Estimate::of_scores(values.into_iter().enumerate());
    let gain = scores([3.0, 5.0, 7.0, 9.0, 11.0])
        .minus(&scores([2.0, 3.0, 4.0, 5.0, 6.0]))
        .effect();
    // The differences 1 to 5 have a variance of 2.5, and t at 4 degrees of freedom is 2.7764.
    let reach = 2.776_445 * (2.5f64 / 5.0).sqrt();
    assert!((gain.interval().unwrap().low - (3.0 - reach)).abs() < 1e-4);
    assert!((gain.p_against(3.0 + reach).unwrap() - 0.05).abs() < 1e-4);
    let both = eval::Effect::mean_of_independent(&[gain, gain]);
    assert!((both.interval().unwrap().high - (3.0 + reach / 2f64.sqrt())).abs() < 1e-4);
}
