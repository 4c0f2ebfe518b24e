//! One file per format: text to values and back.

pub mod picture;
