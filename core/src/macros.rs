//! The macros that rules are written with.

/// Declares a file's rules, as statics and as the list `RULES`.
///
/// An entry is `Name ["VUID"] stricter("clause"): "message";`, where the VUID and the clause are optional.
/// The message's placeholders are listed at [`Rule::message`](crate::Rule::message).
macro_rules! rules {
    ($($name:ident $([$vuid:literal])? $(stricter($clause:literal))?: $message:literal;)*) => {
        $(
            #[allow(non_upper_case_globals)]
            pub(crate) static $name: $crate::Rule = $crate::Rule {
                #[cfg(feature = "names")]
                text: concat!(stringify!($name), "\0", $($vuid,)? "\0", wording!($message, $($clause)?)),
                code: $crate::Rule::code_for(stringify!($name), !concat!($($clause)?).is_empty()),
                #[cfg(feature = "defmt")]
                interned: || interned!($message),
            };
        )*
        pub(crate) static RULES: &[&$crate::Rule] = &[$(&$name),*];
    };
}

/// An expansion of its own gives each use its own symbol, even where two rules are worded alike.
#[cfg(feature = "defmt")]
macro_rules! interned {
    ($message:literal) => {
        defmt::intern!($message)
    };
}

#[cfg(feature = "messages")]
macro_rules! wording {
    ($message:literal, $($clause:literal)?) => { concat!($message, "\0", $($clause)?) };
}

#[cfg(all(feature = "names", not(feature = "messages")))]
macro_rules! wording {
    ($($text:tt)*) => {
        ""
    };
}

/// States what must hold, the rule that says so, and a value for each placeholder of its message.
///
/// A broken rule returns from the function, unless it is a stricter one: that is noted, and checking goes on.
macro_rules! require {
    ($cx:expr, $holds:expr, $rule:expr $(, $arg:expr)* $(,)?) => {{
        let holds: bool = $holds;
        if !holds {
            core::hint::cold_path();
            $cx.broken(&$rule, [$(u32::from($arg)),*])?;
        }
    }};
}

/// Returns with a broken rule, where checking cannot go on.
macro_rules! fail {
    ($cx:expr, $rule:expr $(, $arg:expr)* $(,)?) => {{
        core::hint::cold_path();
        return Err($cx.fail(&$rule, [$(u32::from($arg)),*]));
    }};
}

/// A condition that seldom holds. Small modules run each path once, so the usual one should not jump.
macro_rules! seldom {
    ($holds:expr) => {
        if $holds {
            core::hint::cold_path();
            true
        } else {
            false
        }
    };
}

/// Declares a set of flags.
macro_rules! flags {
    ($(#[$doc:meta])* $type:ident: $bits:ty { $($(#[$each:meta])* $name:ident = $bit:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) struct $type(pub $bits);

        impl $type {
            #[allow(dead_code)]
            pub const NONE: Self = Self(0);
            $($(#[$each])* pub const $name: Self = Self(1 << $bit);)*
        }

        bit_operators!($type);
    };
}

/// Whether an opcode is one of those named.
macro_rules! among {
    ($op:expr, $($name:ident)|+) => { matches!($op, $($crate::grammar::Op::$name)|+) };
}

/// Marks a call off the usual path of a rule that has a `quick` arm. See [`Context::quickly`](crate::tables::Context::quickly).
macro_rules! rare {
    ($cx:expr, $call:expr) => {{
        core::hint::cold_path();
        $cx.leave_quick()?;
        $call
    }};
}

/// Runs the body for each id that the pass checks. For a known opcode the first two are spelt out, because a loop is
/// unrolled too late for its look-ups to be shared with the rule's.
macro_rules! each_id {
    ($is_known:expr, $plan:expr, $operands:expr, |$index:pat_param, $id:ident| $body:block) => {
        let spelt = if $is_known { usize::from($plan.ids).min(2) } else { 0 };
        if let (1.., $index, &[$id, ..]) = (spelt, 0, $operands) $body
        if let (2.., $index, &[_, $id, ..]) = (spelt, 1, $operands) $body
        if usize::from($plan.ids) > spelt || $plan.tail == $crate::decode::Tail::Ids {
            for ($index, &$id) in (spelt..).zip($crate::decode::from($plan.ids_of($operands), spelt)) $body
        }
    };
}
