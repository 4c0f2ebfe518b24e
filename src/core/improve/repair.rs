//! Adding tests until a suite is complete.

use super::{ImproveError, Job, prune};
use crate::core::completeness::Verdict;
use crate::core::generate::{self, GenerateError, Options};
use crate::core::monitor::Monitor;
use crate::core::test_tree::TestTree;

/// How many witnesses are ruled out one by one where the prover's rules do not apply.
const WITNESSES: u64 = 2000;

pub(super) fn until_complete(
    job: Job,
    given: &TestTree,
    monitor: &Monitor,
) -> Result<TestTree, ImproveError> {
    if job.verdict(given, monitor)? == Verdict::Complete {
        return Ok(given.clone());
    }
    let options = Options { bound: job.bound, ..Options::default() };
    let mut tree = match generate::resume(job.machine, given, &options, monitor) {
        Err(GenerateError::Compatible { .. }) => given.clone(),
        grown => grown?,
    };
    for _ in 0..WITNESSES {
        match job.verdict(&tree, monitor)? {
            Verdict::Complete => return Ok(prune::additions(job, &tree, given, monitor)?),
            Verdict::Incomplete(witness) => tree.add_test(job.machine, &witness.exposed_by),
            Verdict::Unknown(exhausted) => return Err(ImproveError::Undecided(exhausted)),
        }
    }
    Err(ImproveError::Endless(WITNESSES))
}
