//! The real binary, on synthetic faces in scratch folders.

mod comparisons;
mod descriptions;
mod evaluate;
mod limits;
mod models;
mod outputs;
mod own_method;
mod photographs;
mod repository;
mod reproduce;
#[path = "../support.rs"]
mod support;
#[path = "../trees.rs"]
mod trees;
