//! Diagrams as pictures: SVG, PNG, PDF and TikZ, all from the canvas's own geometry.

mod render;
mod scene;
mod svg;
#[cfg(test)]
mod tests;
mod tikz;

pub use self::render::{pdf, png};
pub use self::svg::svg;
pub use self::tikz::tikz;
