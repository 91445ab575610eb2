//! One battery of checks over every method, and each method against its definition.

use faer::{Mat, MatRef};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use subspace::{
    Architecture, Centering, Components, Decomposition, Error, GramDecomposition, Ica, IcaSolver,
    KernelLda, KernelPca, Lda, Lpp, Mpca, MpcaLda, Pca, Projection, Rows, TwoDimensionalPca, Wccn,
};

type Transform = Box<dyn Fn(&dyn Rows) -> Result<Mat<f64>, Error> + Send>;
type Fit = Box<dyn Fn(&dyn Rows) -> Result<Transform, Error> + Sync>;

const THREE: Components = Components::Count(3);

fn random(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| random.random_range(0.0..1.0))
}

fn labels(count: usize) -> Vec<usize> {
    (0..count).map(|sample| 10 * (sample % 4)).collect()
}

fn methods() -> Vec<(String, Fit)> {
    fn linear(model: impl Into<Projection>) -> Transform {
        let projection = model.into();
        Box::new(move |rows| projection.transform(rows))
    }
    let mut all: Vec<(String, Fit)> = Vec::new();
    for pca in [
        Pca::new(THREE),
        Pca {
            whiten: true,
            ..Pca::new(THREE)
        },
        Pca {
            centering: Centering::OwnMean,
            ..Pca::new(THREE)
        },
    ] {
        all.push((
            format!("{pca:?}"),
            Box::new(move |rows| pca.fit(rows).map(linear)),
        ));
    }
    let with_labels = |rows: &dyn Rows| labels(rows.count());
    all.push((
        "LDA".into(),
        Box::new(move |rows| Lda::new(THREE).fit(rows, &with_labels(rows)).map(linear)),
    ));
    all.push((
        "WCCN".into(),
        Box::new(move |rows| Wccn::new(THREE).fit(rows, &with_labels(rows)).map(linear)),
    ));
    for architecture in [Architecture::BasisImages, Architecture::Coefficients] {
        for ica in [IcaSolver::FastIca, IcaSolver::InfoMax]
            .map(|solver| Ica::new(THREE, architecture, solver))
        {
            all.push((
                format!("{ica:?}"),
                Box::new(move |rows| ica.fit(rows).map(linear)),
            ));
        }
    }
    let mpca = |rows: &dyn Rows| {
        let model = Mpca {
            components: THREE,
            ..Mpca::new(4)
        }
        .fit(rows)?;
        Ok(Box::new(move |rows: &dyn Rows| model.transform(rows)) as Transform)
    };
    let mpca_lda = move |rows: &dyn Rows| {
        let model = MpcaLda::new(4, THREE).fit(rows, &with_labels(rows))?;
        Ok(Box::new(move |rows: &dyn Rows| model.transform(rows)) as Transform)
    };
    let lpp = move |rows: &dyn Rows| Lpp::new(THREE).fit(rows, &with_labels(rows)).map(linear);
    let two_dimensional = |rows: &dyn Rows| {
        let model = TwoDimensionalPca {
            height: 4,
            columns: 2,
        }
        .fit(rows)?;
        Ok(Box::new(move |rows: &dyn Rows| model.transform(rows)) as Transform)
    };
    let kernel_pca = |rows: &dyn Rows| {
        let model = KernelPca {
            pca: Pca::new(THREE),
            gamma: 0.02,
        }
        .fit(rows)?;
        Ok(Box::new(move |rows: &dyn Rows| model.transform(rows)) as Transform)
    };
    let kernel_lda = move |rows: &dyn Rows| {
        let model = KernelLda {
            lda: Lda::new(THREE),
            gamma: 0.02,
        }
        .fit(rows, &with_labels(rows))?;
        Ok(Box::new(move |rows: &dyn Rows| model.transform(rows)) as Transform)
    };
    all.push(("LPP".into(), Box::new(lpp)));
    all.push(("2DPCA".into(), Box::new(two_dimensional)));
    all.push(("kernel PCA".into(), Box::new(kernel_pca)));
    all.push(("kernel LDA".into(), Box::new(kernel_lda)));
    all.push(("MPCA".into(), Box::new(mpca)));
    all.push(("MPCA-LDA".into(), Box::new(mpca_lda)));
    all
}

#[test]
fn every_method_refuses_what_it_cannot_fit() {
    for (name, fit) in methods() {
        for (count, width) in [(12, 20), (40, 8)] {
            let mut with_nan = random(count, width, 1);
            with_nan[(3, 5)] = f64::NAN;
            let error = |rows: Mat<f64>| fit(&rows).err();
            assert_eq!(
                error(random(0, width, 1)),
                Some(Error::TooFewSamples { found: 0 }),
                "{name}"
            );
            assert_eq!(
                error(random(1, width, 1)),
                Some(Error::TooFewSamples { found: 1 }),
                "{name}"
            );
            assert!(error(random(count, 0, 1)).is_some(), "{name}");
            assert_eq!(error(with_nan.clone()), Some(Error::NotFinite), "{name}");
            for level in [0.0, 0.1, 200.0] {
                assert_eq!(
                    error(Mat::from_fn(count, width, |_, _| level)),
                    Some(Error::NoVariance),
                    "{name} {count} {level}"
                );
            }
            let transform = fit(&random(count, width, 1)).unwrap();
            assert!(
                matches!(
                    transform(&random(2, width + 1, 2)),
                    Err(Error::Shape { .. })
                ),
                "{name}"
            );
            assert_eq!(transform(&with_nan), Err(Error::NotFinite), "{name}");
            assert_eq!(
                transform(&random(0, width, 2)).unwrap().nrows(),
                0,
                "{name}"
            );
        }
    }
}

#[test]
fn every_method_gives_the_same_bits_alone_in_a_batch_and_on_any_threads() {
    for (name, fit) in methods() {
        for (count, width) in [(30, 1200), (420, 440), (700, 24)] {
            let (samples, probes) = (random(count, width, 3), random(21, width, 4));
            let [(transform, batch), (_, other)] = [1, 3].map(|threads| {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap()
                    .install(|| {
                        let transform = fit(&samples).unwrap();
                        let codes = transform(&probes).unwrap();
                        (transform, codes)
                    })
            });
            assert!(batch == other, "{name}");
            assert!((0..21).all(|row| transform(&probes.subrows(row, 1)).unwrap() == batch.subrows(row, 1)), "{name}");
        }
    }
}

#[test]
fn repeated_samples_and_constant_borders_lower_the_rank_and_nothing_else() {
    let distinct = random(6, 20, 5);
    let samples = Mat::from_fn(12, 20, |row, column| {
        if column < 4 {
            255.0
        } else {
            distinct[(row % 6, column)]
        }
    });
    assert_eq!(
        Decomposition::of_samples(&samples, Centering::MeanSample)
            .unwrap()
            .energies()
            .len(),
        5
    );
    assert_eq!(
        Pca::new(Components::Count(6)).fit(&samples),
        Err(Error::Components {
            asked: 6,
            possible: 5
        })
    );
    for (name, fit) in methods() {
        assert!(
            fit(&samples).unwrap()(&samples).unwrap().is_all_finite(),
            "{name}"
        );
    }
}

fn centred(samples: &Mat<f64>, centering: Centering) -> Mat<f64> {
    Mat::from_fn(samples.nrows(), samples.ncols(), |row, column| {
        samples[(row, column)]
            - match centering {
                Centering::MeanSample => samples.col(column).sum() / samples.nrows() as f64,
                Centering::OwnMean => samples.row(row).sum() / samples.ncols() as f64,
            }
    })
}

fn is_identity(matrix: Mat<f64>) -> bool {
    (&matrix - Mat::<f64>::identity(matrix.nrows(), matrix.nrows())).norm_max() < 1e-8
}

/// Inner products between codes, which no rotation or change of sign alters.
fn geometry(codes: MatRef<'_, f64>) -> Mat<f64> {
    codes * codes.transpose()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn pca_equals_the_singular_value_decomposition(count in 6..40usize, width in 5..40usize, seed: u64, own_mean: bool) {
        let centering = if own_mean { Centering::OwnMean } else { Centering::MeanSample };
        let samples = random(count, width, seed);
        let svd = centred(&samples, centering).thin_svd().unwrap();
        let expected = Mat::from_fn(count, 3, |row, column| svd.U()[(row, column)] * svd.S()[column]);
        let pca = Pca { centering, ..Pca::new(THREE) }.fit(&samples).unwrap();
        prop_assert!(is_identity(pca.basis().transpose() * pca.basis()));
        for component in 0..3 {
            let energy = svd.S()[component].powi(2);
            prop_assert!((pca.explained_variance()[component] - energy / (count - 1) as f64).abs() < 1e-9);
            prop_assert!((pca.explained_variance_ratio()[component] - energy / svd.S().column_vector().squared_norm_l2()).abs() < 1e-9);
        }
        prop_assert!((geometry(pca.transform(&samples).unwrap().as_ref()) - geometry(expected.as_ref())).norm_max() < 1e-8);
    }

    #[test]
    fn whitening_gives_unit_covariance_and_fastica_only_rotates(count in 8..40usize, width in 8..40usize, seed: u64) {
        let (samples, probes) = (random(count, width, seed), random(5, width, seed ^ 1));
        let white = Pca { whiten: true, ..Pca::new(THREE) };
        let codes = white.fit(&samples).unwrap().transform(&samples).unwrap();
        prop_assert!(is_identity(codes.transpose() * &codes * faer::Scale(1.0 / count as f64)));
        let own_mean = Pca { centering: Centering::OwnMean, ..Pca::new(THREE) };
        for (pca, architecture) in [(own_mean, Architecture::BasisImages), (white, Architecture::Coefficients)] {
            let ica = Ica::new(THREE, architecture, IcaSolver::FastIca).fit(&samples).unwrap().into();
            let [a, b] = [Projection::from(pca.fit(&samples).unwrap()), ica].map(|fitted| geometry(fitted.transform(&probes).unwrap().as_ref()));
            prop_assert!((&a - b).norm_max() < 1e-7 * a.norm_max());
        }
    }

    #[test]
    fn reconstruction_is_the_truncated_singular_value_decomposition(count in 12..40usize, width in 5..40usize, seed: u64) {
        let samples = random(count, width, seed);
        let deviations = centred(&samples, Centering::MeanSample);
        let svd = deviations.thin_svd().unwrap();
        let axes = svd.V().subcols(0, 3);
        let expected = &samples - &deviations + &deviations * axes * axes.transpose();
        // All four span the first three principal components.
        let models: [&subspace::Subspace; 4] = [
            &Pca::new(THREE).fit(&samples).unwrap(),
            &Pca { whiten: true, ..Pca::new(THREE) }.fit(&samples).unwrap(),
            &Ica::new(THREE, Architecture::Coefficients, IcaSolver::InfoMax).fit(&samples).unwrap(),
            &Wccn::new(THREE).fit(&samples, &labels(count)).unwrap(),
        ];
        for model in models {
            let found = model.inverse_transform(&model.transform(&samples).unwrap()).unwrap();
            prop_assert!((found - &expected).norm_max() < 1e-7);
        }
    }

    #[test]
    fn inner_products_give_the_codes_that_samples_give(side in 8..20usize, seed: u64) {
        let (samples, probes) = (random(side, side, seed), random(5, side, seed ^ 1));
        let gram = GramDecomposition::of_products(&(&samples * samples.transpose())).unwrap();
        let by_products = Lda::new(THREE).fit_gram(&gram, &labels(side)).unwrap();
        let found = geometry(by_products.transform_products(&(&probes * samples.transpose())).unwrap().as_ref());
        let expected = geometry(Lda::new(THREE).fit(&samples, &labels(side)).unwrap().transform(&probes).unwrap().as_ref());
        prop_assert!((found - &expected).norm_max() < 1e-6 * expected.norm_max());
    }

    /// The directions solve B w = λ W w, with the largest λ, and have unit variance within a class.
    #[test]
    fn lda_solves_the_generalised_eigenproblem(count in 24..60usize, seed: u64) {
        use faer::linalg::solvers::Solve;
        let (samples, labels) = (random(count, 6, seed), labels(count));
        let class_means = Mat::from_fn(count, 6, |row, column| {
            let members = (0..count).filter(|&other| labels[other] == labels[row]);
            members.clone().map(|other| samples[(other, column)]).sum::<f64>() / members.count() as f64
        });
        let scatter = |rows: Mat<f64>| rows.transpose() * &rows * faer::Scale(1.0 / (count - 4) as f64);
        let (within, between) = (scatter(&samples - &class_means), scatter(centred(&class_means, Centering::MeanSample)));
        let lda = Lda::new(Components::All).fit(&samples, &labels).unwrap();
        prop_assert!(is_identity(lda.components() * &within * lda.basis()));
        // The three non-zero λ sum to the trace of W⁻¹ B.
        let trace = within.partial_piv_lu().solve(&between).diagonal().column_vector().sum();
        let ratios = lda.explained_variance_ratio();
        prop_assert!(ratios.len() == 3 && ratios.is_sorted_by(|a, b| a >= b));
        for (direction, ratio) in lda.basis().col_iter().zip(ratios) {
            prop_assert!((&between * direction - &within * direction * faer::Scale(ratio * trace)).norm_max() < 1e-8);
        }
    }

    /// Lu's algorithm with one pass, written out with singular value decompositions.
    #[test]
    fn mpca_equals_its_definition(count in 6..20usize, height in 3..8usize, width in 3..8usize, seed: u64) {
        let samples = random(count, height * width, seed);
        let deviations = centred(&samples, Centering::MeanSample);
        let image = |sample: usize| Mat::from_fn(height, width, |y, x| deviations[(sample, y * width + x)]);
        let leading = |term: &dyn Fn(usize) -> Mat<f64>, kept: Option<usize>| {
            let scatter = (0..count).map(|sample| term(sample) * term(sample).transpose()).reduce(|a, b| a + b).unwrap();
            let svd = scatter.thin_svd().unwrap();
            let energies: Vec<f64> = svd.S().column_vector().iter().copied().collect();
            let enough = |&kept: &usize| energies[..kept].iter().sum::<f64>() >= 0.7 * energies.iter().sum::<f64>();
            svd.U().subcols(0, kept.unwrap_or_else(|| (1..).find(enough).unwrap())).to_owned()
        };
        let rows = leading(&image, None).ncols();
        let start = leading(&|sample| image(sample).transpose().to_owned(), None);
        let vertical = leading(&|sample| image(sample) * &start, Some(rows));
        let horizontal = leading(&|sample| image(sample).transpose() * &vertical, Some(start.ncols()));

        let mpca = Mpca { energy: 0.7, ..Mpca::new(height) }.fit(&samples).unwrap();
        let features = mpca.transform(&samples).unwrap();
        let reconstructed = mpca.inverse_transform(&features).unwrap();
        for sample in 0..count {
            let core = vertical.transpose() * image(sample) * &horizontal;
            let sizes = |values: Vec<f64>| {
                let mut sizes: Vec<f64> = values.into_iter().map(f64::abs).collect();
                sizes.sort_by(f64::total_cmp);
                faer::Col::from_iter(sizes)
            };
            let expected = sizes(core.col_iter().flat_map(|column| column.iter().copied()).collect());
            prop_assert!((sizes(features.row(sample).iter().copied().collect()) - expected).norm_max() < 1e-7);
            let expected = &vertical * core * horizontal.transpose();
            let found = Mat::from_fn(height, width, |y, x| reconstructed[(sample, y * width + x)] - mpca.mean()[y * width + x]);
            prop_assert!((found - expected).norm_max() < 1e-7);
        }
    }

    #[test]
    fn two_class_lda_is_fishers_closed_form(count in 16..60usize, seed: u64) {
        use faer::linalg::solvers::Solve;
        let (samples, labels) = (random(count, 5, seed), (0..count).map(|sample| usize::from(sample % 3 == 0)).collect::<Vec<_>>());
        let mean = |class, column| {
            let own = (0..count).filter(|&row| labels[row] == class);
            own.clone().map(|row| samples[(row, column)]).sum::<f64>() / own.count() as f64
        };
        let deviations = Mat::from_fn(count, 5, |row, column| samples[(row, column)] - mean(labels[row], column));
        let within = deviations.transpose() * &deviations * faer::Scale(1.0 / (count - 2) as f64);
        let fisher = within.partial_piv_lu().solve(Mat::from_fn(5, 1, |column, _| mean(0, column) - mean(1, column)));
        let lda = Lda::new(Components::All).fit(&samples, &labels).unwrap();
        let cosine = (lda.basis().transpose() * &fisher)[(0, 0)] / lda.basis().norm_l2() / fisher.norm_l2();
        prop_assert!((cosine.abs() - 1.0).abs() < 1e-9);
        prop_assert!(is_identity(lda.basis().transpose() * within * lda.basis()));
    }
}

/// Each column of `expected` is, up to scale, one of `found`.
fn assert_recovered(found: &Mat<f64>, expected: &Mat<f64>) {
    let (found, expected) = (
        centred(found, Centering::MeanSample),
        centred(expected, Centering::MeanSample),
    );
    for source in expected.col_iter() {
        let correlation = |column: faer::ColRef<'_, f64>| {
            (column.transpose() * source).abs() / column.norm_l2() / source.norm_l2()
        };
        assert!(found.col_iter().map(correlation).fold(0.0, f64::max) > 0.99);
    }
}

#[test]
fn ica_recovers_known_sources() {
    // Laplace sources, by inverting their distribution function.
    let uniform = random(4000, 5, 6);
    let sources = Mat::from_fn(4000, 5, |row, column| {
        let u = 2.0 * uniform[(row, column)] - 1.0;
        (1.0 - u.abs()).ln().copysign(u)
    });
    let mixed = &sources * random(5, 9, 7);
    for solver in [IcaSolver::FastIca, IcaSolver::InfoMax] {
        let second = Ica::new(Components::Count(5), Architecture::Coefficients, solver)
            .fit(&mixed)
            .unwrap();
        assert!(second.convergence.converged);
        assert_recovered(&second.transform(&mixed).unwrap(), &sources);

        // As images, the mixtures' codes are the mixing weights.
        let first = Ica::new(Components::Count(5), Architecture::BasisImages, solver)
            .fit(&mixed.transpose())
            .unwrap();
        assert!(first.convergence.converged);
        assert_recovered(
            &first.transform(&mixed.transpose()).unwrap(),
            &random(5, 9, 7).transpose().to_owned(),
        );
    }
}

#[test]
fn ica_stops_at_its_limit_and_says_so() {
    for solver in [IcaSolver::FastIca, IcaSolver::InfoMax] {
        let ica = Ica {
            max_iterations: 3,
            ..Ica::new(Components::Count(20), Architecture::Coefficients, solver)
        };
        let fit = ica.fit(&random(100, 30, 8)).unwrap();
        assert_eq!(
            (fit.convergence.converged, fit.convergence.iterations),
            (false, 3)
        );
    }
}

#[test]
fn components_are_sized_by_count_share_or_energy() {
    let energies = [5.0, 3.0, 1.0, 0.5, 0.5];
    let sizes = [
        Components::All,
        Components::Share(0.4),
        Components::Share(0.41),
        Components::Energy(0.8),
        Components::Energy(0.81),
    ];
    assert_eq!(
        sizes.map(|size| size.resolve(&energies).unwrap()),
        [5, 2, 3, 2, 3]
    );
    assert!(Components::Energy(1.5).resolve(&energies).is_err());
}
