//! What nearly every file of rules imports.

pub(crate) use crate::Feature;
pub(crate) use crate::arena::Check;
pub(crate) use crate::class::Class;
pub(crate) use crate::conditions::Conditions;
pub(crate) use crate::decode::{Id, Place, Text, Traits};
pub(crate) use crate::grammar::*;
pub(crate) use crate::tables::{Context, Flags, Holds, Inst, Type};
