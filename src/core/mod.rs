//! The document and every algorithm. Nothing here touches a window, a file, a process or a clock.

pub mod combine;
pub mod compatibility;
pub mod completeness;
pub mod conformance;
pub mod coverage;
pub mod data;
pub mod determinise;
pub mod diagram;
pub mod difference;
pub mod document;
pub mod edit;
#[cfg(test)]
pub mod enumeration;
pub mod equivalence;
pub mod events;
pub mod execution;
pub mod generate;
pub mod groups;
pub mod identifiers;
pub mod ids;
pub mod improve;
pub mod layers;
pub mod limits;
pub mod machine;
pub mod monitor;
pub mod moves;
pub mod mutation;
pub mod notation;
pub mod postman;
pub mod properties;
pub mod prover;
pub mod repair;
pub mod rows;
pub mod run;
#[cfg(any(test, feature = "internals"))]
pub mod samples;
pub mod sat;
pub mod splitting_tree;
pub mod state_cover;
pub mod table;
pub mod test_tree;
pub mod trace;
pub mod weights;
pub mod words;

/// An input, an output or a name. Cloning shares the text.
pub type Symbol = arcstr::ArcStr;
