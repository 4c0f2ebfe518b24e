//! `mealybug convert`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::context::{Context, warn};
use super::{Outcome, Verdict};
use crate::drawing::Style;
use crate::formats::{self, Format, Holds};

/// Write a model in another format, or as a picture
#[derive(Args)]
pub struct Convert {
    /// A model in any format that Mealybug reads
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write; its extension picks the format
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// In a picture, show at most LINES lines of each label (3 if left out), and cut long lines
    #[arg(long, value_name = "LINES", num_args = 0..=1, require_equals = true)]
    fold: Option<Option<usize>>,
}

impl Convert {
    pub fn run(self, context: &mut Context) -> Outcome {
        let format = Format::to_write(&self.output, &[Holds::Model, Holds::Picture])?;
        let fold_after = self.fold.and_then(|lines| lines.or(Style::default().fold_after));
        let style = Style { fold_after, ..Style::default() };
        let document = context.document(&self.input)?;
        let warnings = formats::write_model_styled(&self.output, &document, &style)?;
        warn(&self.output, &warnings);
        if context.options.json {
            let file = self.output.to_string_lossy();
            context
                .put_json(&json!({"file": file, "format": format.name, "warnings": warnings}))?;
        }
        Ok(Verdict::Good)
    }
}
