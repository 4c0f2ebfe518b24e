//! Adding tests until a suite is complete.

use super::{ImproveError, Job, kill, prune};
use crate::core::completeness::{self, Budget, Meter, Verdict};
use crate::core::generate::{self, GenerateError, Options};
use crate::core::monitor::{Cancelled, Monitor};
use crate::core::mutation::Analysis;
use crate::core::test_tree::TestTree;

/// For a suite that was grown to meet the prover's rules.
const PROOF_BUDGET: Budget = Budget { steps: 10_000_000 };
/// For all the checks together, where witnesses are ruled out one by one.
const WITNESS_BUDGET: Budget = Budget { steps: 200_000_000 };
/// What a check costs for each node of the suite, besides its search.
const NODE_STEPS: u64 = 50;

pub(super) fn until_complete(
    job: Job,
    given: &TestTree,
    analysis: &Analysis,
    monitor: &Monitor,
) -> Result<TestTree, ImproveError> {
    if job.verdict(given, monitor)? == Verdict::Complete {
        return Ok(given.clone());
    }
    let options = Options { bound: job.bound, ..Options::default() };
    let mut trees = match generate::resume(job.machine, given, &options, monitor) {
        Err(GenerateError::Compatible { .. }) => {
            vec![without_survivors(job, given, analysis, monitor)?]
        }
        grown => grown?,
    };
    // The cheapest that n-Complete can prove: it may not find a basis that lies deep in long tests.
    let is_proved = |tree: &TestTree| {
        let found = completeness::check(job.machine, tree, job.bound, PROOF_BUDGET, monitor);
        found.verdict == Verdict::Complete
    };
    let last = trees.pop().unwrap_or_default();
    let tree = match trees.into_iter().find(is_proved) {
        Some(tree) => tree,
        None => without_witnesses(job, last, monitor)?,
    };
    Ok(prune::additions(job, &tree, given, monitor)?)
}

/// Adds the test that exposes each witness in turn, until the suite is proved complete.
fn without_witnesses(
    job: Job,
    mut tree: TestTree,
    monitor: &Monitor,
) -> Result<TestTree, ImproveError> {
    let (machine, meter) = (job.machine, Meter::new(WITNESS_BUDGET, monitor));
    let mutants = (machine.state_count().pow(2) * machine.column_count()) as u64;
    loop {
        let verdict = completeness::check_on(machine, &tree, job.bound, &meter).verdict;
        let has_budget = meter.spend(mutants + NODE_STEPS * tree.node_count() as u64).is_ok();
        monitor.check()?;
        match verdict {
            Verdict::Complete => return Ok(tree),
            Verdict::Incomplete(witness) if has_budget => {
                tree.add_test(machine, &witness.exposed_by)
            }
            _ => return Err(ImproveError::Endless),
        }
    }
}

/// `given` with tests against the mutants that would be the first witnesses, since they are killed
/// faster all together.
fn without_survivors(
    job: Job,
    given: &TestTree,
    analysis: &Analysis,
    monitor: &Monitor,
) -> Result<TestTree, Cancelled> {
    let (machine, mut tree) = (job.machine, given.clone());
    if job.most_states() >= machine.reachable().len() {
        let killing = kill::survivors(job, given, analysis, monitor)?;
        killing.to_tests(machine).iter().for_each(|test| tree.add_test(machine, test));
    }
    Ok(tree)
}
