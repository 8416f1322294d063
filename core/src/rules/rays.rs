//! Ray pipelines, ray queries, hit objects and invocation reordering.

use super::prelude::*;
use super::signature::{self, Want, signatures};
use StorageClass as In;

rules! {
    RayQueryIsNamedDirectly: "ray query {id} must be a variable, a parameter or an access chain";
    RayResultHasVectors: "the columns or elements of result type {id} must each be {class}";
    HintHasBits: "a reordering hint must be followed by its number of bits";
    MicromapFlagEnabled: "the ray flag ForceOpacityMicromap2StateKHR needs the RayTracingOpacityMicromapKHR capability";
    MicromapFlagEnabledAnywhere stricter("SPIR-V 3.2, Ray Flags"):
        "the ray flag ForceOpacityMicromap2StateKHR needs the RayTracingOpacityMicromapKHR capability";
    NoRepackingWhenReconverging ["VUID-StandaloneSpirv-MaximallyReconvergesKHR-09565"]:
        "{Op} may repack invocations, so an entry point that uses it cannot be MaximallyReconvergesKHR";
    RayObjectIsPrivate stricter("SPV_KHR_ray_query; SPV_EXT_shader_invocation_reorder"):
        "{id} is a ray query or a hit object, which can be only in Private and Function, not in {StorageClass}";
    RayObjectStaysInPlace stricter("SPV_KHR_ray_query; SPV_EXT_shader_invocation_reorder"):
        "{id} is a ray query or a hit object, which {Op} cannot move";
}

const FLOAT: Class = Class::FLOAT32;
const POINT: Class = FLOAT.vector(3);
const TRANSFORM: Class = FLOAT.in_shape(Class::MATRIX).count(4);
const TRIANGLE: Class = Class::ARRAY.count(3);
const SEGMENT: Class = Class::ARRAY.count(2);
const RADII: Class = Class::FLOAT.in_shape(Class::ARRAY).count(2);

const INT: Want = Want::Is(Class::INT32);
const UINT: Want = Want::Is(Class::UINT32);
/// An origin or a direction.
const XYZ: Want = Want::Is(POINT);
/// A distance along the ray, or a time.
const T: Want = Want::Is(FLOAT);
const SCENE: Want = Want::Is(Class::ACCELERATION_STRUCTURE);
const QUERY: Want = Want::PointerTo(Op::TypeRayQueryKHR);
/// The candidate or the committed intersection.
const WHICH: Want = Want::Constant(Class::INT32);
const HIT: Want = Want::PointerTo(Op::TypeHitObjectEXT);
const HIT_NV: Want = Want::PointerTo(Op::TypeHitObjectNV);
const PAYLOAD: Want = Want::Variable(In::RayPayloadKHR, In::IncomingRayPayloadKHR);
const ATTRIBUTES: Want = Want::Variable(In::HitObjectAttributeEXT, In::HitObjectAttributeEXT);
const ATTRIBUTES_NV: Want = Want::Variable(In::HitObjectAttributeNV, In::HitObjectAttributeEXT);

const TRACERS: Conditions = Conditions::RAY_TRACERS;
const CALLERS: Conditions = TRACERS.or(Conditions::CALLABLE);
const GENERATION: Conditions = Conditions::RAY_GENERATION;

signatures! { pipeline_row(Op) {
    TraceRayKHR: (SCENE, INT, INT, INT, INT, INT, XYZ, T, XYZ, T, PAYLOAD), in TRACERS;
    ExecuteCallableKHR: (UINT, Variable(In::CallableDataKHR, In::IncomingCallableDataKHR)), in CALLERS;
    ReportIntersectionKHR: (T, UINT) -> Class::BOOL, in Conditions::INTERSECTION;
    #[stricter] TraceNV: (SCENE, INT, INT, INT, INT, INT, XYZ, T, XYZ, T, INT), in TRACERS;
    #[stricter] TraceMotionNV: (SCENE, INT, INT, INT, INT, INT, XYZ, T, XYZ, T, T, INT), in TRACERS;
    #[stricter] TraceRayMotionNV: (SCENE, INT, INT, INT, INT, INT, XYZ, T, XYZ, T, T, PAYLOAD), in TRACERS;
    #[stricter] ExecuteCallableNV: (INT, INT), in CALLERS;
    #[stricter] IgnoreIntersectionNV | TerminateRayNV: (), in Conditions::ANY_HIT;
}}

signatures! { query_row(Op) {
    RayQueryInitializeKHR: (QUERY, SCENE, INT, INT, XYZ, T, XYZ, T);
    RayQueryTerminateKHR | RayQueryConfirmIntersectionKHR | RayQueryGenerateIntersectionKHR: (QUERY, T);
    RayQueryProceedKHR | RayQueryGetIntersectionFrontFaceKHR | RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | RayQueryIsSphereHitNV | RayQueryIsLSSHitNV: (QUERY, WHICH) -> Class::BOOL;
    RayQueryGetRayFlagsKHR | RayQueryGetIntersectionTypeKHR | RayQueryGetIntersectionInstanceCustomIndexKHR
        | RayQueryGetIntersectionInstanceIdKHR | RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | RayQueryGetIntersectionGeometryIndexKHR | RayQueryGetIntersectionPrimitiveIndexKHR
        | RayQueryGetIntersectionClusterIdNV: (QUERY, WHICH) -> Class::INT32;
    RayQueryGetRayTMinKHR | RayQueryGetIntersectionTKHR | RayQueryGetIntersectionSphereRadiusNV
        | RayQueryGetIntersectionLSSHitValueNV: (QUERY, WHICH) -> FLOAT;
    RayQueryGetWorldRayDirectionKHR | RayQueryGetWorldRayOriginKHR | RayQueryGetIntersectionObjectRayDirectionKHR
        | RayQueryGetIntersectionObjectRayOriginKHR | RayQueryGetIntersectionSpherePositionNV: (QUERY, WHICH) -> POINT;
    RayQueryGetIntersectionBarycentricsKHR: (QUERY, WHICH) -> FLOAT.vector(2);
    RayQueryGetIntersectionObjectToWorldKHR | RayQueryGetIntersectionWorldToObjectKHR: (QUERY, WHICH) -> TRANSFORM;
    RayQueryGetIntersectionTriangleVertexPositionsKHR: (QUERY, WHICH) -> TRIANGLE;
    RayQueryGetIntersectionLSSPositionsNV: (QUERY, WHICH) -> SEGMENT;
    RayQueryGetIntersectionLSSRadiiNV: (QUERY, WHICH) -> RADII;
}}

signatures! { hit_object_row(Op) {
    HitObjectIsEmptyEXT | HitObjectIsHitEXT | HitObjectIsMissEXT: (HIT) -> Class::BOOL, in TRACERS;
    HitObjectGetHitKindEXT | HitObjectGetPrimitiveIndexEXT | HitObjectGetGeometryIndexEXT | HitObjectGetInstanceIdEXT
        | HitObjectGetInstanceCustomIndexEXT | HitObjectGetShaderBindingTableRecordIndexEXT | HitObjectGetRayFlagsEXT:
        (HIT) -> Class::INT32, in TRACERS;
    HitObjectGetShaderRecordBufferHandleEXT: (HIT) -> Class::INT32.vector(2), in TRACERS;
    HitObjectGetCurrentTimeEXT | HitObjectGetRayTMaxEXT | HitObjectGetRayTMinEXT: (HIT) -> FLOAT, in TRACERS;
    HitObjectGetObjectRayOriginEXT | HitObjectGetObjectRayDirectionEXT | HitObjectGetWorldRayOriginEXT
        | HitObjectGetWorldRayDirectionEXT: (HIT) -> POINT, in TRACERS;
    HitObjectGetObjectToWorldEXT | HitObjectGetWorldToObjectEXT: (HIT) -> TRANSFORM, in TRACERS;
    HitObjectGetIntersectionTriangleVertexPositionsEXT: (HIT) -> TRIANGLE, in TRACERS;
    HitObjectGetAttributesEXT: (HIT, ATTRIBUTES), in TRACERS;
    HitObjectRecordEmptyEXT | HitObjectSetShaderBindingTableRecordIndexEXT: (HIT, INT), in TRACERS;
    HitObjectRecordFromQueryEXT: (HIT, QUERY, INT, ATTRIBUTES, UINT), in TRACERS;
    HitObjectRecordMissEXT | HitObjectRecordMissMotionEXT: (HIT, INT, UINT, XYZ, T, XYZ, T, T), in TRACERS;
    HitObjectExecuteShaderEXT: (HIT, PAYLOAD), in TRACERS;
    HitObjectTraceRayEXT: (HIT, SCENE, INT, UINT, UINT, UINT, UINT, XYZ, T, XYZ, T, PAYLOAD), in TRACERS;
    HitObjectTraceRayMotionEXT: (HIT, SCENE, INT, UINT, UINT, UINT, UINT, XYZ, T, XYZ, T, T, PAYLOAD), in TRACERS;
    HitObjectTraceReorderExecuteEXT:
        (HIT, SCENE, INT, UINT, UINT, UINT, UINT, XYZ, T, XYZ, T, PAYLOAD, INT, INT), in GENERATION;
    HitObjectTraceMotionReorderExecuteEXT:
        (HIT, SCENE, INT, UINT, UINT, UINT, UINT, XYZ, T, XYZ, T, T, PAYLOAD, INT, INT), in GENERATION;
    HitObjectReorderExecuteShaderEXT: (HIT, PAYLOAD, INT, INT), in GENERATION;
    ReorderThreadWithHitObjectEXT: (HIT, INT, INT), in GENERATION;
    ReorderThreadWithHintEXT | ReorderThreadWithHintNV: (INT, INT), in GENERATION;

    HitObjectIsEmptyNV | HitObjectIsHitNV | HitObjectIsMissNV | HitObjectIsSphereHitNV | HitObjectIsLSSHitNV:
        (HIT_NV) -> Class::BOOL, in TRACERS;
    HitObjectGetHitKindNV | HitObjectGetPrimitiveIndexNV | HitObjectGetGeometryIndexNV | HitObjectGetInstanceIdNV
        | HitObjectGetInstanceCustomIndexNV | HitObjectGetShaderBindingTableRecordIndexNV | HitObjectGetClusterIdNV:
        (HIT_NV) -> Class::INT32, in TRACERS;
    HitObjectGetShaderRecordBufferHandleNV: (HIT_NV) -> Class::INT32.vector(2), in TRACERS;
    HitObjectGetCurrentTimeNV | HitObjectGetRayTMaxNV | HitObjectGetRayTMinNV | HitObjectGetSphereRadiusNV:
        (HIT_NV) -> FLOAT, in TRACERS;
    HitObjectGetObjectRayOriginNV | HitObjectGetObjectRayDirectionNV | HitObjectGetWorldRayOriginNV
        | HitObjectGetWorldRayDirectionNV | HitObjectGetSpherePositionNV: (HIT_NV) -> POINT, in TRACERS;
    HitObjectGetObjectToWorldNV | HitObjectGetWorldToObjectNV: (HIT_NV) -> TRANSFORM, in TRACERS;
    HitObjectGetLSSPositionsNV: (HIT_NV) -> SEGMENT, in TRACERS;
    HitObjectGetLSSRadiiNV: (HIT_NV) -> RADII, in TRACERS;
    HitObjectGetAttributesNV: (HIT_NV, Variable(In::HitObjectAttributeNV, In::HitObjectAttributeNV)), in TRACERS;
    HitObjectRecordEmptyNV | HitObjectRecordMissNV: (HIT_NV, UINT, XYZ, T, XYZ, T), in TRACERS;
    HitObjectRecordHitNV: (HIT_NV, SCENE, INT, INT, INT, UINT, UINT, UINT, XYZ, T, XYZ, T, ATTRIBUTES_NV), in TRACERS;
    HitObjectRecordHitWithIndexNV: (HIT_NV, SCENE, INT, INT, INT, UINT, UINT, XYZ, T, XYZ, T, ATTRIBUTES_NV), in TRACERS;
    HitObjectExecuteShaderNV: (HIT_NV, Variable(In::RayPayloadKHR, In::RayPayloadKHR)), in TRACERS;
    HitObjectTraceRayNV: (HIT_NV, SCENE, INT, UINT, UINT, UINT, UINT, XYZ, T, XYZ, T, PAYLOAD), in TRACERS;
    HitObjectTraceRayMotionNV: (HIT_NV, SCENE, INT, UINT, UINT, UINT, UINT, XYZ, T, XYZ, T, T, PAYLOAD), in TRACERS;
    ReorderThreadWithHitObjectNV: (HIT_NV, INT, INT), in GENERATION;
    #[stricter] HitObjectRecordMissMotionNV: (HIT_NV, INT, XYZ, T, XYZ, T, T), in TRACERS;
    #[stricter] HitObjectRecordHitMotionNV:
        (HIT_NV, SCENE, INT, INT, INT, INT, INT, INT, XYZ, T, XYZ, T, T, ATTRIBUTES_NV), in TRACERS;
    #[stricter] HitObjectRecordHitWithIndexMotionNV:
        (HIT_NV, SCENE, INT, INT, INT, INT, INT, XYZ, T, XYZ, T, T, ATTRIBUTES_NV), in TRACERS;
}}

pub(crate) const fn row(op: Op) -> Option<&'static signature::Signature> {
    match (pipeline_row(op), query_row(op)) {
        (Some(row), _) | (_, Some(row)) => Some(row),
        _ => hit_object_row(op),
    }
}

/// What the rows leave open, for any instruction that has one here.
#[inline(never)]
pub(crate) fn instruction(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::RayTracing)?;
    let [first, second, third] = inst.args();
    if query_row(inst.op).is_some() {
        let is_direct = among!(cx.op_of(first), Variable | FunctionParameter | AccessChain | InBoundsAccessChain);
        require!(cx, is_direct, RayQueryIsNamedDirectly, first);
    }
    if inst.ty.is(Class::MATRIX.or(Class::ARRAY)) {
        points(cx, inst)?;
    }
    match inst.op {
        Op::TraceRayKHR | Op::TraceRayMotionNV | Op::TraceNV | Op::TraceMotionNV => flags(cx, inst, second)?,
        Op::HitObjectRecordMissEXT | Op::HitObjectRecordMissMotionEXT => flags(cx, inst, second)?,
        Op::RayQueryInitializeKHR | Op::HitObjectTraceRayEXT | Op::HitObjectTraceRayMotionEXT => {
            flags(cx, inst, third)?
        }
        Op::HitObjectTraceRayNV | Op::HitObjectTraceRayMotionNV => flags(cx, inst, third)?,
        Op::HitObjectTraceReorderExecuteEXT | Op::HitObjectTraceMotionReorderExecuteEXT => flags(cx, inst, third)?,
        _ => {}
    }
    let before_hint = match inst.op {
        Op::ReorderThreadWithHitObjectEXT | Op::ReorderThreadWithHitObjectNV => Some(1),
        Op::HitObjectReorderExecuteShaderEXT => Some(2),
        Op::HitObjectTraceReorderExecuteEXT => Some(12),
        Op::HitObjectTraceMotionReorderExecuteEXT => Some(13),
        _ => None,
    };
    require!(cx, before_hint.is_none_or(|count| inst.from(count).len() != 1), HintHasBits);
    let repacks = before_hint.is_some()
        || among!(inst.op, TraceRayKHR | TraceRayMotionNV | ReportIntersectionKHR | ExecuteCallableKHR)
        || among!(
            inst.op,
            ReorderThreadWithHintNV | ReorderThreadWithHintEXT | HitObjectTraceRayEXT | HitObjectTraceRayMotionEXT
        );
    let forbidden = Conditions::MAXIMAL_RECONVERGENCE.when(repacks);
    cx.forbid(forbidden, &NoRepackingWhenReconverging, [inst.op.into()])
}

/// A result that is a transform, a list of points or a list of radii.
fn points(cx: &Context, inst: &Inst) -> Check {
    let (ty, part) = (inst.ty, inst.ty.element());
    if !among!(inst.op, RayQueryGetIntersectionLSSRadiiNV | HitObjectGetLSSRadiiNV) {
        let class = if ty.count == 2 { Class::FLOAT.vector(3) } else { POINT };
        require!(cx, part.is(class), RayResultHasVectors, ty, class);
    }
    require!(cx, part.width == 32, signature::StrictResultTypeFits, part, Class::FLOATS.bits(32));
    Ok(())
}

fn flags(cx: &Context, inst: &Inst, id: Id) -> Check {
    let forces_two_states =
        cx.integer32(id).is_some_and(|flags| RayFlags(flags).has(RayFlags::ForceOpacityMicromap2StateKHR));
    if forces_two_states && !cx.has(Capability::RayTracingOpacityMicromapKHR) {
        let is_known = among!(inst.op, TraceRayKHR | RayQueryInitializeKHR);
        cx.broken(if is_known { &MicromapFlagEnabled } else { &MicromapFlagEnabledAnywhere }, [])?;
    }
    Ok(())
}

impl StorageClass {
    /// Only a build with ray tracing gets past a pointer type into such storage.
    #[inline]
    pub(crate) fn holds_ray_data(self) -> bool {
        matches!(
            self,
            In::RayPayloadKHR
                | In::IncomingRayPayloadKHR
                | In::HitAttributeKHR
                | In::ShaderRecordBufferKHR
                | In::CallableDataKHR
                | In::IncomingCallableDataKHR
                | In::HitObjectAttributeNV
                | In::HitObjectAttributeEXT
        )
    }
}

/// The type of ray queries or hit objects, whose uses are limited.
pub(crate) fn object_type(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::RayTracing)?;
    cx.mark(inst.result, Flags::WATCHED);
    Ok(())
}

/// The current instruction names the type, or stores or copies a value of it.
#[inline]
pub(crate) fn type_used(cx: &Context, user: Op, ty: &Type) -> Check {
    if !Feature::RayTracing.is_on() || !seldom!(among!(ty.op, TypeRayQueryKHR | TypeHitObjectNV | TypeHitObjectEXT)) {
        return Ok(());
    }
    match user {
        Op::TypePointer => {
            let [_, _, storage] = crate::decode::first(cx.words_at(cx.at.get())).map(StorageClass);
            require!(cx, matches!(storage, In::Private | In::Function), RayObjectIsPrivate, ty, storage);
        }
        // HLSL front ends copy them, and legalization removes the copies.
        Op::Load | Op::Store | Op::CopyMemory | Op::CopyMemorySized => {
            require!(cx, cx.options.before_hlsl_legalization, RayObjectStaysInPlace, ty, user)
        }
        _ => {}
    }
    Ok(())
}
