//! Constants and specialization constants (section 3.3.7).

use super::prelude::*;
use super::signature::{self, signatures};
use super::{composites, operands};
use crate::decode::Plan;

rules! {
    LiteralFitsType: "the bits of a literal above its {n}-bit type must be zero, or copies of a signed integer's sign";
    ConstituentIsConstant: "constituent {id} must be a constant or undefined";
    ConstituentIsFixed: "constituent {id} is a specialization constant, so the composite must be one too";
    TypeHasNull: "type {id} has no null value";
    SizeOfDescriptor: "{id} must be a descriptor type";
    DataFillsArray: "type {id} takes {n} words of data, and at least one, not {n}";
    FunctionPointerMatches: "{id} must be a function, of the type that the result points to";
    SpecOperationAllowed: "{Op} cannot be the operation of OpSpecConstantOp";
    SpecOperationEnabled: "{Op} needs the {Capability} capability to be the operation of OpSpecConstantOp";
    DataHasNoStride: "type {id} cannot have an ArrayStride, as constant data is packed";
    SpecOperandIsConstant stricter("SPIR-V 3.3.7, OpSpecConstantOp"): "{id} is a variable, which an operation on constants cannot take";
}

const INT_ARRAY: Class = Class::INT.in_shape(Class::ARRAY);

signatures! { row(Op) {
    ConstantTrue | ConstantFalse | SpecConstantTrue | SpecConstantFalse: () -> Class::BOOL;
    ConstantSampler: () -> Class::SAMPLER;
    ConstantSizeOfEXT: () -> Class::INT32.or(Class::INT.bits(64));
    ConstantFunctionPointerINTEL: () -> Class::POINTER;
    ConstantDataKHR | SpecConstantDataKHR: () -> INT_ARRAY;
}}

/// Checks the last word of a literal of that type.
#[inline(always)]
pub(crate) fn literal(cx: &Context, ty: &Type, last: u32) -> Check {
    let spare = ty.width.wrapping_neg() % 32;
    let extended =
        if ty.is(Class::OF_SINT) { ((last << spare) as i32 >> spare) as u32 } else { last << spare >> spare };
    require!(cx, last == extended, LiteralFitsType, ty.width);
    Ok(())
}

#[inline(always)]
pub(crate) fn number(cx: &Context, inst: &Inst) -> Check {
    signature::result(cx, inst, Class::NUMBER)?;
    if !seldom!(inst.ty.width != 32) {
        return operands::exactly(cx, inst, 1);
    }
    operands::exactly(cx, inst, inst.ty.width.div_ceil(32) as usize)?;
    literal(cx, inst.ty, inst.operands.last().copied().unwrap_or_default())
}

#[inline(always)]
fn constant_operands(cx: &Context, inst: &Inst) -> Check {
    for &id in inst.operands {
        let op = cx.op_of(id);
        if seldom!(op != Op::Constant) && !among!(op, ConstantComposite | Undef | PoisonKHR) {
            require!(cx, op.has(Traits::CONSTANT), ConstituentIsConstant, id);
            require!(cx, !op.has(Traits::SPEC_CONSTANT) || inst.op.has(Traits::SPEC_CONSTANT), ConstituentIsFixed, id);
        }
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn composite(cx: &Context, inst: &Inst) -> Check {
    composites::constant_constituents(cx, inst)?;
    constant_operands(cx, inst)
}

pub(crate) fn replicate(cx: &Context, inst: &Inst) -> Check {
    composites::replicate(cx, inst)?;
    constant_operands(cx, inst)
}

pub(crate) fn null(cx: &Context, inst: &Inst) -> Check {
    require!(cx, !inst.ty.holds.has(Holds::NOT_NULLABLE), TypeHasNull, inst.ty);
    Ok(())
}

pub(crate) fn size_of(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let [id] = inst.args();
    let is_descriptor =
        among!(cx.op_of(id), TypeImage | TypeSampler | TypeBufferEXT | TypeAccelerationStructureKHR | TypeTensorARM);
    require!(cx, is_descriptor, SizeOfDescriptor, id);
    Ok(())
}

pub(crate) fn data(cx: &Context, inst: &Inst) -> Check {
    let (needed, found) = ((inst.ty.width / 8).saturating_mul(inst.ty.count).div_ceil(4), inst.operands.len() as u32);
    require!(cx, found != 0 && (found == needed || inst.ty.count == 0), DataFillsArray, inst.ty, needed, found);
    require!(cx, !inst.ty.decorations.has(cx, Decoration::ArrayStride), DataHasNoStride, inst.ty);
    Ok(())
}

/// Runs at the module's end, as functions follow constants.
pub(crate) fn function_pointer(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let [function] = inst.args();
    let (ty, pointee) = (cx.function_type(function), inst.ty.element());
    require!(cx, ty.exists() && (ty == pointee || !pointee.exists()), FunctionPointerMatches, function);
    Ok(())
}

/// Checks that OpSpecConstantOp can have this operation.
fn operation_allowed(cx: &Context, op: Op) -> Check {
    let needed = match op {
        Op::QuantizeToF16 => Capability::Shader,
        Op::UConvert if cx.minor() >= 4 || cx.has_extension(Extension::AMD_gpu_shader_int16) => return Ok(()),
        _ if among!(op, UConvert | ConvertFToS | ConvertSToF | ConvertFToU | ConvertUToF | Bitcast)
            || among!(op, ConvertPtrToU | ConvertUToPtr | GenericCastToPtr | PtrCastToGeneric)
            || among!(op, FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod)
            || among!(op, AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain)
            || among!(op, UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR)
            || among!(op, UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR) =>
        {
            Capability::Kernel
        }
        _ if among!(op, SConvert | FConvert | SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod)
            || among!(op, VectorShuffle | CompositeExtract | CompositeInsert)
            || among!(op, CooperativeMatrixLengthNV | CooperativeMatrixLengthKHR)
            // The logical operations, OpSelect and the integer comparisons; then shifts and bitwise operations.
            || (Op::LogicalEqual.0..=Op::SLessThanEqual.0).contains(&op.0)
            || (Op::ShiftRightLogical.0..=Op::Not.0).contains(&op.0) =>
        {
            return Ok(());
        }
        _ => fail!(cx, SpecOperationAllowed, op),
    };
    require!(cx, cx.has(needed), SpecOperationEnabled, op, needed);
    Ok(())
}

/// Decodes the operation of an OpSpecConstantOp, which then meets its own opcode's rules.
pub(crate) fn operation<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check<Inst<'a>> {
    let Some(opcode) = inst.arg(0) else { fail!(cx, operands::OperandsComplete, inst.op) };
    let Some(entry) = Kind::Op.entry(opcode) else { fail!(cx, SpecOperationAllowed, opcode) };
    let op = Op(opcode as u16);
    operation_allowed(cx, op)?;
    let expected = entry.operands().get(2..).unwrap_or_default();
    operands::list(cx, inst, Plan::of(op).traits | Traits::DECODES_ITSELF, expected, inst.from(1))?;
    // LLVM's translator treats the address of a global as a constant in any operation.
    if !cx.has(Capability::Kernel) {
        let ids = if among!(op, CompositeExtract | CompositeInsert | VectorShuffle) {
            1 + usize::from(op != Op::CompositeExtract)
        } else {
            usize::MAX
        };
        for &id in inst.from(1).iter().take(ids) {
            require!(cx, cx.variable(id).is_none(), SpecOperandIsConstant, id);
        }
    }
    Ok(Inst { op, ..inst.skip(1) })
}
