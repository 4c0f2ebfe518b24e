//! `mealybug combine`

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::context::{Context, warn};
use super::generate::parse_effort;
use super::{Outcome, Verdict};
use crate::core::combine::{Combination, Request};
use crate::core::monitor::Monitor;
use crate::core::words::{counted, listed};
use crate::formats::pict;

/// Make rows of test data in which every allowed pair of values occurs
#[derive(Args)]
pub struct Combine {
    /// A PICT model
    file: PathBuf,
    #[command(flatten)]
    choices: Choices,
    /// Rows to keep, in the form that this command prints; a blank cell is left open
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
}

/// How values are combined.
#[derive(Args)]
pub struct Choices {
    /// Cover every combination of this many values [default: 2]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u8).range(1..=4))]
    order: Option<u8>,
    /// Decides the random choices; the same seed gives the same rows
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// How long to search for fewer rows, as a multiple of the usual
    #[arg(long, value_name = "E", default_value = "1", value_parser = parse_effort)]
    effort: f32,
}

impl Choices {
    pub fn request(&self, usual_order: usize) -> Request {
        let order = self.order.map_or(usual_order, usize::from);
        Request { order, seed: self.seed, effort: self.effort, fixed: Vec::new() }
    }
}

impl Combine {
    pub fn run(self, context: &mut Context) -> Outcome {
        let model = pict::read_model(&self.file)?;
        let mut request = self.choices.request(Request::default().order);
        if let Some(path) = &self.keep {
            let read = pict::read_rows(path, &model)?;
            warn(path, &read.warnings);
            request.fixed = read.value;
        }
        let combined = (model.combine(&request, &Monitor::default()))
            .map_err(|error| format!("{}: {error}", self.file.display()))?;
        for &index in &combined.rejected {
            let row = model.describe(&request.fixed[index]);
            tracing::warn!("a row to keep breaks a constraint, and is left out: {row}");
        }
        let names = model.parameters.iter().map(|it| it.name.as_str()).collect_vec();
        let rows = pict::spell_rows(&model, &combined.rows);
        if context.options.json {
            let named = |cells: &Combination| {
                let cell = |&(column, level): &(usize, u32)| {
                    let value = model.parameters[column].values[level as usize].name();
                    (names[column].to_owned(), json!(value))
                };
                cells.iter().map(cell).collect::<serde_json::Map<_, _>>()
            };
            let impossible = combined.impossible.iter().map(named).collect_vec();
            context.put_json(&json!({
                "parameters": names,
                "rows": rows,
                "covered": combined.covered,
                "impossible": impossible,
            }))?;
        } else {
            writeln!(context.out, "{}", names.join("\t"))?;
            rows.iter().try_for_each(|row| writeln!(context.out, "{}", row.join("\t")))?;
            context.out.flush()?;
        }
        let covered = counted(combined.covered, "combination");
        tracing::info!("{covered} covered in {}", counted(rows.len(), "row"));
        if !combined.impossible.is_empty() {
            let each = combined.impossible.iter().map(|it| format!("({})", model.describe(it)));
            tracing::info!("impossible under the constraints: {}", listed(each, 5));
        }
        Ok(Verdict::Good)
    }
}
