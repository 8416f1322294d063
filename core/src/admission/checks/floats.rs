//! The float controls and the fused operations that a device has.

use super::Judge;
use crate::Rule;
use crate::admission::{Feature, Limit};
use crate::decode::Plan;
use crate::rules::prelude::*;
use ExecutionMode as Mode;

rules! {
    SignedZeroInfNanPreserve16 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat16-06293"]: "{ExecutionMode} needs the device's {feature}";
    SignedZeroInfNanPreserve32 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat32-06294"]: "{ExecutionMode} needs the device's {feature}";
    SignedZeroInfNanPreserve64 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat64-06295"]: "{ExecutionMode} needs the device's {feature}";
    DenormPreserve16 ["VUID-RuntimeSpirv-shaderDenormPreserveFloat16-06296"]: "{ExecutionMode} needs the device's {feature}";
    DenormPreserve32 ["VUID-RuntimeSpirv-shaderDenormPreserveFloat32-06297"]: "{ExecutionMode} needs the device's {feature}";
    DenormPreserve64 ["VUID-RuntimeSpirv-shaderDenormPreserveFloat64-06298"]: "{ExecutionMode} needs the device's {feature}";
    DenormFlushToZero16 ["VUID-RuntimeSpirv-shaderDenormFlushToZeroFloat16-06299"]: "{ExecutionMode} needs the device's {feature}";
    DenormFlushToZero32 ["VUID-RuntimeSpirv-shaderDenormFlushToZeroFloat32-06300"]: "{ExecutionMode} needs the device's {feature}";
    DenormFlushToZero64 ["VUID-RuntimeSpirv-shaderDenormFlushToZeroFloat64-06301"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTE16 ["VUID-RuntimeSpirv-shaderRoundingModeRTEFloat16-06302"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTE32 ["VUID-RuntimeSpirv-shaderRoundingModeRTEFloat32-06303"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTE64 ["VUID-RuntimeSpirv-shaderRoundingModeRTEFloat64-06304"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTZ16 ["VUID-RuntimeSpirv-shaderRoundingModeRTZFloat16-06305"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTZ32 ["VUID-RuntimeSpirv-shaderRoundingModeRTZFloat32-06306"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTZ64 ["VUID-RuntimeSpirv-shaderRoundingModeRTZFloat64-06307"]: "{ExecutionMode} needs the device's {feature}";
    FastMathDefault16 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat16-09559"]: "{ExecutionMode} without NSZ, NotInf and NotNaN needs the device's {feature}";
    FastMathDefault32 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat32-09561"]: "{ExecutionMode} without NSZ, NotInf and NotNaN needs the device's {feature}";
    FastMathDefault64 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat64-09563"]: "{ExecutionMode} without NSZ, NotInf and NotNaN needs the device's {feature}";
    DenormsAlikeBeside32 ["VUID-RuntimeSpirv-denormBehaviorIndependence-06289"]: "on this device, {id} must treat 16- and 64-bit denormals alike";
    DenormsAlike ["VUID-RuntimeSpirv-denormBehaviorIndependence-06290"]: "on this device, {id} must treat denormals of all widths alike";
    RoundingAlikeBeside32 ["VUID-RuntimeSpirv-roundingModeIndependence-06291"]: "on this device, {id} must round 16- and 64-bit floats alike";
    RoundingAlike ["VUID-RuntimeSpirv-roundingModeIndependence-06292"]: "on this device, {id} must round floats of all widths alike";
    FastMathDecoration16 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat16-09560"]: "FPFastMathMode on {id} without NSZ, NotInf and NotNaN needs the device's {feature}";
    FastMathDecoration32 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat32-09562"]: "FPFastMathMode on {id} without NSZ, NotInf and NotNaN needs the device's {feature}";
    FastMathDecoration64 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat64-09564"]: "FPFastMathMode on {id} without NSZ, NotInf and NotNaN needs the device's {feature}";
    FmaOf16Bits ["VUID-RuntimeSpirv-shaderFmaFloat16-10977"]: "OpFmaKHR on type {id} needs the {feature} feature";
    FmaOf32Bits ["VUID-RuntimeSpirv-shaderFmaFloat32-10978"]: "OpFmaKHR on type {id} needs the {feature} feature";
    FmaOf64Bits ["VUID-RuntimeSpirv-shaderFmaFloat64-10979"]: "OpFmaKHR on type {id} needs the {feature} feature";
}

/// Values of `VkShaderFloatControlsIndependence`.
const ONLY_32_BITS: u32 = 0;
const ALL_WIDTHS: u32 = 1;

/// With all of these, no signed zero, infinity or NaN has to be preserved.
const CARELESS: FPFastMathMode = FPFastMathMode::NSZ.or(FPFastMathMode::NotInf).or(FPFastMathMode::NotNaN);
const PRESERVES: [Feature; 3] = [
    Feature::shaderSignedZeroInfNanPreserveFloat16,
    Feature::shaderSignedZeroInfNanPreserveFloat32,
    Feature::shaderSignedZeroInfNanPreserveFloat64,
];

/// The one for 16, 32 or 64 bits.
pub(super) fn by_width<T>(width: u32, [half, single, double]: [T; 3]) -> Option<T> {
    match width {
        16 => Some(half),
        32 => Some(single),
        64 => Some(double),
        _ => None,
    }
}

/// What a mode needs for floats of this width.
fn need(mode: Mode, width: u32) -> Option<(Feature, &'static Rule)> {
    let by_widths = match mode {
        Mode::SignedZeroInfNanPreserve => [
            (Feature::shaderSignedZeroInfNanPreserveFloat16, &SignedZeroInfNanPreserve16),
            (Feature::shaderSignedZeroInfNanPreserveFloat32, &SignedZeroInfNanPreserve32),
            (Feature::shaderSignedZeroInfNanPreserveFloat64, &SignedZeroInfNanPreserve64),
        ],
        Mode::DenormPreserve => [
            (Feature::shaderDenormPreserveFloat16, &DenormPreserve16),
            (Feature::shaderDenormPreserveFloat32, &DenormPreserve32),
            (Feature::shaderDenormPreserveFloat64, &DenormPreserve64),
        ],
        Mode::DenormFlushToZero => [
            (Feature::shaderDenormFlushToZeroFloat16, &DenormFlushToZero16),
            (Feature::shaderDenormFlushToZeroFloat32, &DenormFlushToZero32),
            (Feature::shaderDenormFlushToZeroFloat64, &DenormFlushToZero64),
        ],
        Mode::RoundingModeRTE => [
            (Feature::shaderRoundingModeRTEFloat16, &RoundingModeRTE16),
            (Feature::shaderRoundingModeRTEFloat32, &RoundingModeRTE32),
            (Feature::shaderRoundingModeRTEFloat64, &RoundingModeRTE64),
        ],
        Mode::RoundingModeRTZ => [
            (Feature::shaderRoundingModeRTZFloat16, &RoundingModeRTZ16),
            (Feature::shaderRoundingModeRTZFloat32, &RoundingModeRTZ32),
            (Feature::shaderRoundingModeRTZFloat64, &RoundingModeRTZ64),
        ],
        _ => return None,
    };
    by_width(width, by_widths)
}

impl Judge<'_, '_> {
    fn needs_by_width(&self, ty: &Type, features: [Feature; 3], rules: [&'static Rule; 3], subject: u32) -> Check {
        let need = by_width(ty.width, features).zip(by_width(ty.width, rules)).filter(|_| ty.is(Class::OF_IEEE));
        need.map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, subject))
    }

    pub(super) fn fused(&self, ty: &Type) -> Check {
        let features = [Feature::shaderFmaFloat16, Feature::shaderFmaFloat32, Feature::shaderFmaFloat64];
        self.needs_by_width(ty, features, [&FmaOf16Bits, &FmaOf32Bits, &FmaOf64Bits], ty.id)
    }

    pub(super) fn float_mode(&self, inst: &Inst) -> Check {
        let (cx, [id, mode, first, second]) = (self.cx, inst.args());
        if Mode(mode) == Mode::FPFastMathDefault {
            let preserves = cx.integer32(second).is_some_and(|mask| mask & CARELESS.0 != CARELESS.0);
            let rules = [&FastMathDefault16, &FastMathDefault32, &FastMathDefault64];
            return if preserves { self.needs_by_width(cx.ty(first), PRESERVES, rules, mode) } else { Ok(()) };
        }
        need(Mode(mode), first).map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, mode))?;
        let (limit, opposite, beside_32, all) = match Mode(mode) {
            Mode::DenormPreserve => {
                (Limit::denormBehaviorIndependence, Mode::DenormFlushToZero, &DenormsAlikeBeside32, &DenormsAlike)
            }
            Mode::DenormFlushToZero => {
                (Limit::denormBehaviorIndependence, Mode::DenormPreserve, &DenormsAlikeBeside32, &DenormsAlike)
            }
            Mode::RoundingModeRTE => {
                (Limit::roundingModeIndependence, Mode::RoundingModeRTZ, &RoundingAlikeBeside32, &RoundingAlike)
            }
            Mode::RoundingModeRTZ => {
                (Limit::roundingModeIndependence, Mode::RoundingModeRTE, &RoundingAlikeBeside32, &RoundingAlike)
            }
            _ => return Ok(()),
        };
        let rule = match self.device.limit(limit) {
            ALL_WIDTHS => return Ok(()),
            ONLY_32_BITS if first == 32 => return Ok(()),
            ONLY_32_BITS => beside_32,
            _ => all,
        };
        let key = |mode: u32| u64::from(id) << 32 | u64::from(mode);
        require!(cx, self.tied_modes.get(key(opposite.0)).is_none(), *rule, id);
        self.tied_modes.entry(&cx.arena, key(mode), ()).map(drop)
    }

    /// The FPFastMathMode decoration of an instruction, if it has one.
    pub(super) fn fast_math(&self, id: Id) -> Check {
        let cx = self.cx;
        if cx.decorations(id).value(cx, Decoration::FPFastMathMode).is_none_or(|mask| mask & CARELESS.0 == CARELESS.0) {
            return Ok(());
        }
        self.turn_to(id);
        let inst = cx.definition(id);
        let operands = if inst.op == Op::ExtInst { inst.from(2) } else { Plan::of(inst.op).ids_of(inst.operands) };
        cx.spend(operands.len())?;
        let mut types = operands.iter().map(|&operand| cx.type_of(operand)).chain([inst.ty]);
        types.try_for_each(|ty| {
            self.needs_by_width(
                ty,
                PRESERVES,
                [&FastMathDecoration16, &FastMathDecoration32, &FastMathDecoration64],
                id,
            )
        })
    }
}
