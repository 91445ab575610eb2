//! The real binary, on synthetic faces in scratch folders.

mod evaluate;
mod models;
mod outputs;
mod repository;
mod reproduce;
#[path = "../support.rs"]
mod support;
#[path = "../trees.rs"]
mod trees;
