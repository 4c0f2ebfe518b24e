//! The window's words for an event graph, which has events and arcs where a machine has states and
//! transitions.

use super::command::{Command, Spec};
use super::editor::Tool;
use crate::core::diagram::Kind;
use crate::core::properties::Property;
use crate::core::repair::Repair;

impl Command {
    /// How the command is shown for a model of that kind.
    #[rustfmt::skip]
    pub fn spec_in(self, kind: Kind) -> Spec {
        let (label, tooltip) = match self {
            _ if kind != Kind::EventGraph => return self.spec(),
            Self::UseTool(Tool::State) => ("Event", "Click to add events"),
            Self::UseTool(Tool::Transition) => ("Arc", "Drag from an event to one that may follow it"),
            Self::AddState => ("Add Event", "Adds an event at the pointer"),
            Self::Connect => ("Add Arc", "Joins the two selected events, or lets the one repeat"),
            Self::EditSelected => ("Edit Text", "Edits the selected name, caption, guard or note"),
            Self::Highlight(property @ Property::Unreachable) => (property.title_in(kind), "Events that no path from the entry leads to"),
            Self::Highlight(property @ Property::DeadEnds) => (property.title_in(kind), "Events with no path to the exit"),
            Self::Repair(Repair::RemoveUnreachable) => ("Remove Unreachable Events", "Drops the events that no path from the entry leads to"),
            _ => return self.spec(),
        };
        Spec { label, tooltip, ..self.spec() }
    }
}

/// What the user can do in an event graph with `tool`.
pub fn graph_hint(tool: Tool, has_arc_selected: bool) -> &'static str {
    match tool {
        Tool::State => "Click to add an event. Drag one to move it.",
        Tool::Transition => "Drag from an event to one that may follow it.",
        Tool::Delete => "Click an event, an arc or a note to delete it.",
        Tool::Select if has_arc_selected => {
            "Drag the arc to bend it, or an end to reconnect it. Double-click to give it a guard."
        }
        Tool::Select => "Double-click to add an event. Drag from a rim to connect, from [ on to ].",
    }
}
