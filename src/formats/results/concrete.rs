//! The results of concrete tests, as JSON and as JUnit XML.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{junit, with_totals};
use crate::core::data::{Concrete, ConcreteTest, Finding, Outcome};
use crate::core::execution::{TestResult, Verdict};

pub fn concrete_to_json(concrete: &Concrete, outcome: &Outcome) -> Value {
    let (model, summary) = (&concrete.plan.model, outcome.summary());
    let detail = |(test, result): (&ConcreteTest, &TestResult)| {
        let mut detail = json!({
            "test": test.number(),
            "verdict": result.verdict.name(),
            "inputs": result.inputs,
            "values": model.name_values(&test.values),
            "steps": test.shown_steps().iter().map(ToString::to_string).collect_vec(),
            "message": test.remark(result),
        });
        if let Verdict::Error { stderr, .. } = &result.verdict {
            detail["stderr"] = json!(stderr);
        }
        detail
    };
    let details = |is_failure: bool| {
        let bad = outcome.bad(concrete).filter(|it| it.1.verdict.is_failure() == is_failure);
        bad.map(detail).collect_vec()
    };
    let finding = |finding: &Finding| {
        json!({
            "values": model.name_values(&finding.combination),
            "tests": finding.sources.iter().map(|source| source + 1).collect_vec(),
            "failing_runs": finding.failing_runs,
        })
    };
    let verdicts = concrete.tests.iter().zip(&outcome.results).map(|(test, result)| {
        let seconds = result.time.as_secs_f64();
        json!({ "test": test.number(), "verdict": result.verdict.name(), "seconds": seconds })
    });
    with_totals(
        summary,
        json!({
            "failures": details(true),
            "error_details": details(false),
            "located": outcome.findings.iter().map(finding).collect_vec(),
            "further_runs": outcome.further_runs,
            "tests": verdicts.collect_vec(),
        }),
    )
}

pub fn concrete_to_junit(name: &str, concrete: &Concrete, outcome: &Outcome) -> String {
    let title = |result: &TestResult| {
        let test = &concrete.tests[result.row];
        format!("test {}: {}", test.number(), concrete.plan.model.describe(&test.values))
    };
    let account = |result: &TestResult| {
        let test = &concrete.tests[result.row];
        [test.remark(result).unwrap_or_default(), test.shown_steps().iter().join("\n")]
    };
    let findings = outcome.headline().into_iter().chain(outcome.lines(concrete)).join("\n");
    junit::write(name, &outcome.results, title, account, &findings)
}
