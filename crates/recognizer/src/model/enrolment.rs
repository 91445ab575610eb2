//! Changing a model's gallery. After an error the model is unchanged.

use std::collections::HashMap;

use facedata::{LookAlikes, Name};
use pipeline::stages::Encoder;
use rayon::prelude::*;

use super::roster::{Roster, Template, with_mirrors};
use super::vetting::faces;
use super::{Advice, Model, Probe, Sample};
use crate::Error;

impl Model {
    /// Adds images to the gallery, each under a new or a known name. It refuses an image that is no
    /// face, and a picture that is there under another name, and gives advice on what looks wrong.
    pub fn enroll(&mut self, images: &[(&str, Probe)]) -> Result<Vec<Advice>, Error> {
        self.refuse_classifier("cannot enrol without retraining")?;
        let samples = faces(images)?;
        if samples.is_empty() {
            return Ok(Vec::new());
        }
        let (people, persons) = self.people_with(images.iter().map(|image| image.0))?;
        let codes = self.encode(
            samples
                .iter()
                .map(|sample| sample.prepared.clone())
                .collect(),
            self.recipe.preparation.mirror,
        )?;
        let clouds = self.clouds()?;
        let clarities: Vec<_> = images
            .par_iter()
            .map(|(_, probe)| self.clarity_of(probe))
            .collect();
        let mut added = Vec::new();
        for (((person, (_, probe)), code), clarity) in persons
            .into_iter()
            .zip(images)
            .zip(codes.rows())
            .zip(clarities)
        {
            let share = self.own_share(code, &clouds, false).min(clarity?);
            added.push(Template {
                own_share: share,
                share,
                ..Template::new(person, probe.source.clone(), probe.outline)
            });
        }
        let (added, added_codes) = with_mirrors(added, codes, self.recipe.preparation.mirror);

        let mut codes = self.roster.all_codes();
        codes.append(added_codes);
        let roster = Roster::new(
            &people,
            [&self.roster.templates[..], &added].concat(),
            codes,
            self.recipe.distance(),
        )?;
        let mut new_rows = roster.rows_where(|template| !template.is_mirrored);
        new_rows.retain(|&row| row >= self.roster.templates.len());
        self.refuse_copies(&roster, &new_rows)?;
        let advice = [
            self.matching_names(images)?,
            self.unlike_images(&roster, &new_rows)?,
        ]
        .concat();
        let kept_samples = self
            .samples
            .as_ref()
            .map(|kept| [&kept[..], &samples].concat());
        self.change_to(roster, kept_samples).map(|()| advice)
    }

    /// Removes a person's name and templates. What training learnt from them stays in the projection.
    pub fn remove(&mut self, subject: &str) -> Result<(), Error> {
        let person = self.roster.find(subject)?;
        self.remove_rows(&self.roster.rows_where(|template| template.person == person))
    }

    /// Removes one photograph, and its person if it was their last. `image` is the path that it was
    /// enrolled from or an ending of it, or its number among the photographs of `subject`. It returns
    /// whom the photograph showed.
    pub fn remove_photograph(
        &mut self,
        subject: Option<&str>,
        image: &str,
    ) -> Result<String, Error> {
        let person = subject
            .map(|subject| self.roster.find(subject))
            .transpose()?;
        let ending = format!(
            "/{}",
            image
                .replace('\\', "/")
                .trim_start_matches("./")
                .trim_start_matches('/')
        );
        let is_named = |&(row, number): &(usize, usize)| {
            let template = &self.roster.templates[row];
            let by_number = person.is_some() && image.parse() == Ok(number);
            let by_path = !template.source.is_empty()
                && format!("/{}", template.source.replace('\\', "/")).ends_with(&ending);
            person.is_none_or(|person| person == template.person) && (by_number || by_path)
        };
        let row = match self
            .roster
            .numbered_rows()
            .into_iter()
            .filter(is_named)
            .collect::<Vec<_>>()[..]
        {
            [(row, _)] => row,
            [] => {
                return Err(Error::UnknownPhotograph(format!(
                    "no photograph is called `{image}`"
                )));
            }
            _ => {
                let problem = format!(
                    "several photographs are called `{image}`, so give its person and its number"
                );
                return Err(Error::UnknownPhotograph(problem));
            }
        };
        let shown = self.roster.people[self.roster.templates[row].person].to_string();
        let has_mirror = self
            .roster
            .templates
            .get(row + 1)
            .is_some_and(|next| next.is_mirrored);
        self.remove_rows(&[row, row + usize::from(has_mirror)])
            .map(|()| shown)
    }

    /// Gives a person a name that nobody else has.
    pub fn rename(&mut self, subject: &str, new_name: &str) -> Result<(), Error> {
        let person = self.roster.find(subject)?;
        let name = checked_name(new_name)?;
        let people = &self.roster.people;
        let mut others: LookAlikes = people[..person]
            .iter()
            .chain(&people[person + 1..])
            .collect();
        if let Some(other) = others.add(&name) {
            let problem =
                format!("`{other}` is in the gallery already; pass --merge if they are one person");
            return Err(Error::Subject {
                name: new_name.into(),
                problem,
            });
        }
        self.roster.people[person] = name;
        Ok(())
    }

    /// Gives all photographs of `subject` to `other`, who is the same person under another name.
    pub fn merge(&mut self, subject: &str, other: &str) -> Result<(), Error> {
        self.refuse_classifier("cannot join two people without retraining")?;
        let (from, to) = (self.roster.find(subject)?, self.roster.find(other)?);
        let mut templates = self.roster.templates.clone();
        templates
            .iter_mut()
            .filter(|template| template.person == from)
            .for_each(|template| template.person = to);
        let roster = Roster::new(
            &self.roster.people,
            templates,
            self.roster.all_codes(),
            self.recipe.distance(),
        )?;
        self.change_to(roster, self.samples.clone())
    }

    /// `rows` are ascending.
    fn remove_rows(&mut self, rows: &[usize]) -> Result<(), Error> {
        self.refuse_classifier("cannot remove anything without retraining")?;
        let is_kept = |row: &usize| rows.binary_search(row).is_err();
        let kept: Vec<usize> = (0..self.roster.templates.len()).filter(is_kept).collect();
        let templates = kept
            .iter()
            .map(|&row| self.roster.templates[row].clone())
            .collect();
        let roster = Roster::new(
            &self.roster.people,
            templates,
            self.roster.codes_of(&kept),
            self.recipe.distance(),
        )?;
        let photographs = self.roster.rows_where(|template| !template.is_mirrored);
        let samples = self.samples.as_ref().map(|samples| {
            let kept = samples
                .iter()
                .zip(&photographs)
                .filter(|(_, row)| is_kept(row));
            kept.map(|(sample, _)| sample.clone()).collect()
        });
        if !matches!(self.encoder, Encoder::Kernel(_)) {
            return self.change_to(roster, samples);
        }
        // A kernel's training images go only if the model is fitted again.
        let mut changed = self.clone();
        changed.change_to(roster, samples)?;
        if changed.encoder == self.encoder {
            return Err(Error::HoldsTrainingImages);
        }
        *self = changed;
        Ok(())
    }

    fn change_to(&mut self, roster: Roster, samples: Option<Vec<Sample>>) -> Result<(), Error> {
        let before = (
            std::mem::replace(&mut self.roster, roster),
            std::mem::replace(&mut self.samples, samples),
            self.calibration.clone(),
        );
        let changed = self.recalibrate_enrolled().and_then(|()| self.refit());
        changed.inspect_err(|_| (self.roster, self.samples, self.calibration) = before)
    }

    /// The people with any new ones among `names` added, and each name's place among them.
    fn people_with<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<(Vec<Name>, Vec<usize>), Error> {
        let mut people = self.roster.people.clone();
        let mut exact: HashMap<Name, usize> = people.iter().cloned().zip(0..).collect();
        let mut look_alikes: LookAlikes = people.iter().collect();
        let mut places = Vec::new();
        for text in names {
            if !exact.contains_key(&Name::new(text)) {
                let name = checked_name(text)?;
                if let Some(other) = look_alikes.add(&name) {
                    let problem = format!(
                        "`{other}` differs only in {}; use that name, or a distinct one",
                        LookAlikes::DIFFERENCES
                    );
                    return Err(Error::Subject {
                        name: text.into(),
                        problem,
                    });
                }
                exact.insert(name.clone(), people.len());
                people.push(name);
            }
            places.push(exact[&Name::new(text)]);
        }
        Ok((people, places))
    }
}

fn checked_name(text: &str) -> Result<Name, Error> {
    let name = Name::new(text);
    match name.fault() {
        Some(fault) => Err(Error::Subject {
            name: text.into(),
            problem: format!("the name {fault}"),
        }),
        None => Ok(name),
    }
}
