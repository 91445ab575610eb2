//! Changing a model's gallery without retraining.

use classify::Gallery;
use facedata::Name;

use super::{Model, Person, Probe};
use crate::Error;
use crate::stages::Codes;

impl Model {
    /// Adds images to the gallery without retraining, each under a new or a known name. After an
    /// error the model is unchanged.
    pub fn enroll(&mut self, images: &[(&str, Probe)]) -> Result<(), Error> {
        self.refuse_svm("cannot enrol without retraining")?;
        if let Some(index) = images.iter().position(|(_, probe)| probe.is_blank) {
            return Err(Error::Blank { index });
        }
        let mut people = self.people.clone();
        let mut known: std::collections::HashMap<String, usize> =
            people.iter().map(|p| p.name.look_alike_key()).zip(0..).collect();
        let mut labels = Vec::new();
        for &(name, _) in images {
            let refuse = |problem: String| Err(Error::Subject { name: name.into(), problem });
            let name = Name::new(name);
            if let Some(fault) = name.fault() {
                return refuse(format!("the name {fault}"));
            }
            let person = *known.entry(name.look_alike_key()).or_insert(people.len());
            match people.get(person) {
                None => people.push(Person { name, trained: false }),
                Some(other) if other.name == name => {}
                Some(other) => {
                    return refuse(format!(
                        "`{}` differs only in letter case, leading zeros or a final dot; use that name, or a distinct one",
                        other.name
                    ));
                }
            }
            labels.push(person);
        }
        let probes: Vec<Probe> = images.iter().map(|(_, probe)| probe.clone()).collect();
        let mut codes = self.templates_where(|_| true);
        if !probes.is_empty() {
            codes.append(self.encode(&probes, self.recipe.preparation.mirror)?);
        }
        let labels =
            [self.labels.clone(), labels.repeat(1 + usize::from(self.recipe.preparation.mirror))]
                .concat();
        self.change_gallery(people, codes, labels)
    }

    /// Removes a person's name and templates. What training learnt from them stays in the projection.
    pub fn remove(&mut self, subject: &str) -> Result<(), Error> {
        self.refuse_svm("cannot remove a person without retraining")?;
        let gone = self.find(subject)?;
        let mut people = self.people.clone();
        people.remove(gone);
        let labels = self
            .labels
            .iter()
            .filter(|&&label| label != gone)
            .map(|&label| label - usize::from(label > gone));
        self.change_gallery(
            people,
            self.templates_where(|row| self.labels[row] != gone),
            labels.collect(),
        )
    }

    fn change_gallery(
        &mut self,
        people: Vec<Person>,
        codes: Codes,
        labels: Vec<usize>,
    ) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.people, people);
        self.set_gallery(codes, labels).inspect_err(|_| self.people = before)
    }

    pub(super) fn set_gallery(&mut self, codes: Codes, labels: Vec<usize>) -> Result<(), Error> {
        let templates = (!labels.is_empty())
            .then(|| Gallery::from_values(codes.values, codes.width, self.recipe.metric))
            .transpose()?;
        let thresholds = self.calibration.zip(templates.as_ref());
        let thresholds = thresholds.map(|(known, templates)| {
            known.thresholds(templates, &labels, &self.people, self.rates)
        });
        (self.thresholds, self.templates, self.labels) =
            (thresholds.transpose()?, templates, labels);
        Ok(())
    }
}
