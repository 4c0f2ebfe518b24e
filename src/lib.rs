//! Mealybug: a workbench for testing with finite state machines.

#[cfg(feature = "gui")]
pub mod app;
pub mod cli;
pub mod core;
pub mod drawing;
pub mod execute;
pub mod formats;
