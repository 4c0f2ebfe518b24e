//! Tests a Rust type against its model, in the same process.

use std::error::Error;

use mealybug::{Method, Model, Options};

const MODEL: &str = "
locked -- coin / unlock -> open
locked -- push / alarm -> locked
open -- coin / refund -> open
open -- push / lock -> locked
";

#[derive(Default)]
struct Turnstile {
    is_open: bool,
}

impl Turnstile {
    fn coin(&mut self) -> &'static str {
        if std::mem::replace(&mut self.is_open, true) { "refund" } else { "unlock" }
    }

    fn push(&mut self) -> &'static str {
        if std::mem::replace(&mut self.is_open, false) { "lock" } else { "alarm" }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let model = Model::parse("turnstile.txt", MODEL)?;
    let suite = model.generate(Method::Compact, &Options::default())?;
    for test in suite.tests() {
        let mut turnstile = Turnstile::default();
        let outputs = test.inputs.iter().map(|input| match input.as_str() {
            "coin" => turnstile.coin(),
            _ => turnstile.push(),
        });
        assert_eq!(outputs.collect::<Vec<_>>(), test.outputs, "after {:?}", test.inputs);
    }
    let bound = suite.complete_up_to().ok_or("compact always gives a bound")?;
    println!("Passed at a cost of {}: right, if it has at most {bound} states.", suite.cost());
    Ok(())
}
