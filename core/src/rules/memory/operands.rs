//! Memory operands (section 3.2.25).

use crate::rules::prelude::*;
use crate::rules::scopes;
use StorageClass as In;

rules! {
    AddressAccessIsAligned ["VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708"]:
        "an access through a PhysicalStorageBuffer pointer needs the Aligned operand";
    AlignmentIsPowerOfTwo: "alignment {n} must be a power of two";
    AlignmentCoversScalars ["VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314"]:
        "alignment {n} is less than the largest scalar accessed, of {n} bytes";
    UntypedAlignmentCoversScalars ["VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "alignment {n} is less than the largest scalar stored, of {n} bytes";
    MemoryOperandFitsAccess: "{MemoryAccess} does not apply to this access by {Op}";
    SharedAccessIsNonPrivate: "MakePointerAvailable and MakePointerVisible need NonPrivatePointer";
    NonPrivateStorage: "NonPrivatePointer does not apply to {StorageClass}";
}

/// What an access does to its memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    Both,
}

fn largest_scalar(ty: &Type) -> u32 {
    match ty.holds {
        holds if holds.has(Holds::WIDE | Holds::BUFFER_ADDRESS | Holds::LOGICAL_POINTER) => 8,
        holds if holds.has(Holds::WORD) => 4,
        holds if holds.has(Holds::INT16 | Holds::FLOAT16 | Holds::BFLOAT16) => 2,
        _ => 1,
    }
}

/// Checks the decoded memory operands at `index`, which may be left out, for an access through a pointer of
/// this type. Returns the index of the operand after them.
#[inline(never)]
pub(crate) fn check(cx: &Context, inst: &Inst, index: usize, pointer: &Type, access: Access) -> Check<usize> {
    let [mask, alignment] = inst.skip(index).args();
    let (mask, is_address) = (MemoryAccess(mask), pointer.storage == In::PhysicalStorageBuffer);
    let mut next = index + 1 + usize::from(mask.has(MemoryAccess::Aligned));
    for (bit, excluded) in
        [(MemoryAccess::MakePointerAvailable, Access::Read), (MemoryAccess::MakePointerVisible, Access::Write)]
    {
        if mask.has(bit) {
            require!(cx, access != excluded, MemoryOperandFitsAccess, bit, inst.op);
            require!(cx, mask.has(MemoryAccess::NonPrivatePointer), SharedAccessIsNonPrivate);
            scopes::memory(cx, inst, inst.arg(next).unwrap_or_default())?;
            next += 1;
        }
    }
    let is_shared = matches!(
        pointer.storage,
        In::Uniform
            | In::Workgroup
            | In::CrossWorkgroup
            | In::Generic
            | In::Image
            | In::StorageBuffer
            | In::PhysicalStorageBuffer
    );
    require!(cx, is_shared || !mask.has(MemoryAccess::NonPrivatePointer), NonPrivateStorage, pointer.storage);
    if mask.has(MemoryAccess::Aligned) {
        require!(cx, alignment.is_power_of_two(), AlignmentIsPowerOfTwo, alignment);
    }
    if is_address {
        require!(cx, mask.has(MemoryAccess::Aligned), AddressAccessIsAligned);
        let least = largest_scalar(if pointer.op == Op::TypePointer { pointer.element() } else { inst.ty });
        require!(cx, alignment >= least, AlignmentCoversScalars, alignment, least);
        if let (Op::Store, [_, object]) = (inst.op, inst.args()) {
            let least = largest_scalar(cx.type_of(object));
            require!(cx, alignment >= least || !cx.is_vulkan(), UntypedAlignmentCoversScalars, alignment, least);
        }
    }
    Ok(next + (mask & (MemoryAccess::AliasScopeINTELMask | MemoryAccess::NoAliasINTELMask)).0.count_ones() as usize)
}

/// Decodes and checks the memory operands that end an OpLoad or an OpStore.
#[inline(always)]
pub(super) fn last(cx: &Context, inst: &Inst, index: usize, pointer: &Type, access: Access) -> Check {
    let is_plain = !seldom!(inst.operands.len() > index)
        || match *inst.from(index) {
            [0] => true,
            [mask, alignment] => MemoryAccess(mask) == MemoryAccess::Aligned && alignment.is_power_of_two(),
            _ => false,
        };
    if is_plain && pointer.storage != In::PhysicalStorageBuffer {
        Ok(())
    } else {
        rare!(cx, unusual(cx, inst, index, pointer, access))
    }
}

#[inline(never)]
fn unusual(cx: &Context, inst: &Inst, index: usize, pointer: &Type, access: Access) -> Check {
    let expected = [Operand { kind: Kind::MemoryAccess, quantity: Quantity::Optional }];
    crate::rules::operands::list(cx, inst, Traits::DECODES_ITSELF, &expected, inst.from(index))?;
    check(cx, inst, index, pointer, access).map(drop)
}
