//! Which instructions may take and give logical pointers and buffer addresses (section 2.16.1).
//!
//! The instructions that always may have `Traits::TAKES_POINTERS` or `Traits::MAKES_POINTERS`, and never get here.

pub(crate) mod flow;
mod slots;

use super::memory::{chains, explicit_layout};
use super::prelude::*;
use StorageClass as In;

rules! {
    LogicalPointerTaken: "{id} is a logical pointer, which {Op} cannot take";
    LogicalPointerMade: "{Op} cannot give a logical pointer";
    PointerMayVary: "{Op} can have a pointer into {StorageClass} only as a variable pointer, which needs StorageBuffer or Workgroup and its capability";
    ArgumentStorage: "argument {id} points into {StorageClass}, which a function cannot take with these capabilities";
    ArgumentIsDeclaration: "argument {id} must be a variable or a parameter, not a pointer derived from one";
    HeldPointerStaysPrivate stricter("SPIR-V 2.16.1"): "a logical pointer can be kept only in Function and Private, not in {StorageClass}";
    AddressesNeedTheirModel stricter("SPIR-V 2.16.1"): "PhysicalStorageBuffer needs the PhysicalStorageBuffer64 addressing model";
    MatrixAddressFromStruct stricter("SPIR-V 2.16.1"): "{id} is the address of matrices, which only an access chain can give, not {Op}";
    MatrixAddressOnlyAccessed ["VUID-StandaloneSpirv-PhysicalStorageBuffer64-04709"] stricter("SPIR-V 2.16.1"):
        "{id} is an address in a matrix, which can be loaded from and stored to, but not used in {Op}";
}

/// The instructions whose result is a variable pointer, whatever their operands are.
fn chooses(op: Op) -> bool {
    among!(op, Select | Phi | FunctionCall | Load | ConstantNull | PtrAccessChain | UntypedPtrAccessChainKHR)
}

/// Whether the id's own instruction makes it a variable pointer.
pub(crate) fn is_chosen(cx: &Context, id: Id) -> bool {
    cx.limits_pointers() && chooses(cx.op_of(id))
}

/// Whether, with Logical addressing, this instruction's result can be loaded from and stored to.
pub(crate) fn can_be_accessed(cx: &Context, op: Op) -> bool {
    op.has(Traits::MAKES_POINTERS) && !among!(op, Undef | ConstantFunctionPointerINTEL)
        || chooses(op) && cx.has_variable_pointers()
}

/// The type that a variable holds, or `no_type` for any other instruction.
pub(crate) fn data_type<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> &'a Type<'a> {
    match (inst.op, inst.args()) {
        (Op::Variable, _) => inst.ty.element(),
        (Op::UntypedVariableKHR, [_, data]) => cx.ty(data),
        _ => &Type::NONE,
    }
}

/// A logical pointer as an operand.
#[cold]
pub(crate) fn taken(cx: &Context, user: &Inst, id: Id) -> Check {
    let storage = cx.type_of(id).storage;
    match user.op {
        op if op.has(Traits::TAKES_POINTERS) => {}
        op if among!(op, ReturnValue | PtrEqual | PtrNotEqual | PtrDiff | Select | Phi | Variable) => {
            require!(cx, cx.can_vary(storage), PointerMayVary, op, storage);
        }
        // Their result is judged instead, after the rules that have a VUID.
        Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR => {}
        op => fail!(cx, LogicalPointerTaken, id, op),
    }
    Ok(())
}

/// A logical pointer as a result.
#[cold]
pub(crate) fn made(cx: &Context, inst: &Inst) -> Check {
    if !inst.op.has(Traits::MAKES_POINTERS) {
        require!(cx, chooses(inst.op) || inst.op == Op::Function, LogicalPointerMade, inst.op);
        require!(cx, cx.can_vary(inst.ty.storage), PointerMayVary, inst.op, inst.ty.storage);
        cx.variables.pointers_vary.set(true);
    }
    Ok(())
}

/// What OpPhi and OpReturnValue need even of the pointers that are not limited otherwise.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn passed_on(cx: &Context, op: Op, ty: &Type) -> Check {
    if ty.is(Class::POINTER) && cx.addressing() == AddressingModel::Logical {
        let is_relaxed = op == Op::ReturnValue && cx.relaxes_logical_pointers();
        require!(cx, cx.has_variable_pointers() || is_relaxed, PointerMayVary, op, ty.storage);
    }
    Ok(())
}

/// An argument of a call.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn argument(cx: &Context, id: Id) -> Check {
    let storage = cx.type_of(id).storage;
    if !cx.is(id, Flags::LOGICAL_POINTER) || cx.can_vary(storage) || storage == In::UniformConstant {
        return Ok(());
    }
    let is_passable = matches!(
        storage,
        In::Function | In::Private | In::Workgroup | In::AtomicCounter | In::TileImageEXT | In::ShaderRecordBufferKHR
    );
    require!(cx, is_passable, ArgumentStorage, id, storage);
    require!(cx, among!(cx.op_of(id), Variable | UntypedVariableKHR | FunctionParameter), ArgumentIsDeclaration, id);
    Ok(())
}

/// A load or a store of `data`, through a pointer that is untyped or points to something unusual.
pub(crate) fn accessed(cx: &Context, id: Id, pointer: &Type, data: &Type) -> Check {
    let is_private = matches!(pointer.storage, In::Function | In::Private);
    let holds_pointer = data.holds.has(Holds::LOGICAL_POINTER) && cx.limits_pointers();
    require!(cx, is_private || !holds_pointer, HeldPointerStaysPrivate, pointer.storage);
    let is_matrix = pointer.op != Op::TypePointer && data.holds.has(Holds::MATRIX);
    require!(cx, !is_matrix || !is_chosen(cx, id), flow::VariablePointerAvoidsMatrices, id);
    Ok(())
}

/// A pointer type into PhysicalStorageBuffer. Its first value has the pointee's layout checked.
#[cold]
pub(crate) fn address_type(cx: &Context, ty: &Type) -> Check {
    cx.needs(Feature::Pointers)?;
    require!(cx, cx.addressing() == AddressingModel::PhysicalStorageBuffer64, AddressesNeedTheirModel);
    cx.mark(ty.id, Flags::WATCHED);
    Ok(())
}

/// An instruction whose result is of a watched pointer type into PhysicalStorageBuffer.
pub(crate) fn address_made<'a>(cx: &Context<'a>, op: Op, ty: &Type<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    if ty.element().is_matrices() {
        let is_derived = among!(op, AccessChain | InBoundsAccessChain | PtrAccessChain);
        require!(cx, is_derived, MatrixAddressFromStruct, ty, op);
    } else {
        cx.unmark(ty.id, Flags::WATCHED);
    }
    explicit_layout::required(cx, ty.storage, ty.element())
}

/// Watches an access chain into PhysicalStorageBuffer if it leads into a matrix, whose stride no type carries.
#[inline(never)]
pub(crate) fn address_derived<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    let (base, data, _) = chains::parts(cx, inst);
    let is_inherited =
        cx.is(base, Flags::WATCHED) && among!(cx.op_of(base), AccessChain | InBoundsAccessChain | PtrAccessChain);
    if is_inherited
        || inst.ty.element().is_matrices()
        || data.holds.has(Holds::MATRIX) && chains::meets_matrix(cx, inst)
    {
        cx.mark(inst.result, Flags::WATCHED);
    }
    Ok(())
}

/// A use of a watched access chain, as the operand at `index`.
pub(crate) fn chain_used(cx: &Context, user: &Inst, traits: Traits, index: usize, id: Id) -> Check {
    cx.needs(Feature::Pointers)?;
    // Front ends also apply atomics and instructions such as Modf straight to a matrix's parts.
    let is_accessed = user.op.has(Traits::TAKES_POINTERS)
        && !among!(user.op, FunctionCall | CopyObject | CopyMemory | CopyMemorySized)
        || user.op == Op::PtrAccessChain;
    let is_kept = user.op == Op::Store && index == 1;
    let is_address = cx.type_of(id).storage == In::PhysicalStorageBuffer;
    require!(
        cx,
        !is_address || is_accessed && !is_kept || traits.has(Traits::NON_SEMANTIC),
        MatrixAddressOnlyAccessed,
        id,
        user.op
    );
    Ok(())
}
