//! Imports point down the table in `docs/architecture.md`.

use std::path::Path;

use crate::files_in;

/// From the top down, each with what it must not use besides the modules above it.
const MODULES: [(&str, &[&str]); 7] = [
    ("app", &["crate::cli"]),
    ("cli", &["egui"]),
    ("library", &["egui"]),
    ("execute", &["egui"]),
    ("formats", &["egui"]),
    ("drawing", &["egui", "std::fs"]),
    ("core", &["egui", "emath", "std::fs", "std::process", "std::net", "Instant", "SystemTime"]),
];

#[test]
fn no_module_uses_one_above_it() {
    for (level, (module, foreign)) in MODULES.into_iter().enumerate() {
        let above = MODULES[..level].iter().map(|(name, _)| format!("crate::{name}"));
        let forbidden: Vec<_> = above.chain(foreign.iter().map(ToString::to_string)).collect();
        for path in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module)) {
            let text = std::fs::read_to_string(&path).unwrap();
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let used = forbidden.iter().find(|name| line.contains(name.as_str()));
                assert_eq!(used, None, "{}: {line}", path.display());
            }
        }
    }
}
