//! `mealybug check`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::{Value, json};

use super::context::Context;
use super::{Outcome, Verdict};
use crate::core::diagram::Diagram;
use crate::core::ids::VertexId;
use crate::core::properties::{Properties, Property};
use crate::core::words::{counted, grouped};

/// Report a model's size, and its nondeterministic, partial, unreachable and equivalent states
#[derive(Args)]
pub struct Check {
    /// A model in any format that Mealybug reads
    model: PathBuf,
    /// Exit with 1 if there is any finding, or no initial state
    #[arg(long)]
    strict: bool,
}

const CHECKED: [Property; 4] =
    [Property::Nondeterminism, Property::Partial, Property::Unreachable, Property::Equivalent];
const FINDINGS_SHOWN: usize = 20;

impl Check {
    pub fn run(self, context: &mut Context) -> Outcome {
        let diagram = context.document(&self.model)?.diagram;
        let properties = Properties::of(&diagram);
        if context.options.json {
            context.put_json(&to_json(&diagram, &properties))?;
        } else {
            print(&mut context.out, &diagram, &properties)?;
        }
        let has_finding = diagram.initial.is_none()
            || !(properties.choices.is_empty() && properties.gaps.is_empty())
            || properties.is_minimal() != Some(true);
        Ok(if self.strict && has_finding { Verdict::Bad } else { Verdict::Good })
    }
}

fn to_json(diagram: &Diagram, properties: &Properties) -> Value {
    let name = |vertex: VertexId| diagram[vertex].name.as_str();
    let names = |vertices: &[VertexId]| vertices.iter().copied().map(name).collect_vec();
    json!({
        "kind": diagram.kind.name(),
        "states": diagram.states.len(),
        "transitions": diagram.transitions.len(),
        "inputs": properties.inputs.len(),
        "outputs": properties.outputs.len(),
        "initial": diagram.initial.map(name),
        "undefined": diagram.undefined.name(),
        "nondeterministic": properties.nondeterministic().map(name).collect_vec(),
        "partial": properties.gaps.iter().map(|gap| name(gap.vertex)).collect_vec(),
        "unreachable": names(&properties.connectivity.unreachable),
        "equivalent": properties.equivalent.iter().flatten().map(|group| names(group)).collect_vec(),
        "minimal": properties.is_minimal(),
        "strongly_connected": properties.connectivity.is_strong,
    })
}

fn print(out: &mut dyn Write, diagram: &Diagram, properties: &Properties) -> io::Result<()> {
    let sizes = [
        counted(diagram.states.len(), "state"),
        counted(diagram.transitions.len(), "transition"),
        counted(properties.inputs.len(), "input"),
        counted(properties.outputs.len(), "output"),
    ];
    writeln!(out, "{}: {}", diagram.kind.title(), sizes.join(", "))?;
    let initial = diagram.initial.map_or("none", |vertex| &diagram[vertex].name);
    writeln!(out, "Initial state: {initial}")?;
    writeln!(out, "Undefined inputs: {}", diagram.undefined.name())?;
    let is_strong = if properties.connectivity.is_strong { "yes" } else { "no" };
    writeln!(out, "Strongly connected: {is_strong}")?;
    for property in CHECKED {
        let findings = properties.findings(diagram, property);
        let summary = match property {
            Property::Equivalent if properties.equivalent.is_none() => "not decided".to_owned(),
            _ if findings.is_empty() => "none".to_owned(),
            _ => counted(findings.len(), "finding"),
        };
        writeln!(out, "{}: {summary}", property.title())?;
        for finding in findings.iter().take(FINDINGS_SHOWN) {
            writeln!(out, "  {}", finding.text)?;
        }
        if let Some(more @ 1..) = findings.len().checked_sub(FINDINGS_SHOWN) {
            writeln!(out, "  and {} more; --json names every state", grouped(more as u64))?;
        }
    }
    Ok(())
}
