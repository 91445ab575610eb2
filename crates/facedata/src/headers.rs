//! What users call the columns of their tables.

pub(crate) const PATH: &[&str] = &["path", "filepath", "imagepath", "file", "filename", "image"];
pub(crate) const SUBJECT: &[&str] = &[
    "subject",
    "subjectid",
    "person",
    "identity",
    "label",
    "class",
];
pub(crate) const ROLE: &[&str] = &["role"];
