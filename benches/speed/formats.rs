//! Reading and writing the largest model of the corpus, in every format.

use std::fs::File;
use std::io::read_to_string;

use flate2::read::GzDecoder;
use mealybug::formats::{model_to_text, parse_model, read_model};

use crate::{corpus, median};

pub fn run() {
    let Some(packed) = corpus("protocols/esm-controller.dot.gz") else { return };
    let original = read_to_string(GzDecoder::new(File::open(packed).unwrap())).unwrap();
    let mut document = parse_model("esm-controller.dot", &original).unwrap().value;
    let folder = tempfile::tempdir().unwrap();
    let time_reading = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        let time = median(5, || read_model(&path).unwrap());
        print!("{name:20} {:5.1} MB   read {time:7.0?}", text.len() as f64 / 1e6);
    };
    time_reading("esm-controller.dot", &original);
    println!();
    // Writing JFLAP would otherwise time the layout.
    mealybug::drawing::layout::place_missing(std::sync::Arc::make_mut(&mut document.diagram));
    for extension in ["mbug", "dot", "jff", "txt", "csv", "table.csv", "mmd"] {
        let write = || model_to_text(extension, &document).unwrap().0;
        time_reading(&format!("as .{extension}"), &write());
        println!("   write {:7.0?}", median(3, write));
    }
}
