//! How validation ends: a broken rule, a spent budget, a missing feature, or none of those.

use super::Context;
use crate::arena::{Check, Stop, blank};
use crate::{Diagnostic, Feature, Outcome, Rule, Undecided};
use core::cell::Cell;

blank! {
    pub(crate) struct Verdict {
        broken: Cell<Option<Diagnostic>>,
        missing: Cell<Option<Feature>>,
        /// One more than the steps left, so that zero means overdrawn.
        budget: Cell<u64>,
    }
}

impl Verdict {
    #[inline(always)]
    pub fn grant(&self, steps: u64) {
        self.budget.set(steps.saturating_add(1));
    }
}

impl Context<'_> {
    /// A diagnostic at the current instruction.
    #[inline(always)]
    pub fn diagnostic<const N: usize>(&self, rule: &'static Rule, args: [u32; N]) -> Diagnostic {
        const { assert!(N <= 4) };
        Diagnostic::new(rule, self.at.get(), crate::decode::first(&args))
    }

    /// Notes a broken rule. A stricter rule gives way to any other, so that it is reported only where
    /// spirv-val would admit the module.
    #[cold]
    pub fn report(&self, diagnostic: Diagnostic) -> Check {
        if !diagnostic.rule.is_stricter() {
            self.verdict.broken.set(Some(diagnostic));
            return Err(Stop);
        }
        if self.is_strict() && self.verdict.broken.get().is_none() {
            self.verdict.broken.set(Some(diagnostic));
        }
        Ok(())
    }

    /// Runs a check where spirv-val does not. Whatever it refuses is noted as breaking this stricter rule.
    #[cold]
    pub fn as_stricter<const N: usize>(
        &self,
        rule: &'static Rule,
        args: [u32; N],
        check: impl FnOnce() -> Check,
    ) -> Check {
        let earlier = self.verdict.broken.get();
        if !self.is_strict() || check().is_ok() {
            return Ok(());
        }
        // A check can also stop for want of scratch, budget or a feature.
        if self.verdict.broken.replace(earlier) == earlier { Err(Stop) } else { self.broken(rule, args) }
    }

    /// Whether stricter rules are on. Ask only to skip work that they alone need.
    #[inline(always)]
    pub fn is_strict(&self) -> bool {
        !self.options.like_spirv_val
    }

    #[cold]
    #[inline(never)]
    fn note<const N: usize>(&self, rule: &'static Rule, args: [u32; N]) {
        let _ = self.report(self.diagnostic(rule, args));
    }

    /// See `require!`.
    #[inline(always)]
    pub fn broken<const N: usize>(&self, rule: &'static Rule, args: [u32; N]) -> Check {
        self.leave_quick()?;
        self.note(rule, args);
        if rule.is_stricter() { Ok(()) } else { Err(Stop) }
    }

    /// See `fail!`.
    #[inline(always)]
    pub fn fail<const N: usize>(&self, rule: &'static Rule, args: [u32; N]) -> Stop {
        debug_assert!(!rule.is_stricter());
        if !self.is_quick() {
            self.note(rule, args);
        }
        Stop::unlikely()
    }

    /// Stops, undecided, if this build lacks the feature. The compiler then drops the code that follows.
    #[inline(always)]
    pub fn needs(&self, feature: Feature) -> Check {
        if feature.is_on() {
            return Ok(());
        }
        self.verdict.missing.set(Some(feature));
        Err(Stop)
    }

    /// Charges work that the module's length does not bound. Once this fails, the outcome is undecided
    /// whatever happens next, so a look-up may simply give up.
    #[cfg_attr(feature = "fast", inline)]
    #[cfg_attr(not(feature = "fast"), inline(never))]
    pub fn spend(&self, steps: usize) -> Check {
        let left = self.verdict.budget.get().saturating_sub(steps as u64);
        self.verdict.budget.set(left);
        if left == 0 { Err(Stop::unlikely()) } else { Ok(()) }
    }

    /// Charges for the last `added` of `count` entries that the module's length does not bound, each of which takes
    /// `bytes` of scratch. One entry for every eight words is free. `scratch_bound` relies on these rates.
    #[inline]
    pub fn spend_on_scratch(&self, count: u32, added: u32, bytes: usize) -> Check {
        let unpaid = count.saturating_sub(self.words().len() as u32 / 8).min(added);
        self.spend((unpaid as usize).saturating_mul(16 * bytes))
    }

    #[inline(always)]
    pub fn outcome(&self, pass: Check) -> Outcome {
        let verdict = &self.verdict;
        if verdict.budget.get() == 0 {
            return Outcome::Undecided(Undecided::BudgetSpent);
        }
        match (verdict.missing.get(), verdict.broken.get(), pass) {
            (Some(feature), ..) => Outcome::Undecided(Undecided::FeatureOff(feature)),
            _ if self.arena.is_exhausted() => Outcome::Undecided(Undecided::ScratchTooSmall),
            (_, Some(diagnostic), _) => Outcome::Invalid(diagnostic),
            (_, None, Ok(())) => Outcome::Valid,
            (_, None, Err(Stop)) => Outcome::Undecided(Undecided::ScratchTooSmall),
        }
    }
}
