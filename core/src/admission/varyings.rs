//! The inputs and outputs of an entry point, with each struct taken apart into its members.

use super::reflect::RECORD;
use super::{Scalar, Varying, sizes};
use crate::arena::{Blank, Lender, List, Stack, sort_by};
use crate::rules::entry::{interfaces, locations};
use crate::rules::prelude::*;
use crate::tables::{Decorations, EntryPoint, Variable};

type Varyings<'s> = &'s [Varying<'s>];

/// The inputs, and the outputs.
#[inline(always)]
pub(super) fn of<'s, 'a>(
    cx: &Context<'a>,
    lender: Lender<'s, 'a>,
    entry: &EntryPoint<'a>,
) -> Check<(Varyings<'s>, Varyings<'s>)> {
    let listed = || interfaces::variables(cx, entry).filter(|variable| variable.is_input_or_output());
    let (mut input_count, mut output_count) = (0u32, 0u32);
    for variable in listed() {
        let ty = locations::per_vertex_type(cx, entry.model, variable);
        let count = if variable.storage == StorageClass::Input { &mut input_count } else { &mut output_count };
        *count = count.saturating_add(if ty.op == Op::TypeStruct { ty.count } else { 1 });
    }
    cx.spend((input_count.saturating_add(output_count) as usize).saturating_mul(RECORD))?;
    let (mut inputs, mut outputs) = (lender.stack(input_count)?, lender.stack(output_count)?);
    for variable in listed() {
        add(
            cx,
            lender,
            entry.model,
            variable,
            if variable.storage == StorageClass::Input { &mut inputs } else { &mut outputs },
        )?;
    }
    Ok((sorted(inputs.into_items()), sorted(outputs.into_items())))
}

#[inline(never)]
fn sorted<'s>(all: &'s mut [Varying<'s>]) -> Varyings<'s> {
    sort_by(all, |a, b| (a.place(), a.id, a.member) < (b.place(), b.id, b.member));
    all
}

impl Varying<'_> {
    /// What the inputs and the outputs are sorted by.
    #[inline(always)]
    pub(super) fn place(&self) -> u64 {
        self.location.map_or(u64::MAX, |location| u64::from(location) << 2 | u64::from(self.component & 3))
    }
}

#[inline(always)]
fn add<'s, 'a>(
    cx: &Context<'a>,
    lender: Lender<'s, 'a>,
    model: ExecutionModel,
    variable: &Variable<'a>,
    all: &mut Stack<Varying<'s>>,
) -> Check {
    let ty = locations::per_vertex_type(cx, model, variable);
    let mut whole = Varying { id: variable.id, ..Varying::default() };
    decorate(cx, &mut whole, variable.decorations);
    if ty.op != Op::TypeStruct {
        describe(cx, lender, &mut whole, ty)?;
        all.push(whole);
        return Ok(());
    }
    for (index, member) in (0..).zip(cx.members(ty)) {
        let mut part = Varying { member: Some(index), ..whole };
        decorate(cx, &mut part, ty.member_decorations(index));
        describe(cx, lender, &mut part, member)?;
        whole.location = part.location.map(|location| location.saturating_add(member.locations));
        all.push(part);
    }
    Ok(())
}

#[inline(always)]
fn decorate(cx: &Context, varying: &mut Varying, own: Decorations) {
    varying.location = own.value(cx, Decoration::Location).or(varying.location);
    varying.built_in = own.value(cx, Decoration::BuiltIn).map(BuiltIn).or(varying.built_in);
    varying.component = own.value(cx, Decoration::Component).unwrap_or(varying.component);
    varying.index = own.value(cx, Decoration::Index).unwrap_or(varying.index);
    varying.stream = own.value(cx, Decoration::Stream).unwrap_or(varying.stream);
    varying.is_patch |= own.has(cx, Decoration::Patch);
    varying.is_per_primitive |= own.has(cx, Decoration::PerPrimitiveEXT);
}

#[inline(always)]
fn describe<'s, 'a>(cx: &Context<'a>, lender: Lender<'s, 'a>, varying: &mut Varying<'s>, ty: &'a Type<'a>) -> Check {
    let (leaf, elements) = sizes::elements(cx, ty)?;
    (varying.scalar, varying.width, varying.elements) =
        (Scalar::of(leaf), leaf.width, ty.is_array().then_some(elements));
    (varying.rows, varying.columns) = match leaf.op {
        Op::TypeMatrix => (leaf.element().count, leaf.count),
        Op::TypeStruct => (1, 1),
        _ => (leaf.count, 1),
    };
    varying.locations = if varying.location.is_some() { ty.locations } else { 0 };
    if leaf.op == Op::TypeStruct || ty.unarrayed().is_array() {
        varying.shape = shape(cx, lender, ty)?;
    }
    Ok(())
}

/// Each type's class and count, level by level. The counts tell which types are whose parts.
#[cold]
fn shape<'s, 'a>(cx: &Context<'a>, lender: Lender<'s, 'a>, root: &'a Type<'a>) -> Check<&'s [u32]> {
    let (types, mut next) = (List::BLANK, 0);
    cx.spend(2 * RECORD)?;
    cx.push(&types, root)?;
    while let Some(ty) = types.get(next) {
        next += 1;
        let parts = if ty.op == Op::TypeStruct { ty.operands } else { ty.operands.get(..1).unwrap_or_default() };
        if among!(ty.op, TypeStruct | TypeArray | TypeMatrix) {
            cx.spend(parts.len() * RECORD)?;
            parts.iter().try_for_each(|&id| cx.push(&types, cx.ty(id)).map(drop))?;
        }
    }
    let words = lender.slice(types.len() as usize, |index| {
        types.get(index as u32).map_or([0; 2], |ty| [ty.class.count(0).0, ty.count])
    })?;
    Ok(words.as_flattened())
}
