use mealybug::core::generate::Method;
use serde_json::json;

use crate::command_line::Folder;

#[test]
fn generate_defaults_to_compact_and_states_its_bound() {
    let folder = Folder::new();
    let suite = folder.json("generate four.mbug --json");
    let keys = ["method", "cost", "complete_up_to"].map(|key| suite[key].clone());
    assert_eq!(keys, [json!("compact"), json!(17), json!(4)]);
    assert_eq!(folder.call("generate four.mbug --method hsi --extra-states 1 -o hsi.csv").0, 0);
    assert_eq!(folder.call("complete four.mbug hsi.csv --extra-states 1").0, 0);
    let tour = folder.json("generate four.mbug --method tour --json");
    assert_eq!((&tour["cost"], &tour["complete_up_to"]), (&json!(10), &json!(null)));
}

#[test]
fn generate_refuses_with_the_cause_and_the_remedy() {
    let folder = Folder::new();
    for (call, said) in [
        ("generate gaps.txt --method w", "missing in p and q"),
        ("generate gaps.txt", "(try --auto-complete)"),
        ("generate four.mbug --extra-states 40", "(try --max-states 4)"),
        ("generate four.mbug --method nope", "there is no method `nope`, only compact, w"),
        ("generate four.mbug --effort nan", "0 or more"),
    ] {
        let (code, out, error) = folder.call(call);
        assert!((code, &*out) == (2, "") && error.contains(said), "{call}: {error}");
    }
    assert_eq!(folder.call("generate gaps.txt --auto-complete").0, 0);
}

#[test]
fn compare_lists_every_method() {
    let folder = Folder::new();
    let methods = folder.json("compare four.mbug --effort 0 --json")["methods"].clone();
    let w = methods.as_array().unwrap().iter().find(|row| row["method"] == "w").unwrap();
    assert_eq!([&w["tests"], &w["cost"], &w["score"]], [&json!(10), &json!(49), &json!(1.0)]);
    let (code, table, _) = folder.call("compare gaps.txt");
    let lists = |method: Method| table.lines().any(|line| line.starts_with(method.name()));
    assert!(code == 0 && [Method::Compact, Method::Spyh, Method::Random].into_iter().all(lists));
    assert!(table.contains("p and q are compatible"));
}
