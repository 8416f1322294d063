//! What each entry point reaches through calls.

use crate::rules::prelude::*;
use crate::tables::Function;

rules! {
    NoRecursion ["VUID-StandaloneSpirv-None-04634"]: "{id} calls itself, directly or through other functions";
    KernelDoesNotRecurse stricter("OpenCL SPIR-V Environment, Validation Rules"): "{id} calls itself, directly or through other functions";
}

#[inline(always)]
pub(super) fn forbids_recursion(cx: &Context) -> bool {
    cx.is_vulkan() | cx.is_opencl()
}

/// The functions that some seeds reach, each before those that it calls, cycles aside.
/// The walk keeps its stack and its result in the functions' own rows, so it costs only what it reaches.
pub(crate) struct Reach<'a> {
    first: Option<&'a Function<'a>>,
    pub on_cycle: Option<Id>,
    takes_shortcuts: bool,
}

impl<'a> Reach<'a> {
    /// Also leaves in each reached function's `reached_by` the union of the bits of the seeds that reach it.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn of(cx: &Context<'a>, seeds: impl Iterator<Item = (&'a Function<'a>, u64)>) -> Check<Self> {
        Self::with_shortcuts(cx, seeds, false)
    }

    /// [`Self::of`], which may take the shortcuts that [`Self::make_shortcuts`] has made.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn with_shortcuts(
        cx: &Context<'a>,
        seeds: impl Iterator<Item = (&'a Function<'a>, u64)>,
        takes_shortcuts: bool,
    ) -> Check<Self> {
        let mut reach = Self { first: None, on_cycle: None, takes_shortcuts };
        cx.functions.visits.update(|visits| visits + 1);
        for (function, bits) in seeds {
            reach.search(cx, function)?;
            function.reached_by.update(|all| all | bits);
        }
        if !cx.functions.calls.is_empty() {
            reach.push_down(cx)?;
        }
        Ok(reach)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn functions(&self) -> impl Iterator<Item = &'a Function<'a>> + use<'a> {
        core::iter::successors(self.first, |function| function.link.get())
    }

    fn callee(&self, cx: &Context<'a>, id: Id) -> Option<&'a Function<'a>> {
        cx.function(id).and_then(|callee| if self.takes_shortcuts { callee.shortcut.get() } else { Some(callee) })
    }

    /// Lets later walks pass over each function that uses no global and leads to those of at most one callee.
    #[cold]
    pub fn make_shortcuts(mut self, cx: &Context<'a>) {
        let mut callers = self.first.take();
        while let Some(function) = callers {
            function.shortcut.set(Some(function));
            callers = function.link.replace(self.first.replace(function));
        }
        self.takes_shortcuts = true;
        for function in self.functions().filter(|function| function.globals.get().0 == function.globals.get().1) {
            let (start, end) = function.calls.get();
            let mut callees = cx.functions.calls.range(start, end).filter_map(|id| self.callee(cx, id));
            let first = callees.next();
            if callees.all(|other| first.is_some_and(|first| first.id == other.id)) {
                function.shortcut.set(first);
            }
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn search(&mut self, cx: &Context<'a>, root: &'a Function<'a>) -> Check {
        let visit = cx.functions.visits.get();
        let enter = |function: &'a Function<'a>, caller| {
            function.visit.set(visit);
            function.reached_by.set(0);
            function.next_call.set(function.calls.get().0);
            function.link.set(caller);
            Some(function)
        };
        let mut current = if root.visit.get() == visit { None } else { enter(root, None) };
        while let Some(function) = current {
            let call = function.next_call.get();
            if call == function.calls.get().1 {
                function.next_call.set(u32::MAX);
                current = function.link.replace(self.first.replace(function));
                continue;
            }
            function.next_call.set(call + 1);
            cx.spend(1)?;
            match cx.functions.calls.get(call).and_then(|id| self.callee(cx, id)) {
                Some(callee) if callee.visit.get() != visit => current = enter(callee, current),
                Some(callee) if callee.next_call.get() != u32::MAX => self.on_cycle = Some(callee.id),
                _ => {}
            }
        }
        Ok(())
    }

    /// One round is enough unless there is a cycle.
    #[inline(never)]
    fn push_down(&self, cx: &Context<'a>) -> Check {
        loop {
            let mut changed = false;
            for function in self.functions() {
                let (bits, (start, end)) = (function.reached_by.get(), function.calls.get());
                cx.spend((end - start) as usize)?;
                for callee in cx.functions.calls.range(start, end).filter_map(|id| self.callee(cx, id)) {
                    changed |= bits & !callee.reached_by.replace(callee.reached_by.get() | bits) != 0;
                }
            }
            if !changed || self.on_cycle.is_none() {
                return Ok(());
            }
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn check_recursion(&self, cx: &Context) -> Check {
        let Some(function) = self.on_cycle.filter(|_| forbids_recursion(cx)) else { return Ok(()) };
        cx.at.set(cx.def(function).offset);
        cx.broken(if cx.is_vulkan() { &NoRecursion } else { &KernelDoesNotRecurse }, [function])
    }
}

impl<'a> Context<'a> {
    /// Rereads a function, up to its OpFunctionEnd.
    pub(crate) fn body_of(&self, function: &Function) -> impl Iterator<Item = Inst<'a>> + use<'_, 'a> {
        let def = self.def(function.id);
        self.instructions(def.offset).take_while(move |inst| def.op == Op::Function && inst.op != Op::FunctionEnd)
    }
}

/// Reports the first restriction that an entry point runs into.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn settle_restrictions(cx: &Context) -> Check {
    if seldom!(!cx.functions.restrictions.is_empty()) { find_restricted(cx) } else { Ok(()) }
}

#[inline(never)]
fn find_restricted(cx: &Context) -> Check {
    Reach::of(
        cx,
        cx.functions.entry_points.iter().map(|entry| (entry.function, entry.function.conditions.get().0.into())),
    )?;
    for restriction in cx.functions.restrictions.iter() {
        let function = restriction.function;
        if function.visit.get() == cx.functions.visits.get()
            && restriction.forbidden.has(Conditions(function.reached_by.get() as u32))
        {
            cx.report(restriction.diagnostic)?;
        }
    }
    Ok(())
}
