//! Results as one JSON object.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{observed, with_totals};
use crate::core::execution::{Answer, Diagnosis, Execution, Place, TestResult, Verdict};
use crate::core::machine::Machine;

/// `proves` is the sentence on what follows from every test having passed.
pub fn to_json(machine: &Machine, execution: &Execution, proves: Option<&str>) -> Value {
    let (summary, diagnosis) = (execution.summary(), execution.diagnosis.as_ref());
    let details = |wanted: fn(&Verdict) -> bool| {
        let results = execution.results.iter().filter(|result| wanted(&result.verdict));
        results.map(|result| detail(machine, result)).collect_vec()
    };
    let verdicts = execution.results.iter().map(|result| {
        let seconds = result.time.as_secs_f64();
        json!({ "test": result.row + 1, "verdict": result.verdict.name(), "seconds": seconds })
    });
    let candidates = diagnosis.iter().flat_map(|it| &it.candidates).map(|candidate| {
        let operator = candidate.mutant.operator().name();
        at(
            machine,
            candidate.place,
            json!({ "operator": operator, "fault": candidate.description }),
        )
    });
    let suspects = diagnosis.iter().flat_map(|it| &it.suspects).map(|it| {
        at(
            machine,
            it.place,
            json!({ "score": it.score, "failed": it.failed, "passed": it.passed }),
        )
    });
    with_totals(
        summary,
        json!({
            "proves": proves,
            "failures": details(Verdict::is_failure),
            "error_details": details(|verdict| matches!(verdict, Verdict::Error { .. })),
            "finding": diagnosis.map(Diagnosis::headline),
            "diagnosis": candidates.collect_vec(),
            "suspects": suspects.collect_vec(),
            "tests": verdicts.collect_vec(),
        }),
    )
}

fn detail(machine: &Machine, result: &TestResult) -> Value {
    let steps = result.steps(machine);
    let [expected, actual] = observed(machine, &steps).map(|it| it.into_iter().map(answer));
    let mut detail = json!({
        "test": result.row + 1,
        "verdict": result.verdict.name(),
        "inputs": result.inputs,
        "expected": expected.collect_vec(),
        "actual": actual.collect_vec(),
        "step": result.bad_step(machine).map(|(number, _)| number),
        "message": result.remark(machine),
    });
    match &result.verdict {
        Verdict::Error { stderr, .. } => detail["stderr"] = json!(stderr),
        _ => detail["shrunk"] = json!(result.shrunk.as_ref().map(|shrunk| &shrunk.inputs)),
    }
    detail
}

/// A `!` marks what is no output, and is doubled at the start of one, as in the adapter protocol.
fn answer(answer: &Answer) -> String {
    match answer {
        Answer::Output(text) if text.starts_with('!') => format!("!{text}"),
        Answer::Output(text) => text.to_string(),
        Answer::Refused => "!refused".into(),
        Answer::Accepted => "!accept".into(),
        Answer::Rejected => "!reject".into(),
    }
}

fn at(machine: &Machine, place: Place, mut object: Value) -> Value {
    object["state"] = json!(machine.state_name(place.state));
    object["input"] = json!(place.symbol(machine));
    object
}
