//! Single-vendor instructions whose operand types spirv-val never checks.

use super::entry::points;
use super::operands;
use super::prelude::*;
use super::signature::{self, Want, signatures};

rules! {
    BindlessHandleFitsMode stricter("SPV_NV_bindless_texture"): "{id} must be an unsigned integer type of {n} bits, or two 32-bit halves of one";
    FootprintHasSixMembers stricter("SPV_NV_shader_image_footprint"):
        "result type {id} must be a struct of a Boolean, three integer vectors and two integers";
    PayloadIsType stricter("SPV_AMDX_shader_enqueue"): "payload type {id} must be a type other than void";
    PayloadsAreInTheirStorage stricter("SPV_AMDX_shader_enqueue"): "{id} must point into NodePayloadAMDX";
    MotionEstimationHasItsTypes stricter("SPV_INTEL_device_side_avc_motion_estimation"): "{Op} must take or give a motion-estimation type";
    ContinuationFollowsDeclaration stricter("SPV_INTEL_long_composites"): "{Op} continues a declaration, so it cannot be inside a function";
    ConditionalCopyTakesPairs stricter("SPV_INTEL_function_variants"):
        "a conditional copy takes pairs of a Boolean specialization constant and a value of the result type";
}

const INTS: Class = Class::INTS;
const VALUES: Class = Class::SCALAR_OR_VECTOR;
const INT: Want = Want::Is(Class::INT);
const INT32: Want = Want::Is(Class::INT32);
const FIXED: Want = Want::Constant(Class::INT32);
const POINTER: Want = Want::Is(Class::POINTER);
const IMAGE: Want = Want::Is(Class::IMAGE);
const SAMPLED: Want = Want::Is(Class::SAMPLED_IMAGE);
const SCENE: Want = Want::Is(Class::ACCELERATION_STRUCTURE);
const INT_PAIR: Want = Want::Is(Class::INT.vector(2));
const FLOAT_PAIR: Want = Want::Is(Class::FLOAT.vector(2));

signatures! { row(Op) {
    #[stricter] FragmentMaskFetchAMD: (IMAGE, Is(INTS)) -> Class::INT32;
    #[stricter] FragmentFetchAMD: (IMAGE, Is(INTS), INT) -> Class::NUMBER.vector(4);
    #[stricter] AllocateNodePayloadsAMDX: (INT32, INT, INT) -> Class::POINTER;
    #[stricter] EnqueueNodePayloadsAMDX: (POINTER);
    #[stricter] NodePayloadArrayLengthAMDX: () -> Class::UINT32;
    #[stricter] FinishWritingNodePayloadAMDX: (POINTER) -> Class::BOOL;
    #[stricter] IsNodePayloadValidAMDX: (Any, INT) -> Class::BOOL;

    #[stricter] ImageSampleWeightedQCOM: (SAMPLED, FLOAT_PAIR, SAMPLED) -> Class::NUMBERS;
    #[stricter] ImageBoxFilterQCOM: (SAMPLED, FLOAT_PAIR, FLOAT_PAIR) -> Class::NUMBERS;
    #[stricter] ImageBlockMatchSSDQCOM | ImageBlockMatchSADQCOM | ImageBlockMatchWindowSSDQCOM | ImageBlockMatchWindowSADQCOM
        | ImageBlockMatchGatherSSDQCOM | ImageBlockMatchGatherSADQCOM:
        (SAMPLED, INT_PAIR, SAMPLED, INT_PAIR, INT_PAIR) -> Class::NUMBERS;

    #[stricter] ImageSampleFootprintNV: (SAMPLED, Is(Class::FLOAT.in_shape(Class::VECTOR)), INT, Is(Class::BOOL));
    #[stricter] FetchMicroTriangleVertexPositionNV: (SCENE, INT32, INT32, INT32, INT_PAIR) -> Class::FLOAT.vector(3);
    #[stricter] FetchMicroTriangleVertexBarycentricNV: (SCENE, INT32, INT32, INT32, INT_PAIR) -> Class::FLOAT.vector(2);
    #[stricter] ConvertUToImageNV: () -> Class::IMAGE;
    #[stricter] ConvertUToSamplerNV: () -> Class::SAMPLER;
    #[stricter] ConvertUToSampledImageNV: () -> Class::SAMPLED_IMAGE;
    #[stricter] ConvertImageToUNV: (IMAGE);
    #[stricter] ConvertSamplerToUNV: (Is(Class::SAMPLER));
    #[stricter] ConvertSampledImageToUNV: (SAMPLED);

    #[stricter] SubgroupShuffleINTEL | SubgroupShuffleXorINTEL: (Same, INT32) -> VALUES;
    #[stricter] SubgroupShuffleDownINTEL | SubgroupShuffleUpINTEL: (Same, Same, INT32) -> VALUES;
    #[stricter] SubgroupBlockReadINTEL: (POINTER) -> VALUES;
    #[stricter] SubgroupBlockWriteINTEL: (POINTER, Is(VALUES));
    #[stricter] SubgroupBlockPrefetchINTEL: (POINTER, FIXED);
    #[stricter] SubgroupImageBlockReadINTEL | SubgroupImageMediaBlockReadINTEL: (IMAGE, Is(INTS), INT, INT) -> VALUES;
    #[stricter] SubgroupImageBlockWriteINTEL: (IMAGE, Is(INTS), Is(VALUES));
    #[stricter] SubgroupImageMediaBlockWriteINTEL: (IMAGE, Is(INTS), INT, INT, Is(VALUES));
    #[stricter] Subgroup2DBlockLoadINTEL | Subgroup2DBlockLoadTransformINTEL | Subgroup2DBlockLoadTransposeINTEL
        | Subgroup2DBlockPrefetchINTEL: (FIXED, FIXED, FIXED, FIXED, POINTER, INT, INT, INT, INT_PAIR, POINTER);
    #[stricter] Subgroup2DBlockStoreINTEL: (FIXED, FIXED, FIXED, FIXED, POINTER, POINTER, INT, INT, INT, INT_PAIR);
    #[stricter] SubgroupMatrixMultiplyAccumulateINTEL:
        (FIXED, Is(Class::NUMBERS), Is(Class::NUMBERS), Is(Class::NUMBERS)) -> Class::NUMBERS;
    #[stricter] UCountLeadingZerosINTEL | UCountTrailingZerosINTEL | AbsISubINTEL | AbsUSubINTEL | IAddSatINTEL | UAddSatINTEL
        | IAverageINTEL | UAverageINTEL | IAverageRoundedINTEL | UAverageRoundedINTEL | ISubSatINTEL | USubSatINTEL
        | IMul32x16INTEL | UMul32x16INTEL: (Shaped(INTS), Shaped(INTS)) -> INTS;
    #[stricter] BitwiseFunctionINTEL: (Same, Same, Same, FIXED) -> INTS;
    #[stricter] ConvertFToBF16INTEL: (Counted(Class::OF_FLOAT.bits(32))) -> Class::OF_INT.bits(16);
    #[stricter] ConvertBF16ToFINTEL: (Counted(Class::OF_INT.bits(16))) -> Class::OF_FLOAT.bits(32);
    #[stricter] RoundFToTF32INTEL: (Same) -> Class::OF_FLOAT.bits(32);
    #[stricter] VariableLengthArrayINTEL | SaveMemoryINTEL: (INT) -> Class::POINTER;
    #[stricter] UntypedVariableLengthArrayINTEL: (Any, INT) => TypeUntypedPointerKHR;
    #[stricter] RestoreMemoryINTEL: (POINTER);
    #[stricter] FunctionPointerCallINTEL: (POINTER);
    #[stricter] MaskedGatherINTEL: (Counted(Class::VECTOR), Any, Counted(Class::BOOLS)) -> Class::VECTOR;
    #[stricter] MaskedScatterINTEL: (Is(Class::VECTOR), Is(Class::VECTOR), Any, Is(Class::BOOLS));
    #[stricter] ConvertHandleToImageINTEL: (INT) -> Class::IMAGE;
    #[stricter] ConvertHandleToSamplerINTEL: (INT) -> Class::SAMPLER;
    #[stricter] ConvertHandleToSampledImageINTEL: (INT) -> Class::SAMPLED_IMAGE;
    #[stricter] SpecConstantTargetINTEL | SpecConstantArchitectureINTEL | SpecConstantCapabilitiesINTEL: () -> Class::BOOL;

    #[stricter] FPGARegALTERA: (Same);
    #[stricter] PtrCastToCrossWorkgroupALTERA | CrossWorkgroupCastToPtrALTERA: (POINTER) -> Class::POINTER;
    #[stricter] ReadPipeBlockingALTERA | WritePipeBlockingALTERA: (Opaque(Op::TypePipe), POINTER, INT32, INT32);
    #[stricter] ArbitraryFloatSinCosPiALTERA | ArbitraryFloatCastALTERA | ArbitraryFloatCastFromIntALTERA
    | ArbitraryFloatCastToIntALTERA | ArbitraryFloatRecipALTERA | ArbitraryFloatRSqrtALTERA
    | ArbitraryFloatCbrtALTERA | ArbitraryFloatSqrtALTERA | ArbitraryFloatLogINTEL | ArbitraryFloatLog2INTEL
    | ArbitraryFloatLog10INTEL | ArbitraryFloatLog1pINTEL | ArbitraryFloatExpINTEL | ArbitraryFloatExp2INTEL
    | ArbitraryFloatExp10INTEL | ArbitraryFloatExpm1INTEL | ArbitraryFloatSinINTEL | ArbitraryFloatCosINTEL
    | ArbitraryFloatSinCosINTEL | ArbitraryFloatSinPiINTEL | ArbitraryFloatCosPiINTEL | ArbitraryFloatASinINTEL
    | ArbitraryFloatASinPiINTEL | ArbitraryFloatACosINTEL | ArbitraryFloatACosPiINTEL | ArbitraryFloatATanINTEL
    | ArbitraryFloatATanPiINTEL | FixedSqrtALTERA | FixedRecipALTERA | FixedRsqrtALTERA | FixedSinALTERA
    | FixedCosALTERA | FixedSinCosALTERA | FixedSinPiALTERA | FixedCosPiALTERA | FixedSinCosPiALTERA
    | FixedLogALTERA | FixedExpALTERA: (INT) -> Class::INT;
    #[stricter] ArbitraryFloatAddALTERA | ArbitraryFloatSubALTERA | ArbitraryFloatMulALTERA
    | ArbitraryFloatDivALTERA | ArbitraryFloatHypotALTERA | ArbitraryFloatATan2INTEL | ArbitraryFloatPowINTEL
    | ArbitraryFloatPowRINTEL | ArbitraryFloatPowNINTEL: (INT, Any, INT) -> Class::INT;
    #[stricter] ArbitraryFloatGTALTERA | ArbitraryFloatGEALTERA | ArbitraryFloatLTALTERA | ArbitraryFloatLEALTERA
    | ArbitraryFloatEQALTERA: (INT, Any, INT) -> Class::BOOL;
    #[stricter] SubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL
    | SubgroupAvcMceGetDefaultInterShapePenaltyINTEL | SubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL
    | SubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL | SubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL
    | SubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL | SubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL
    | SubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL | SubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL
    | SubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL | SubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL
    | SubgroupAvcImeRefWindowSizeINTEL | SubgroupAvcImeAdjustRefOffsetINTEL
    | SubgroupAvcSicGetMotionVectorMaskINTEL: (Is(INTS), Is(INTS), Is(INTS), Is(INTS)) -> INTS;
    #[stricter] TaskSequenceCreateALTERA: () => TypeTaskSequenceALTERA;
    #[stricter] TaskSequenceAsyncALTERA | TaskSequenceGetALTERA | TaskSequenceReleaseALTERA: (Opaque(Op::TypeTaskSequenceALTERA));
}}

/// Conversions between bindless handles and integers.
pub(crate) fn bindless(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let ([operand], width) = (inst.args(), cx.module.handle_width.get());
    let is_to_handle = among!(inst.op, ConvertUToImageNV | ConvertUToSamplerNV | ConvertUToSampledImageNV);
    let ty = if is_to_handle { cx.type_of(operand) } else { inst.ty };
    require!(
        cx,
        ty.is(Class::UINT.bits(width)) || width == 64 && ty.is(Class::UINT32.vector(2)),
        BindlessHandleFitsMode,
        ty,
        width
    );
    Ok(())
}

pub(crate) fn footprint(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let vector = Class::INT.in_shape(Class::VECTOR);
    let classes = [Class::BOOL, vector, vector, vector.count(2), Class::INT, Class::INT];
    let fits = inst.ty.is(Class::STRUCT)
        && inst.ty.count == 6
        && cx.members(inst.ty).zip(classes).all(|(member, class)| member.is(class));
    require!(cx, fits, FootprintHasSixMembers, inst.ty);
    Ok(())
}

pub(crate) fn payload_array(cx: &Context, inst: &Inst) -> Check {
    let ([id], payload) = (inst.args(), inst.ty.element());
    require!(cx, id != inst.result, operands::DefinedBeforeUse, id);
    require!(cx, payload.exists() && !payload.is(Class::VOID), PayloadIsType, id);
    Ok(())
}

/// The instructions that give or take a pointer to payloads.
pub(crate) fn payloads(cx: &Context, inst: &Inst) -> Check {
    let [first] = inst.args();
    let ty = if inst.op == Op::AllocateNodePayloadsAMDX { inst.ty } else { cx.type_of(first) };
    require!(cx, ty.storage == StorageClass::NodePayloadAMDX, PayloadsAreInTheirStorage, ty);
    Ok(())
}

pub(crate) fn estimates_motion(op: Op) -> bool {
    op == Op::VmeImageINTEL
        || (Op::SubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL.0
            ..=Op::SubgroupAvcSicGetInterRawSadsINTEL.0)
            .contains(&op.0)
}

/// As in spirv-val, no value can have one of the extension's types, so only the instructions that have a row can fit.
pub(crate) fn motion_estimation(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    require!(cx, signature::of(inst.op).is_some(), MotionEstimationHasItsTypes, inst.op);
    Ok(())
}

/// As in spirv-val, a continuation is taken for code, so it never gets here from its rightful place.
pub(crate) fn continuation(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    cx.broken(&ContinuationFollowsDeclaration, [inst.op.into()])
}

pub(crate) fn conditional_copy(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let (pairs, rest) = inst.operands.as_chunks();
    let fits = |&[condition, value]: &[Id; 2]| points::is_condition(cx, condition) && cx.type_of(value) == inst.ty;
    require!(cx, rest.is_empty() && pairs.iter().all(fits), ConditionalCopyTakesPairs);
    Ok(())
}
