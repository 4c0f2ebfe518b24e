//! The manual says what the product does.

mod commands;
mod references;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::files_in;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    fn open(path: PathBuf) -> Self {
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    fn all() -> Vec<Self> {
        let mut paths = files_in(&Path::new(ROOT).join("docs"));
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.push(Path::new(ROOT).join("README.md"));
        paths.into_iter().map(Self::open).collect()
    }

    fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    /// Each tag that is `wanted`, with the text inside it.
    fn spans(&self, wanted: impl Fn(&Tag) -> bool) -> Vec<(Tag<'_>, String)> {
        let (mut events, mut spans) = (self.events(), Vec::new());
        while let Some(event) = events.next() {
            if let Event::Start(tag) = event
                && wanted(&tag)
            {
                let end = Event::End(TagEnd::from(tag.clone()));
                let inside = events.by_ref().take_while(|event| *event != end);
                let text = inside.map(|event| match event {
                    Event::Text(text) | Event::Code(text) => text.into_string(),
                    Event::SoftBreak => " ".to_owned(),
                    _ => String::new(),
                });
                spans.push((tag, text.collect()));
            }
        }
        spans
    }

    /// The language and the text of each fenced block.
    fn blocks(&self) -> Vec<(String, String)> {
        let blocks = self.spans(|tag| matches!(tag, Tag::CodeBlock(_))).into_iter();
        let fenced = blocks.filter_map(|(tag, text)| match tag {
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => Some((language.to_string(), text)),
            _ => None,
        });
        fenced.collect()
    }
}
