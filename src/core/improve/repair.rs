//! Adding tests until a suite is complete.

use super::{ImproveError, Job, kill, prune};
use crate::core::completeness::{self, Budget, Meter, Verdict};
use crate::core::generate::{self, GenerateError, Options};
use crate::core::monitor::{Cancelled, Monitor};
use crate::core::mutation::Analysis;
use crate::core::test_tree::TestTree;

/// For all the checks together, where witnesses are ruled out one by one.
const WITNESS_BUDGET: Budget = Budget { steps: 100_000_000 };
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
    let machine = job.machine;
    let mut tree = match generate::resume(machine, given, &options, monitor) {
        Err(GenerateError::Compatible { .. }) => without_survivors(job, given, analysis, monitor)?,
        grown => grown?,
    };
    let meter = Meter::new(WITNESS_BUDGET, monitor);
    let mutants = (machine.state_count().pow(2) * machine.column_count()) as u64;
    loop {
        let verdict = completeness::check_on(machine, &tree, job.bound, &meter).verdict;
        let has_budget = meter.spend(mutants + NODE_STEPS * tree.node_count() as u64).is_ok();
        monitor.check()?;
        match verdict {
            Verdict::Complete => return Ok(prune::additions(job, &tree, given, monitor)?),
            Verdict::Incomplete(_) if !has_budget => return Err(ImproveError::Endless),
            Verdict::Incomplete(witness) => tree.add_test(machine, &witness.exposed_by),
            Verdict::Unknown(exhausted) => return Err(ImproveError::Undecided(exhausted)),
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
