//! Other processes: external methods of generation.

mod external;
mod process;

pub use external::{
    DEFAULT_TIME_LIMIT, ExternalError, ExternalMethod, ExternalSuite, methods_folder,
};
