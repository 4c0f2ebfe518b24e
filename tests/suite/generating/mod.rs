//! Generation: on real models, on the command line, and by external methods.

mod commands;
mod external;
mod real_models;
mod referee;
