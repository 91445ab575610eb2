//! Images whose person stands at some place in their path, which a pattern marks.

use std::path::Path;

use regex_lite::{Captures, Regex, RegexBuilder};

use crate::decode::without_image_extension;
use crate::folder::{Entry, Listing};
use crate::name::Spellings;
use crate::{Dataset, Error, Name, Role, Sample};

const FIELDS: [&str; 4] = ["person", "condition", "group", "role"];

/// What a path says of its image, in the order of [`FIELDS`].
type Fields<'a> = [Option<&'a str>; 4];

/// A path that fits in one way only reads the same whether fields take as much as they can, or as little.
struct Pattern {
    longest: Regex,
    shortest: Regex,
}

impl Pattern {
    fn new(text: &str) -> Result<Self, String> {
        let expression = expression(&text.trim().replace('\\', "/"))?;
        let build = |is_lazy| {
            let mut builder = RegexBuilder::new(&expression);
            let built = builder.case_insensitive(true).swap_greed(is_lazy).build();
            built.map_err(|_| "it may have each field once".to_owned())
        };
        Ok(Self {
            longest: build(false)?,
            shortest: build(true)?,
        })
    }

    /// Nothing if the path does not fit, with its extension or without.
    fn read<'a>(&self, path: &'a str) -> Result<Option<Fields<'a>>, String> {
        let fields = |found: Captures<'a>| FIELDS.map(|field| Some(found.name(field)?.as_str()));
        for form in [without_image_extension(path).0, path] {
            let longest = self.longest.captures(form).map(fields);
            let shortest = self.shortest.captures(form).map(fields);
            let mut readings = longest
                .into_iter()
                .flatten()
                .zip(shortest.into_iter().flatten());
            if let Some((Some(one), Some(other))) = readings.find(|(one, other)| one != other) {
                return Err(format!(
                    "it could take `{one}` or `{other}` from {path}; write out every separator, and {{number}} for digits"
                ));
            }
            if longest.is_some() {
                return Ok(longest);
            }
        }
        Ok(None)
    }
}

fn expression(pattern: &str) -> Result<String, String> {
    let literal = |text: &str| regex_lite::escape(text).replace(r"\*", "[^/]*");
    let mut expression = String::from("^");
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('{') {
        let (field, after) = after.split_once('}').ok_or("a { is not closed")?;
        expression += &literal(before);
        expression += &match field.trim().to_lowercase().as_str() {
            "number" => "[0-9]+".into(),
            "subject" => "(?<person>[^/]+)".into(),
            field if FIELDS.contains(&field) => format!("(?<{field}>[^/]+)"),
            _ => {
                return Err(format!(
                    "{{{field}}} should be {{person}}, {{condition}}, {{group}}, {{role}} or {{number}}"
                ));
            }
        };
        rest = after;
    }
    if !expression.contains("(?<person>") {
        return Err("it needs {person}, as in {person}_{number} or */{person}/*".into());
    }
    Ok(expression + &literal(rest) + "$")
}

/// The images that fit `pattern`. The others are passed over.
pub(crate) fn read(listing: &Listing, name: &str, pattern: &str) -> Result<Dataset, Error> {
    let fail = |problem| {
        Error::content(
            &listing.root,
            format!("the pattern `{pattern}` cannot be used: {problem}"),
        )
    };
    let compiled = Pattern::new(pattern).map_err(fail)?;
    let images = listing.images()?;
    let mut conditions = Spellings::default();
    let mut named = Vec::new();
    for entry in &images {
        if let Some(fields) = compiled.read(&entry.name).map_err(fail)? {
            named.push(sample(entry, fields, &mut conditions)?);
        }
    }
    if let (true, Some(example)) = (named.is_empty(), images.first()) {
        return Err(fail(format!(
            "no image fits it; it must cover a whole path, such as {}",
            example.name
        )));
    }
    let mut dataset = Dataset::checked(&listing.root, name, named)?;
    dataset.passed_over = listing.passed_over(&dataset);
    Ok(dataset)
}

fn sample(
    entry: &Entry,
    [person, condition, group, role]: Fields<'_>,
    conditions: &mut Spellings,
) -> Result<(Name, Sample), Error> {
    let person = person.unwrap_or_default();
    // Groups often number their people from 1 again.
    let name = group.map_or_else(
        || Name::new(person),
        |group| Name::new(&format!("{group} {person}")),
    );
    let sample = Sample {
        condition: condition.or(group).map(|tag| conditions.first_of(tag)),
        roles: role
            .map(|role| role_in(&entry.path, role))
            .transpose()?
            .into_iter()
            .collect(),
        ..entry.sample()
    };
    Ok((name, sample))
}

fn role_in(path: &Path, text: &str) -> Result<Role, Error> {
    let problem = || format!("its role `{text}` should be train, gallery, probe or test");
    Role::parse(text).ok_or_else(|| Error::content(path, problem()))
}
