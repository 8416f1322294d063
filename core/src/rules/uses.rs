//! Limits on who may use a result. A definition asks for these by setting `Flags::WATCHED`.

use super::entry::stages;
use super::prelude::*;
use super::{decorations, images, memory, pointers, rays};
use crate::tables::{Block, Def, DistantUse, LATER_BLOCK, NO_BLOCK, Scratch};

rules! {
    UsedInItsFunction: "{id} belongs to another function";
    FunctionUsedAsFunction: "{id} is a function, which {Op} cannot take";
    FunctionTypeUsedByFunction: "{id} is a function type, which {Op} cannot take";
    StorageOnlyValueUse: "{id} holds 8- or 16-bit data that the module's capabilities only let it store, copy and convert, not use in {Op}";
}

/// A use of a watched id, as the operand at `index`.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn watched(cx: &Context, user: &Inst, traits: Traits, index: usize, id: Id) -> Check {
    let def = cx.def(id);
    if def.flags.has(Flags::STORAGE_ONLY) {
        let may_use = among!(user.op, Store | CopyObject | FConvert | UConvert | SConvert | Decorate | DecorateId);
        require!(cx, may_use, StorageOnlyValueUse, id, user.op);
    }
    if def.flags.has(Flags::DECORATED) && !among!(def.op, Variable | Function) {
        decorations::targets::used(cx, user, traits, index, id)?;
    }
    match def.op {
        _ if def.flags.has(Flags::TYPE) => watched_type(cx, user.op, traits, cx.ty(id)),
        Op::Variable | Op::UntypedVariableKHR => stages::global_used(cx, user, id),
        _ if def.flags.has(Flags::CARRIER | Flags::STAGE_BOUND) => stages::global_used(cx, user, id),
        // A phi that may take sampled images at all may take one from a back edge.
        Op::SampledImage if def.offset > user.offset => Ok(()),
        Op::SampledImage => images::types::combination_used(cx, user.op, id),
        Op::Load => memory::access::loaded_value_used(cx, user, id),
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            pointers::chain_used(cx, user, traits, index, id)
        }
        Op::RawAccessChainNV => memory::chains::raw_chain_used(cx, user, traits, index, id),
        Op::Function => function(cx, user, traits, id),
        _ => Ok(()),
    }
}

/// The names and annotations of a storage-only value come before its definition, so they are judged there.
pub(crate) fn before_definition(cx: &Context, inst: &Inst) -> Check {
    require!(cx, !cx.is(inst.result, Flags::NAMED), StorageOnlyValueUse, inst.result, Op::Name);
    for op in decorations::annotators(cx, &cx.decorations(inst.result)) {
        require!(cx, among!(op, Decorate | DecorateId), StorageOnlyValueUse, inst.result, op);
    }
    Ok(())
}

/// A use of a watched type, as an operand or as a result type.
pub(crate) fn watched_type(cx: &Context, user: Op, traits: Traits, ty: &Type) -> Check {
    if ty.op == Op::TypeFunction {
        let is_pointed_to = user == Op::TypePointer && cx.has(Capability::FunctionPointersINTEL);
        let may_mention = Traits::NON_SEMANTIC | Traits::DESCRIBES.when(user != Op::ExtInst);
        let may_use = among!(user, Function | AsmINTEL) || is_pointed_to || traits.has(may_mention);
        require!(cx, may_use, FunctionTypeUsedByFunction, ty, user);
    }
    rays::type_used(cx, user, ty)?;
    if ty.storage == StorageClass::PhysicalStorageBuffer && !traits.has(Traits::TAKES_TYPES) {
        pointers::address_made(cx, user, cx.ty(ty.id))?;
    }
    if cx.is(ty.id, Flags::STAGE_BOUND) && cx.is_in(Place::FUNCTION) { stages::mentioned(cx, ty.id) } else { Ok(()) }
}

fn function(cx: &Context, user: &Inst, traits: Traits, id: Id) -> Check {
    let takes_functions = among!(
        user.op,
        FunctionCall
            | EnqueueKernel
            | GetKernelNDrangeSubGroupCount
            | GetKernelNDrangeMaxSubGroupSize
            | GetKernelWorkGroupSize
            | GetKernelPreferredWorkGroupSizeMultiple
            | GetKernelLocalSizeForSubgroupCount
            | GetKernelMaxNumSubgroups
            | CooperativeMatrixPerElementOpEXT
            | CooperativeMatrixReduceEXT
            | CooperativeMatrixLoadTensorNV
    );
    require!(
        cx,
        takes_functions || traits.has(Traits::NON_SEMANTIC | Traits::DESCRIBES),
        FunctionUsedAsFunction,
        id,
        user.op
    );
    Ok(())
}

/// Whether the id is defined in an earlier function, or in an earlier block other than the first.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn is_distant(cx: &Context, def: Def) -> bool {
    let body = &cx.body;
    seldom!(is_within(def, body.earlier.get()))
        && (is_within(def, body.earlier_blocks.get()) || is_within(def, body.earlier_functions.get()))
}

#[cfg_attr(feature = "fast", inline(always))]
fn is_within(def: Def, (start, len): (u32, u32)) -> bool {
    def.offset.wrapping_sub(start) < len
}

#[inline(never)]
pub(crate) fn distant(cx: &Context, id: Id) -> Check {
    let def = cx.def(id);
    if is_within(def, cx.body.earlier_blocks.get()) {
        in_earlier_block(cx, def, id)
    } else {
        in_earlier_function(cx, id)
    }
}

/// How far the nearest of an instruction's operands is defined from the start of `Body::earlier`.
#[derive(Clone, Copy)]
pub(crate) struct Nearest(u32);

impl Nearest {
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn with(self, cx: &Context, def: Def) -> Self {
        Self(self.0.min(def.offset.wrapping_sub(cx.body.earlier.get().0)))
    }

    /// Whether the operands need [`track`].
    #[inline(always)]
    pub fn may_be_distant(self, cx: &Context) -> bool {
        self.0 < cx.body.earlier.get().1
    }
}

/// Follows up the distant among the ids that the pass checks, in an instruction that is otherwise checked.
#[inline(never)]
pub(crate) fn track(scratch: Scratch, ids: &[Id]) -> Check {
    let quick = &Context::ordinary(scratch).quickly();
    let is_done = ids.iter().all(|&id| match quick.within_bound(id) {
        Some(def) if is_within(def, quick.body.earlier_blocks.get()) => in_earlier_block(quick, def, id).is_ok(),
        Some(def) => !is_within(def, quick.body.earlier_functions.get()),
        None => false,
    });
    if is_done { Ok(()) } else { track_unusual(scratch, ids) }
}

#[cold]
#[inline(never)]
fn track_unusual(scratch: Scratch, ids: &[Id]) -> Check {
    let cx = &Context::ordinary(scratch);
    ids.iter().filter(|&&id| is_distant(cx, cx.def(id))).try_for_each(|&id| distant(cx, id))
}

/// A use of a result from an earlier block. Dominance is tested at the function's end.
#[cfg_attr(feature = "fast", inline(always))]
fn in_earlier_block<'a>(cx: &Context<'a>, def: Def<'a>, id: Id) -> Check {
    let (defined_in, used_in) = (cx.slot(def), cx.body.block.get());
    let Some(block) = cx.body.blocks.cells().get(defined_in as usize) else { return Ok(()) };
    if block.get().last_user != used_in && def.op != Op::Label {
        cx.push(&cx.body.distant_uses, DistantUse { id, offset: cx.at.get(), defined_in, used_in })?;
        block.update(|block| Block { last_user: used_in, ..block });
    }
    Ok(())
}

/// A use of a result that stands in or between earlier functions.
#[cold]
fn in_earlier_function(cx: &Context, id: Id) -> Check {
    let (def, used_in) = (cx.def(id), cx.body.block.get());
    if cx.is_in(Place::GRAPH) {
        return super::tensors::graphs::distant_use(cx, id);
    }
    if def.op == Op::Function || cx.slot(def) == NO_BLOCK || used_in == NO_BLOCK {
        return Ok(());
    }
    require!(cx, !among!(def.op, Label | FunctionParameter), UsedInItsFunction, id);
    cx.push(&cx.body.distant_uses, DistantUse { id, offset: cx.at.get(), defined_in: NO_BLOCK, used_in }).map(drop)
}

/// Whether this build has the rules of an instruction that may name a later value.
pub(crate) const HAS_FORWARD_VALUES: bool = Feature::DebugInfo.is_on() || Feature::Tensors.is_on();

/// A use of an id that is defined later. Other instructions that may do this take only functions there.
#[inline(always)]
pub(crate) fn forward(cx: &Context, user: &Inst, id: Id) -> Check {
    let takes_values = among!(user.op, ExtInstWithForwardRefsKHR | CooperativeMatrixLoadTensorNV);
    if HAS_FORWARD_VALUES && takes_values && cx.is_in(Place::BLOCK) {
        let used = DistantUse { id, offset: user.offset, defined_in: LATER_BLOCK, used_in: cx.body.block.get() };
        cx.push(&cx.body.distant_uses, used)?;
    }
    Ok(())
}

/// At the module's end: what a function named and left undefined cannot be part of a later one.
#[inline(always)]
pub(crate) fn awaited(cx: &Context) -> Check {
    for (id, offset) in cx.functions.awaited.iter().take_while(|_| HAS_FORWARD_VALUES) {
        core::hint::cold_path();
        let def = cx.def(id);
        cx.at.set(offset);
        require!(cx, def.op == Op::Function || cx.slot(def) == NO_BLOCK, UsedInItsFunction, id);
    }
    Ok(())
}
