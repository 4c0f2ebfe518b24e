//! Layouts, and diagrams as shapes: once for the canvas, hit-testing and every picture format.

pub mod shapes;
