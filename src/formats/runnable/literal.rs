//! Any text as a string literal. These are also safe in a comment that runs to the end of its line.

pub fn python(text: &str) -> String {
    quoted(text, |c| match c.escape_debug().len() {
        1 => c.to_string(),
        _ => format!("\\U{:08x}", c as u32),
    })
}

/// All ASCII, since `javac` reads the platform's encoding. It turns `\u` escapes into characters
/// before it finds the strings, so line breaks are written in octal.
pub fn java(text: &str) -> String {
    quoted(text, |c| match c.is_ascii() {
        true => format!("\\{:03o}", c as u32),
        false => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    })
}

/// `unusual` spells what is not printable ASCII.
fn quoted(text: &str, unusual: impl Fn(char) -> String) -> String {
    let spell = |c| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ => unusual(c),
    };
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}
