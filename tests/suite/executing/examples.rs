//! The worked adapters, run as their tutorials say.

use std::path::Path;

use serde_json::{Value, json};

use super::{answer, mealybug};

/// The Python that has pytest and Selenium.
pub fn python() -> String {
    std::env::var("MEALYBUG_PYTHON").unwrap_or("python3".into())
}

fn execute(example: &str, model: &str) -> (i32, Value) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example);
    let scratch = tempfile::tempdir().unwrap();
    let tests = scratch.path().join("tests.json").display().to_string();
    assert!(mealybug(&folder, &["generate", model, "-m", "wp", "-o", &tests]).status.success());
    let command = ["--timeout", "60", "--", &python(), "-B", "adapter.py"];
    answer(&mealybug(&folder, &[&["execute", model, &tests, "--json"], &command[..]].concat()))
}

fn assert_proved(example: &str, model: &str, bound: &str) {
    let (code, json) = execute(example, model);
    assert_eq!(code, 0, "{json}");
    assert!(
        json["proves"]
            .as_str()
            .unwrap()
            .starts_with(&format!("These tests are complete up to {bound}"))
    );
}

#[test]
#[ignore = "needs Python"]
fn the_bug_in_the_coffee_machine_is_found() {
    let (code, json) = execute("vending", "vending.txt");
    assert_eq!((code, &json["errors"]), (1, &json!(0)));
    assert_eq!(json["diagnosis"][0]["fault"], "in paid, cancel goes to busy, not idle");
}

#[test]
#[ignore = "needs Python and redis-server"]
fn redis_keeps_to_its_documentation() {
    assert_proved("redis", "transactions.txt", "7 states");
}

#[test]
#[ignore = "needs Python, Selenium, Chromium and chromedriver"]
fn the_web_form_works_in_chromium() {
    assert_proved("web_form", "form.mbug", "5 states");
}
