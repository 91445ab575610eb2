//! Which recipes share a decomposition, a fitted method, or codes.

use std::cmp::Reverse;

use indexmap::IndexMap;
use pipeline::stages::{Codes, FittedMethod};
use pipeline::{Metric, Recipe, Settings};

/// Recipes that start from one decomposition.
pub(super) struct Family {
    /// Any one of them.
    pub example: Recipe,
    /// For each distinct method, the places of the recipes that differ only in their metric.
    pub methods: Vec<Vec<usize>>,
}

pub(super) fn families(recipes: &[Recipe]) -> Vec<Family> {
    let mut places: IndexMap<_, IndexMap<Settings, Vec<usize>>> = IndexMap::new();
    for (place, recipe) in recipes.iter().enumerate() {
        let method = Recipe {
            metric: Metric::L2,
            name: None,
            ..*recipe
        };
        let by_method = places.entry(recipe.decomposition_key()).or_default();
        by_method.entry(method.settings()).or_default().push(place);
    }
    let family = |by_method: IndexMap<Settings, Vec<usize>>| Family {
        example: recipes[by_method[0][0]],
        methods: by_method.into_values().collect(),
    };
    places.into_values().map(family).collect()
}

/// A method that has been fitted for some recipes.
pub(super) struct SharedMethod<'a> {
    /// Their places.
    pub recipes: &'a [usize],
    pub fitted: FittedMethod,
    pub directions: Vec<Vec<f64>>,
    pub explained: Vec<f32>,
    /// How many values of its encoding's codes are its own, if not all.
    pub code_length: Option<usize>,
}

/// The codes of the first of some methods. Those of the others, such as PCA with fewer
/// components, are the start of them.
pub(super) struct Encoding<'a> {
    /// The place of their family.
    pub family: usize,
    pub methods: Vec<SharedMethod<'a>>,
    pub codes: Codes,
}

impl<'a> Encoding<'a> {
    /// As few encodings as serve all the `methods` of one family. They have no codes yet.
    pub(super) fn for_methods(family: usize, mut methods: Vec<SharedMethod<'a>>) -> Vec<Self> {
        methods.sort_by_key(|method| Reverse(method.fitted.dims));
        let mut encodings: Vec<Self> = Vec::new();
        'methods: for mut method in methods {
            for encoding in &mut encodings {
                method.code_length = method.fitted.start_of(encoding.longest());
                if method.code_length.is_some() {
                    encoding.methods.push(method);
                    continue 'methods;
                }
            }
            encodings.push(Self {
                family,
                methods: vec![method],
                codes: Codes::default(),
            });
        }
        encodings
    }

    pub(super) fn longest(&self) -> &FittedMethod {
        &self.methods[0].fitted
    }
}
