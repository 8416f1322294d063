//! The operands of a ray, where they are constants. Vulkan numbers these rules anew for each kind of instruction.

use super::Judge;
use crate::Rule;
use crate::admission::Limit;
use crate::rules::prelude::*;
use RayFlags as Flag;

rules! {
    QueryHasNoNan ["VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06351"]: "{id} holds a NaN, which no ray can have";
    QueryIsFinite ["VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06348"]: "{id} is a ray's origin or direction, so it must be finite";
    QueryIsAhead ["VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06349"]: "{id} is a distance along a ray, so it cannot be negative";
    QueryStartsFirst ["VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06350"]: "a ray's Tmin, {id}, cannot be over its Tmax, {id}";
    QuerySkipsOneKind ["VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06889"]: "ray flags {id} cannot skip both triangles and boxes";
    QueryDropsTrianglesOnce ["VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06890"]: "ray flags {id} can have only one of SkipTrianglesKHR and the two that cull a face";
    QueryHasOneOpacity ["VUID-RuntimeSpirv-OpRayQueryInitializeKHR-06891"]: "ray flags {id} can have only one of the four flags of opacity";
    TraceHasNoNan ["VUID-RuntimeSpirv-OpTraceRayKHR-06358"]: "{id} holds a NaN, which no ray can have";
    TraceIsFinite ["VUID-RuntimeSpirv-OpTraceRayKHR-06355"]: "{id} is a ray's origin or direction, so it must be finite";
    TraceIsAhead ["VUID-RuntimeSpirv-OpTraceRayKHR-06356"]: "{id} is a distance along a ray, so it cannot be negative";
    TraceStartsFirst ["VUID-RuntimeSpirv-OpTraceRayKHR-06357"]: "a ray's Tmin, {id}, cannot be over its Tmax, {id}";
    TraceSkipsOneKind ["VUID-RuntimeSpirv-OpTraceRayKHR-06552"]: "ray flags {id} cannot skip both triangles and boxes";
    TraceDropsTrianglesOnce ["VUID-RuntimeSpirv-OpTraceRayKHR-06892"]: "ray flags {id} can have only one of SkipTrianglesKHR and the two that cull a face";
    TraceHasOneOpacity ["VUID-RuntimeSpirv-OpTraceRayKHR-06893"]: "ray flags {id} can have only one of the four flags of opacity";
    MotionHasNoNan ["VUID-RuntimeSpirv-OpTraceRayMotionNV-06364"]: "{id} holds a NaN, which no ray can have";
    MotionIsFinite ["VUID-RuntimeSpirv-OpTraceRayMotionNV-06361"]: "{id} is a ray's origin or direction, so it must be finite";
    MotionIsAhead ["VUID-RuntimeSpirv-OpTraceRayMotionNV-06362"]: "{id} is a distance along a ray, so it cannot be negative";
    MotionStartsFirst ["VUID-RuntimeSpirv-OpTraceRayMotionNV-06363"]: "a ray's Tmin, {id}, cannot be over its Tmax, {id}";
    MotionTimeInRange ["VUID-RuntimeSpirv-OpTraceRayMotionNV-06366"]: "{id} is a ray's time, so it must be from 0 to 1";
    HitHasNoNan ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11881"]: "{id} holds a NaN, which no ray can have";
    HitIsFinite ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11878"]: "{id} is a ray's origin or direction, so it must be finite";
    HitIsAhead ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11879"]: "{id} is a distance along a ray, so it cannot be negative";
    HitStartsFirst ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11880"]: "a ray's Tmin, {id}, cannot be over its Tmax, {id}";
    HitSkipsOneKind ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11883"]: "ray flags {id} cannot skip both triangles and boxes";
    HitDropsTrianglesOnce ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11884"]: "ray flags {id} can have only one of SkipTrianglesKHR and the two that cull a face";
    HitHasOneOpacity ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11885"]: "ray flags {id} can have only one of the four flags of opacity";
    HitTimeInRange ["VUID-RuntimeSpirv-OpHitObjectTraceRayEXT-11882"]: "{id} is a ray's time, so it must be from 0 to 1";
    NvHitHasNoNan ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07708"]: "{id} holds a NaN, which no ray can have";
    NvHitIsFinite ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07705"]: "{id} is a ray's origin or direction, so it must be finite";
    NvHitIsAhead ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07706"]: "{id} is a distance along a ray, so it cannot be negative";
    NvHitStartsFirst ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07707"]: "a ray's Tmin, {id}, cannot be over its Tmax, {id}";
    NvHitSkipsOneKind ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07712"]: "ray flags {id} cannot skip both triangles and boxes";
    NvHitDropsTrianglesOnce ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07713"]: "ray flags {id} can have only one of SkipTrianglesKHR and the two that cull a face";
    NvHitHasOneOpacity ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07714"]: "ray flags {id} can have only one of the four flags of opacity";
    NvHitTimeInRange ["VUID-RuntimeSpirv-OpHitObjectTraceRayNV-07710"]: "{id} is a ray's time, so it must be from 0 to 1";
    HitKindInRange ["VUID-RuntimeSpirv-OpReportIntersectionKHR-06998"]: "hit kind {id} is {n}, but must be from 0 to 127";
    RecordIndexWithinLimit ["VUID-RuntimeSpirv-maxShaderBindingTableRecordIndex-11888"]: "index {id} is {n}, over the device's {limit} of {n}";
}

struct Rules {
    ray: [&'static Rule; 4],
    /// One for each of `EXCLUSIVE`.
    flags: &'static [&'static Rule],
    time: Option<&'static Rule>,
}

static QUERY: Rules = Rules {
    ray: [&QueryHasNoNan, &QueryIsFinite, &QueryIsAhead, &QueryStartsFirst],
    flags: &[&QuerySkipsOneKind, &QueryDropsTrianglesOnce, &QueryHasOneOpacity],
    time: None,
};
static TRACE: Rules = Rules {
    ray: [&TraceHasNoNan, &TraceIsFinite, &TraceIsAhead, &TraceStartsFirst],
    flags: &[&TraceSkipsOneKind, &TraceDropsTrianglesOnce, &TraceHasOneOpacity],
    time: None,
};
static MOTION: Rules = Rules {
    ray: [&MotionHasNoNan, &MotionIsFinite, &MotionIsAhead, &MotionStartsFirst],
    flags: &[],
    time: Some(&MotionTimeInRange),
};
static HIT: Rules = Rules {
    ray: [&HitHasNoNan, &HitIsFinite, &HitIsAhead, &HitStartsFirst],
    flags: &[&HitSkipsOneKind, &HitDropsTrianglesOnce, &HitHasOneOpacity],
    time: Some(&HitTimeInRange),
};
static NV_HIT: Rules = Rules {
    ray: [&NvHitHasNoNan, &NvHitIsFinite, &NvHitIsAhead, &NvHitStartsFirst],
    flags: &[&NvHitSkipsOneKind, &NvHitDropsTrianglesOnce, &NvHitHasOneOpacity],
    time: Some(&NvHitTimeInRange),
};

/// The sets of flags of which a ray can have one each.
const EXCLUSIVE: [Flag; 3] = [
    Flag::SkipTrianglesKHR.or(Flag::SkipAABBsKHR),
    Flag::SkipTrianglesKHR.or(Flag::CullBackFacingTrianglesKHR).or(Flag::CullFrontFacingTrianglesKHR),
    Flag::OpaqueKHR.or(Flag::NoOpaqueKHR).or(Flag::CullOpaqueKHR).or(Flag::CullNoOpaqueKHR),
];

impl Judge<'_, '_> {
    /// Any instruction. Those that have no ray pass.
    pub(super) fn rays(&self, inst: &Inst) -> Check {
        let (cx, [_, second]) = (self.cx, inst.args());
        match inst.op {
            Op::RayQueryInitializeKHR => self.ray(inst, &QUERY, [2, 4], false),
            Op::TraceRayKHR => self.ray(inst, &TRACE, [1, 6], false),
            Op::TraceRayMotionNV => self.ray(inst, &MOTION, [1, 6], true),
            Op::HitObjectTraceRayEXT | Op::HitObjectTraceReorderExecuteEXT => self.ray(inst, &HIT, [2, 7], false),
            Op::HitObjectTraceRayMotionEXT | Op::HitObjectTraceMotionReorderExecuteEXT => {
                self.ray(inst, &HIT, [2, 7], true)
            }
            Op::HitObjectTraceRayNV => self.ray(inst, &NV_HIT, [2, 7], false),
            Op::HitObjectTraceRayMotionNV => self.ray(inst, &NV_HIT, [2, 7], true),
            Op::ReportIntersectionKHR => {
                let kind = cx.integer32(second).unwrap_or(0);
                require!(cx, kind <= 127, HitKindInRange, second, kind);
                Ok(())
            }
            Op::HitObjectSetShaderBindingTableRecordIndexEXT => {
                let index = cx.integer32(second).unwrap_or(0);
                self.at_most(index, Limit::maxShaderBindingTableRecordIndex, &RecordIndexWithinLimit, second)
            }
            _ => Ok(()),
        }
    }

    fn ray(&self, inst: &Inst, rules: &Rules, [flags_at, origin_at]: [usize; 2], has_time: bool) -> Check {
        let (cx, [flags]) = (self.cx, inst.skip(flags_at).args());
        cx.needs(Feature::RayTracing)?;
        for (set, rule) in EXCLUSIVE.iter().zip(rules.flags) {
            require!(cx, (cx.integer32(flags).unwrap_or(0) & set.0).count_ones() <= 1, **rule, flags);
        }
        let [origin, near, direction, far, time] = inst.skip(origin_at).args();
        let [has_no_nan, is_finite, is_ahead, starts_first] = rules.ray;
        for (id, is_distance) in [(origin, false), (near, true), (direction, false), (far, true)] {
            for value in (0..3).filter_map(|axis| self.float(id, axis)) {
                require!(cx, !value.is_nan(), *has_no_nan, id);
                require!(cx, is_distance || value.is_finite(), *is_finite, id);
                require!(cx, !is_distance || value >= 0.0, *is_ahead, id);
            }
        }
        let ends = self.float(near, 0).zip(self.float(far, 0));
        require!(cx, ends.is_none_or(|(near, far)| near <= far), *starts_first, near, far);
        if let Some((rule, value)) = rules.time.filter(|_| has_time).zip(self.float(time, 0)) {
            require!(cx, (0.0..=1.0).contains(&value), *rule, time);
        }
        Ok(())
    }
}
