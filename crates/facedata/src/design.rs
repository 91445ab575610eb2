//! Applying a protocol to a data set.

use std::collections::{BTreeMap, HashMap, HashSet};

use rand::rngs::Xoshiro256PlusPlus;

use crate::error::some_of;
use crate::order::natural_order;
use crate::random::{seeded, shuffled};
use crate::{Dataset, Error, ProbeSet, Protocol, Role, Split, limits, protocol, saved};

/// A protocol with its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    /// The rule.
    pub protocol: Protocol,
    /// How many times a random choice is made.
    pub repeats: usize,
    /// Seeds every random choice.
    pub seed: u64,
    /// How many people each repeat leaves out of training and the gallery, as strangers.
    pub strangers: usize,
    /// Whether each condition's probes are a probe set of their own.
    pub by_condition: bool,
}

impl Design {
    /// The protocol once, with seed 0 and no strangers.
    pub fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            repeats: 1,
            seed: 0,
            strangers: 0,
            by_condition: false,
        }
    }

    /// What results call this design on `dataset`.
    pub fn name(&self, dataset: &Dataset) -> String {
        let name = match &self.protocol {
            Protocol::Roles(None) => dataset.roles_name.into(),
            chosen @ Protocol::Roles(_) => {
                chosen.to_string().replacen("roles", dataset.roles_name, 1)
            }
            Protocol::Saved(_) => "saved".into(),
            protocol => protocol.to_string(),
        };
        if self.strangers > 0 {
            format!("{name} strangers:{}", self.strangers)
        } else {
            name
        }
    }

    /// Whether the seed has any say in the splits.
    pub fn is_random(&self) -> bool {
        matches!(self.protocol, Protocol::Random(_) | Protocol::KFold(_)) || self.strangers > 0
    }

    /// The splits. Given a number for each sample that its copies share, such as its entry of
    /// [`originals`](crate::originals), random, k-fold and leave-one-out splits keep copies on one side.
    pub fn splits(&self, dataset: &Dataset, pictures: Option<&[u64]>) -> Result<Vec<Split>, Error> {
        let count = dataset.samples.len();
        let protocol = self.resolve(dataset)?;
        self.check(dataset, protocol)?;
        let mut first_copies = HashMap::new();
        let originals: Vec<usize> = (0..count)
            .map(|at| {
                pictures
                    .and_then(|all| all.get(at))
                    .map_or(at, |print| *first_copies.entry(print).or_insert(at))
            })
            .collect();

        let mut all = Vec::new();
        for repeat in 1..=self.repeats {
            let mut random = seeded(self.seed, repeat as u64);
            let mut splits = self.divide(dataset, protocol, &originals, &mut random)?;
            let mut known = vec![true; dataset.people().len()];
            let order = shuffled((0..known.len()).collect(), &mut random);
            order
                .iter()
                .take(self.strangers)
                .for_each(|&person| known[person] = false);
            for split in &mut splits {
                split.repeat = split.repeat.max(repeat);
                split.train.retain(|&at| known[dataset.samples[at].person]);
                split
                    .gallery
                    .retain(|&at| known[dataset.samples[at].person]);
                if self.by_condition {
                    split.probes = by_condition(dataset, &split.probes);
                }
                split.probes.retain(|set| !set.samples.is_empty());
                if split.train.is_empty() || split.gallery.is_empty() {
                    return Err(self.error("it leaves no image to train on or to match against"));
                }
            }
            splits.retain(|split| !split.probes.is_empty());
            if splits.is_empty() {
                let distinct = |own: &Vec<usize>| {
                    own.iter()
                        .map(|&at| originals[at])
                        .collect::<HashSet<_>>()
                        .len()
                };
                let most = dataset.by_person().iter().map(distinct).max().unwrap_or(0);
                return Err(self.error(format!(
                    "it leaves no probe; the most images that anyone has is {most}, not counting copies and near copies"
                )));
            }
            all.append(&mut splits);
        }
        Ok(all)
    }

    fn error(&self, problem: impl Into<String>) -> Error {
        Error::Split {
            protocol: self.protocol.to_string(),
            problem: problem.into(),
        }
    }

    fn resolve<'a>(&'a self, dataset: &'a Dataset) -> Result<&'a Protocol, Error> {
        let Protocol::Named(name) = &self.protocol else {
            return Ok(&self.protocol);
        };
        dataset
            .protocols
            .iter()
            .find(|own| own.0 == name)
            .map(|own| &own.1)
            .ok_or_else(|| {
                let own: String = dataset
                    .protocols
                    .iter()
                    .map(|own| format!("{}, ", own.0))
                    .collect();
                self.error(format!(
                    "these data can be split by {own}{}",
                    protocol::FORMS
                ))
            })
    }

    fn check(&self, dataset: &Dataset, protocol: &Protocol) -> Result<(), Error> {
        let (count, people) = (dataset.samples.len(), dataset.people().len());
        let folds = match *protocol {
            Protocol::KFold(folds) => folds,
            Protocol::LeaveOneOut => count,
            _ => 1,
        };
        let problem = if self.repeats == 0 {
            "repeats must be at least 1".into()
        } else if matches!(protocol, Protocol::Saved(_)) && (self.repeats > 1 || self.strangers > 0)
        {
            "saved splits already hold their repeats and strangers".into()
        } else if self.repeats > 1 && !self.is_random() {
            "every repeat would be the same; use random:K or kfold:K".into()
        } else if self.by_condition
            && dataset
                .samples
                .iter()
                .all(|sample| sample.condition.is_none())
        {
            "it is to be scored by condition, but no image has one; give each person a sub-folder for each \
             condition, or the list a condition column".into()
        } else if self.strangers >= people {
            format!(
                "{} strangers leave none of the {people} people in the gallery",
                self.strangers
            )
        } else if folds > count {
            format!("there are only {count} images to deal into folds")
        } else if self.repeats.saturating_mul(folds).saturating_mul(count) > limits::SPLIT_ENTRIES {
            format!(
                "its splits would pass the limit of {} images in all; use fewer repeats or folds",
                limits::SPLIT_ENTRIES
            )
        } else {
            return Ok(());
        };
        Err(self.error(problem))
    }

    fn divide(
        &self,
        dataset: &Dataset,
        protocol: &Protocol,
        originals: &[usize],
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<Vec<Split>, Error> {
        let count = dataset.samples.len();
        let split = |is_training: &dyn Fn(usize) -> bool| {
            let (train, samples): (Vec<_>, _) = (0..count).partition(|&at| is_training(at));
            Split {
                repeat: 1,
                gallery: train.clone(),
                train,
                probes: vec![ProbeSet {
                    name: "all".into(),
                    samples,
                }],
            }
        };
        // Gives each distinct picture a number, from its place among its person's in a random order.
        let mut deal = |number: &mut dyn FnMut(usize) -> usize| {
            let mut dealt = vec![0; count];
            for mut own in dataset.by_person() {
                own.retain(|&at| originals[at] == at);
                shuffled(own, random)
                    .into_iter()
                    .enumerate()
                    .for_each(|(place, at)| dealt[at] = number(place));
            }
            originals
                .iter()
                .map(|&original| dealt[original])
                .collect::<Vec<_>>()
        };
        Ok(match protocol {
            Protocol::First(first) => {
                let mut places = vec![0; count];
                dataset
                    .by_person()
                    .iter()
                    .flat_map(|own| own.iter().enumerate())
                    .for_each(|(place, &at)| places[at] = place);
                vec![split(&|at| places[at] < *first)]
            }
            Protocol::Random(taken) => {
                let places = deal(&mut |place| place);
                vec![split(&|at| places[at] < *taken)]
            }
            Protocol::KFold(folds) => {
                let mut turns = (0..*folds).cycle();
                let dealt = deal(&mut |_| turns.next().unwrap_or(0));
                (0..*folds)
                    .map(|fold| split(&|at| dealt[at] != fold))
                    .collect()
            }
            Protocol::LeaveOneOut => (0..count)
                .filter(|&at| originals[at] == at)
                .map(|out| split(&|at| originals[at] != out))
                .collect(),
            Protocol::Conditions(names) => {
                let known = dataset.conditions();
                if let Some(name) = names
                    .iter()
                    .find(|name| !known.iter().any(|c| c.to_lowercase() == **name))
                {
                    let known = if known.is_empty() {
                        "none".into()
                    } else {
                        some_of(known)
                    };
                    return Err(self.error(format!(
                        "no image has the condition `{name}`; the conditions are {known}"
                    )));
                }
                vec![split(&|at| {
                    dataset.samples[at]
                        .condition
                        .as_ref()
                        .is_some_and(|c| names.contains(&c.to_lowercase()))
                })]
            }
            Protocol::Roles(chosen) => vec![self.by_roles(dataset, chosen.as_ref())?],
            Protocol::Saved(path) => saved::read(path, dataset)?,
            Protocol::Named(name) => return Err(self.error(format!("`{name}` names no protocol"))),
        })
    }

    fn by_roles(
        &self,
        dataset: &Dataset,
        chosen: Option<&(Vec<String>, Vec<String>)>,
    ) -> Result<Split, Error> {
        let mut members: BTreeMap<&Role, Vec<usize>> = BTreeMap::new();
        for (at, sample) in dataset.samples.iter().enumerate() {
            sample
                .roles
                .iter()
                .for_each(|role| members.entry(role).or_default().push(at));
        }
        members.values_mut().for_each(Vec::dedup);
        if !members.keys().any(|role| role.is_probe()) {
            let own: String = dataset
                .protocols
                .iter()
                .map(|own| format!(" or {}", own.0))
                .collect();
            return Err(self.error(format!("no image has the role probe; choose another protocol, such as the option `split` = first:5{own}, or give the option `probe`")));
        }
        let union = |roles: &[String]| {
            if let Some(role) = roles
                .iter()
                .find(|role| !["train", "gallery"].contains(&role.as_str()))
            {
                return Err(self.error(format!(
                    "only train and gallery can be fitted on or matched against, not `{role}`"
                )));
            }
            let mut all: Vec<usize> = roles
                .iter()
                .filter_map(|role| members.get(&Role::parse(role)?))
                .flatten()
                .copied()
                .collect();
            all.sort_unstable();
            all.dedup();
            Ok(all)
        };
        let (train, gallery) = match chosen {
            Some((train, gallery)) => (union(train)?, union(gallery)?),
            None => dataset.train_and_gallery(),
        };
        let mut probes = Vec::new();
        for (role, samples) in members {
            if let Role::Probe(set) = role {
                probes.push(ProbeSet {
                    name: set.as_deref().unwrap_or("all").into(),
                    samples,
                });
            }
        }
        // FERET's sets are always reported as fb, fc, dup1, dup2.
        probes.sort_by_key(|set| set.name.starts_with("dup"));
        Ok(Split {
            repeat: 1,
            train,
            gallery,
            probes,
        })
    }
}

fn by_condition(dataset: &Dataset, sets: &[ProbeSet]) -> Vec<ProbeSet> {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    for &at in sets.iter().flat_map(|set| &set.samples) {
        groups
            .entry(dataset.samples[at].condition.as_deref().unwrap_or("other"))
            .or_default()
            .push(at);
    }
    let set = |(name, mut samples): (&str, Vec<usize>)| {
        samples.sort_unstable();
        samples.dedup();
        ProbeSet {
            name: name.into(),
            samples,
        }
    };
    let mut sets: Vec<ProbeSet> = groups.into_iter().map(set).collect();
    sets.sort_by(|a, b| natural_order(&a.name, &b.name));
    sets
}
