//! What the two benchmarks share. `docs/performance.md` has the method.

pub mod contenders;
pub mod shapes;

use rustix::time::{ClockId, clock_gettime};

/// The least processor time that one run of `work` took, in seconds. Other processes cannot add to it.
pub fn least_seconds(mut work: impl FnMut()) -> f64 {
    let now = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
    };
    let (began, mut least, mut runs) = (now(), f64::MAX, 0);
    while runs < 2 || now() - began < 0.1 {
        let start = now();
        work();
        (least, runs) = (least.min(now() - start), runs + 1);
    }
    least
}
