//! Access chains, array lengths and comparisons: what is worked out from a pointer without touching memory.

use super::explicit_layout;
use super::roots::{Through, root};
use crate::rules::prelude::*;
use crate::rules::{pointers, signature};
use crate::tables::kinds;
use StorageClass as In;

rules! {
    ChainResultIsPointer: "result type {id} must be an {Op}";
    ChainKeepsStorage: "base {id} must be a pointer into the result's storage class, {StorageClass}, and typed if the chain is";
    ChainIndexesWithinLimit: "the access chain has {n} indexes, over the limit of {n}";
    ChainIndexNotNegative: "index {id} is negative, which a logical pointer does not allow";
    ChainMemberExists: "index {id} must be a constant that selects a member of {id}";
    ChainStepsIntoComposite: "index {id} is one too many, as {id} has no parts";
    ChainEndsAtPointee: "result type {id} must point to {id}, which the indexes select";
    BaseTypeIsData: "base type {id} must be a type other than a pointer";
    BlockArrayBaseIsVariable stricter("SPV_KHR_untyped_pointers, OpUntypedAccessChainKHR"):
        "base type {id} is an array of blocks, so base {id} must be a variable";
    BaseTypeKeepsBlockArray: "base type {id} and the type of variable {id} must be the same, as one is an array of blocks";
    ElementIsInteger stricter("SPIR-V 3.3.8, OpInBoundsPtrAccessChain"): "element {id} must be an integer scalar";
    BlockIsNoElement: "element {id} must be zero, as the base points to a block";
    ElementHasStride: "pointer type {id} needs an ArrayStride, to step through {StorageClass}";
    ElementStorage ["VUID-StandaloneSpirv-Base-07650"]: "Vulkan has no pointer arithmetic in {StorageClass}";
    WorkgroupElementEnabled ["VUID-StandaloneSpirv-Base-07651"]: "pointer arithmetic in {StorageClass} needs the VariablePointers capability";
    BufferElementEnabled ["VUID-StandaloneSpirv-Base-07652"]: "pointer arithmetic in {StorageClass} needs a variable-pointer capability";
    SpecializedChainFits stricter("SPIR-V 3.3.7, OpSpecConstantOp"):
        "an access chain takes a pointer and integers, and gives a pointer into the same storage class";
    RawChainResult: "result type {id} must point into a buffer, and not to an array, a matrix or a struct";
    RawChainKeepsStorage stricter("SPV_NV_raw_access_chains"): "base {id} must be a pointer into {StorageClass}, as the result is";
    RawStrideIsConstant: "stride {id} must be an integer OpConstant, and not zero with RobustnessPerElementNV";
    RawRobustnessFits: "a raw access chain takes one kind of robustness at most, and none in PhysicalStorageBuffer";
    LengthOfLastMember: "member {n} of {id} must be a runtime array that ends a struct";
    UniformBlockHasNoLength ["VUID-StandaloneSpirv-OpArrayLength-11805"]: "the length of an array in Uniform block {id} cannot be asked for";
    ComparedStorage: "{Op} cannot take pointers into {StorageClass}, with this addressing model and these capabilities";
    RawChainOnlyAccessed stricter("SPV_NV_raw_access_chains"):
        "raw access chain {id} can only be loaded from and stored to, with the Aligned operand";
    RawChainBaseIsBuffer stricter("SPV_NV_raw_access_chains"):
        "base {id} must point to a Block in StorageBuffer or a BufferBlock in Uniform, or to an array of them";
}

pub(crate) fn is_untyped(op: Op) -> bool {
    among!(
        op,
        UntypedAccessChainKHR
            | UntypedInBoundsAccessChainKHR
            | UntypedPtrAccessChainKHR
            | UntypedInBoundsPtrAccessChainKHR
    )
}

pub(crate) fn is_chain(op: Op) -> bool {
    among!(op, AccessChain | InBoundsAccessChain) || has_element(op) || is_untyped(op)
}

pub(crate) fn has_element(op: Op) -> bool {
    among!(op, PtrAccessChain | InBoundsPtrAccessChain | UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR)
}

/// The base of any checked access chain, the type that it starts from, and its indexes.
pub(crate) fn parts<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> (Id, &'a Type<'a>, &'a [Id]) {
    let ([first, second], skipped) = (inst.args(), usize::from(has_element(inst.op)));
    if is_untyped(inst.op) {
        (second, cx.ty(first), inst.from(2 + skipped))
    } else {
        (first, cx.type_of(first).element(), inst.from(1 + skipped))
    }
}

/// Whether a checked access chain starts at, passes through or ends at a matrix.
pub(crate) fn meets_matrix<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> bool {
    let (_, mut ty, indexes) = parts(cx, inst);
    for &index in indexes {
        ty = match ty.op {
            Op::TypeMatrix => break,
            Op::TypeStruct => cx.member(ty, cx.integer(index).unwrap_or_default() as u32),
            _ => ty.element(),
        };
    }
    ty.op == Op::TypeMatrix
}

/// The type that the indexes select.
#[inline(always)]
fn walk<'a>(cx: &Context<'a>, mut ty: &'a Type<'a>, indexes: &[Id], storage: StorageClass) -> Check<&'a Type<'a>> {
    let limit = cx.options.limits.access_chain_indexes;
    require!(cx, indexes.len() <= limit as usize, ChainIndexesWithinLimit, indexes.len() as u32, limit);
    for &index in indexes {
        let def = cx.def(index);
        let index_type = signature::typed(cx, index, Class::INT)?;
        let [word] = crate::decode::first(crate::decode::from(cx.words(), def.offset as usize + 3));
        let is_plain = def.op == Op::Constant && index_type.width == 32 && word as i32 >= 0;
        let value = match def.op {
            _ if !seldom!(!is_plain) => word,
            Op::Constant | Op::ConstantNull | Op::ConstantSizeOfEXT => rare!(cx, unusual_constant(cx, index, storage)?),
            Op::SpecConstant | Op::SpecConstantOp if cx.specializer().is_some() => {
                rare!(cx, unusual_constant(cx, index, storage).map(|_| u32::MAX)?)
            }
            _ => u32::MAX,
        };
        ty = if ty.op == Op::TypeStruct {
            require!(cx, value < ty.count, ChainMemberExists, index, ty);
            cx.member(ty, value)
        } else {
            let has_parts = among!(ty.op, TypeVector | TypeMatrix | TypeArray | TypeRuntimeArray)
                || among!(
                    ty.op,
                    TypeVectorIdEXT | TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV | TypeNodePayloadArrayAMDX
                );
            require!(cx, has_parts, ChainStepsIntoComposite, index, ty);
            ty.element()
        };
    }
    Ok(ty)
}

/// The value of an index, or `u32::MAX` if it can select no member.
#[inline(never)]
fn unusual_constant(cx: &Context, index: Id, storage: StorageClass) -> Check<u32> {
    let value = cx.signed_integer(index).unwrap_or(i64::MAX);
    let is_logical = cx.limits_pointers() && storage != In::PhysicalStorageBuffer;
    require!(cx, value >= 0 || !is_logical || cx.type_of(index).is(Class::UINT), ChainIndexNotNegative, index);
    Ok(value.try_into().unwrap_or(u32::MAX))
}

#[inline(always)]
fn typed<'a>(cx: &Context<'a>, inst: &Inst<'a>, indexes: &[Id]) -> Check {
    let ([id], result) = (inst.args(), inst.ty);
    let base = cx.type_of(id);
    require!(cx, result.op == Op::TypePointer, ChainResultIsPointer, result, Op::TypePointer);
    require!(cx, base.op == Op::TypePointer && base.storage == result.storage, ChainKeepsStorage, id, result.storage);
    let selected = walk(cx, base.element(), indexes, result.storage)?;
    require!(cx, cx.are_same(selected, result.element()), ChainEndsAtPointee, result, selected);
    if result.storage == In::PhysicalStorageBuffer {
        rare!(cx, pointers::address_derived(cx, inst)?);
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn chain<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    typed(cx, inst, inst.from(1))
}

#[inline(always)]
pub(crate) fn in_bounds_element_chain<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    let [_, element] = inst.args();
    require!(cx, cx.type_of(element).is(Class::INT), ElementIsInteger, element);
    typed(cx, inst, inst.from(2))
}

pub(crate) fn element_chain<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    let [base, element] = inst.args();
    typed(cx, inst, inst.from(2))?;
    arithmetic(cx, inst, cx.type_of(base), cx.type_of(base).element(), element)
}

/// The Element operand, which steps from the base to another object of this type.
fn arithmetic(cx: &Context, inst: &Inst, base: &Type, data: &Type, element: Id) -> Check {
    signature::typed(cx, element, Class::INT)?;
    require!(cx, !data.is_block() || cx.integer(element).is_none_or(|value| value == 0), BlockIsNoElement, element);
    let storage = base.storage;
    let is_laid_out = matches!(storage, In::Uniform | In::StorageBuffer | In::PhysicalStorageBuffer | In::PushConstant)
        || storage == In::Workgroup && cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR);
    let has_stride = base.decorations.kinds().has(kinds!(ArrayStride | ArrayStrideIdEXT));
    require!(cx, has_stride || !is_laid_out || !cx.is_shader(), ElementHasStride, base, storage);
    match storage {
        _ if !cx.is_vulkan() || is_untyped(inst.op) => {}
        In::PhysicalStorageBuffer => {}
        In::Workgroup => require!(cx, cx.can_vary(storage), WorkgroupElementEnabled, storage),
        In::StorageBuffer => require!(cx, cx.can_vary(storage), BufferElementEnabled, storage),
        _ => fail!(cx, ElementStorage, storage),
    }
    Ok(())
}

pub(crate) fn untyped_chain<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    let ([base_type, _, element], (id, data, indexes), result) = (inst.args(), parts(cx, inst), inst.ty);
    require!(cx, result.op == Op::TypeUntypedPointerKHR, ChainResultIsPointer, result, Op::TypeUntypedPointerKHR);
    require!(cx, data.exists() && !data.is(Class::POINTER), BaseTypeIsData, base_type);
    let base = cx.type_of(id);
    require!(cx, base.storage == result.storage, ChainKeepsStorage, id, result.storage);

    let variable = cx.definition(root(cx, id, Through::Copies)?);
    let declared = pointers::data_type(cx, &variable);
    let has_blocks = |ty: &Type| ty.op == Op::TypeArray && ty.holds.has(Holds::BLOCK);
    let is_kept = !declared.exists() || declared == data || !has_blocks(declared) && !has_blocks(data);
    require!(cx, is_kept, BaseTypeKeepsBlockArray, data, variable.result);
    // A descriptor heap has no data type, and each chain gives it one.
    let is_declared = declared.exists() || result.storage == StorageClass::UniformConstant;
    require!(cx, is_declared || !has_blocks(data), BlockArrayBaseIsVariable, data, id);

    walk(cx, data, indexes, result.storage)?;
    if has_element(inst.op) {
        arithmetic(cx, inst, base, data, element)?;
    }
    explicit_layout::untyped(cx, result.storage, data)
}

/// An access chain as the operation of OpSpecConstantOp. LLVM's translator gives these any pointee.
pub(crate) fn specialized(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let operands = inst.skip(is_untyped(inst.op).into());
    let [base] = operands.args();
    let keeps_storage = inst.ty.is(Class::POINTER) && cx.type_of(base).storage == inst.ty.storage;
    require!(
        cx,
        keeps_storage && operands.from(1).iter().all(|&index| cx.type_of(index).is(Class::INT)),
        SpecializedChainFits
    );
    Ok(())
}

pub(crate) fn raw_chain(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let ([base, stride, index, offset, mask], result) = (inst.args(), inst.ty);
    let is_buffer = matches!(result.storage, In::StorageBuffer | In::PhysicalStorageBuffer | In::Uniform);
    let fits =
        result.op == Op::TypePointer && is_buffer && !among!(result.element().op, TypeArray | TypeMatrix | TypeStruct);
    require!(cx, fits, RawChainResult, result);
    require!(cx, cx.type_of(base).storage == result.storage, RawChainKeepsStorage, base, result.storage);
    let kind = if result.storage == In::Uniform { Decoration::BufferBlock } else { Decoration::Block };
    let is_block = cx.type_of(base).element().unarrayed().decorations.has(cx, kind);
    require!(cx, is_block || result.storage == In::PhysicalStorageBuffer, RawChainBaseIsBuffer, base);
    signature::typed(cx, index, Class::INT32)?;
    signature::typed(cx, offset, Class::INT32)?;
    let per_element = RawAccessChainOperands(mask).has(RawAccessChainOperands::RobustnessPerElementNV);
    let is_stride =
        cx.op_of(stride) == Op::Constant && cx.integer(stride).is_some_and(|stride| stride != 0 || !per_element);
    require!(cx, is_stride, RawStrideIsConstant, stride);
    require!(cx, mask.count_ones() <= u32::from(result.storage != In::PhysicalStorageBuffer), RawRobustnessFits);
    cx.mark(inst.result, Flags::WATCHED);
    Ok(())
}

/// A use of a raw access chain, as the operand at `index`.
pub(crate) fn raw_chain_used(cx: &Context, user: &Inst, traits: Traits, index: usize, id: Id) -> Check {
    cx.needs(Feature::Vendor)?;
    let mask = MemoryAccess(user.arg(if user.op == Op::Load { 1 } else { 2 }).unwrap_or_default());
    let is_accessed = among!(user.op, Load | Store) && index == 0 && mask.has(MemoryAccess::Aligned);
    require!(cx, is_accessed || traits.has(Traits::NON_SEMANTIC), RawChainOnlyAccessed, id);
    Ok(())
}

pub(crate) fn array_length<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    signature::result(cx, inst, Class::UINT32.or(Class::UINT.bits(64)))?;
    let is_untyped = inst.op == Op::UntypedArrayLengthKHR;
    let ([data], [id, member]) = (inst.args(), inst.skip(is_untyped.into()).args());
    let expected = if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer };
    signature::operand(cx, inst, id, signature::Want::Opaque(expected))?;
    let pointer = cx.type_of(id);
    let data = if is_untyped { cx.ty(data) } else { pointer.element() };
    let is_last = data.op == Op::TypeStruct && member == data.count.wrapping_sub(1);
    require!(cx, is_last && cx.member(data, member).op == Op::TypeRuntimeArray, LengthOfLastMember, member, data);
    let is_uniform_block = pointer.storage == In::Uniform && data.decorations.has(cx, Decoration::Block);
    require!(cx, !is_uniform_block || !cx.is_vulkan(), UniformBlockHasNoLength, data);
    require!(cx, !pointers::is_chosen(cx, id), pointers::flow::VariablePointerHasNoLength, id);
    if is_untyped { explicit_layout::untyped(cx, pointer.storage, data) } else { Ok(()) }
}

pub(crate) fn comparison(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Pointers)?;
    let ([left, right], is_difference) = (inst.args(), inst.op == Op::PtrDiff);
    signature::result(cx, inst, if is_difference { Class::INT } else { Class::BOOL })?;
    let (a, b) = (signature::typed(cx, left, Class::POINTER)?, signature::typed(cx, right, Class::POINTER)?);
    let may_differ = !is_difference && (a.op != Op::TypePointer || b.op != Op::TypePointer);
    require!(cx, a == b || may_differ && a.storage == b.storage, signature::OperandTypesMatch, right, left);
    let is_allowed = match cx.addressing() {
        AddressingModel::Logical => cx.can_vary(a.storage),
        _ => a.storage != In::PhysicalStorageBuffer && (cx.has_variable_pointers() || !cx.has_logical_pointers()),
    };
    require!(cx, is_allowed, ComparedStorage, inst.op, a.storage);
    Ok(())
}
