//! Execution modes: which models take each, which exclude each other, and the workgroup size.

use crate::Rule;
use crate::rules::operands;
use crate::rules::prelude::*;
use crate::tables::{EntryPoint, Function, Modes};

rules! {
    ModeTargetsEntryPoint: "{id} must be the function of an entry point";
    ModeFormMatches: "{ExecutionMode} goes with OpExecutionModeId if its operands are ids, and with OpExecutionMode if not";
    IdModeUsesIdForm stricter("SPIR-V 3.3.5, OpExecutionMode"): "{ExecutionMode} takes ids, so it needs OpExecutionModeId";
    ModeFitsModel: "{ExecutionMode} is only for the {models} execution model";
    ModeDeclaredOnce: "{id} already has {ExecutionMode}";
    ModesExclude: "{id} cannot have both {ExecutionMode} and {ExecutionMode}";
    FloatModesExclude stricter("SPIR-V 2.16.1"): "{id} cannot have both {ExecutionMode} and {ExecutionMode} for {n}-bit floats";
    OneLocalSize stricter("SPIR-V 2.16.1"): "{id} cannot have both LocalSize and LocalSizeId";
    OneLocalSizeHint stricter("SPIR-V 2.16.1"): "{id} cannot have both LocalSizeHint and LocalSizeHintId";
    ModeRequired: "{id} needs {ExecutionMode}, or another mode of that group, as a {ExecutionModel} entry point";
    ModeOperandIsConstant: "{id} must be a constant, of the type that {ExecutionMode} takes";
    ModeSizeIsInteger stricter("SPIR-V 3.2.5"): "{id} must be an integer scalar";
    FastMathDefaultOperands: "FPFastMathDefault takes a float type and a constant mask without Fast, in which AllowTransform needs AllowContract and AllowReassoc";
    LocalSizeIdAllowed: "LocalSizeId needs Vulkan 1.3, or --allow-localsizeid";
    VulkanOrigin ["VUID-StandaloneSpirv-OriginLowerLeft-04653"]: "Vulkan does not have OriginLowerLeft";
    VulkanPixelCenter ["VUID-StandaloneSpirv-PixelCenterInteger-04654"]: "Vulkan does not have PixelCenterInteger";
    MeshHasVertices ["VUID-StandaloneSpirv-MeshEXT-07330"]: "OutputVertices must be greater than zero";
    MeshHasPrimitives ["VUID-StandaloneSpirv-MeshEXT-07331"]: "OutputPrimitivesEXT must be greater than zero";
    WorkgroupSizeGiven ["VUID-StandaloneSpirv-None-10685"]: "{id} needs LocalSize, LocalSizeId or a WorkgroupSize constant";
    OwnWorkgroupSizeGiven ["VUID-StandaloneSpirv-None-10685"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} needs a workgroup size of its own: the LocalSizeId of another entry point does not count";
    WorkgroupNotEmpty: "no dimension of a workgroup can be zero";
    WorkgroupNeverEmpty stricter("SPIR-V 2.16.1"): "no dimension of a workgroup can be zero";
    QuadsFitWorkgroup ["VUID-StandaloneSpirv-DerivativeGroupQuadsKHR-10151"]:
        "with DerivativeGroupQuadsKHR, a workgroup's width and height must be even, not {n} and {n}";
    LinearGroupsFitWorkgroup ["VUID-StandaloneSpirv-DerivativeGroupLinearKHR-10152"]:
        "with DerivativeGroupLinearKHR, a workgroup's size must be a multiple of four";
    TileShadingStage ["VUID-StandaloneSpirv-TileShadingQCOM-10686"]: "the TileShadingQCOM capability is only for compute and fragment shaders";
    TileReadStage ["VUID-StandaloneSpirv-Execution-10687"]: "NonCoherentTileAttachmentReadQCOM is only for fragment shaders";
    TileRateStage ["VUID-StandaloneSpirv-Execution-10688"]: "TileShadingRateQCOM is only for compute shaders";
    TileRateSetsSize ["VUID-StandaloneSpirv-TileShadingRateQCOM-10692"]: "TileShadingRateQCOM cannot go with LocalSize or LocalSizeId";
    TileRateIsPowerOfTwo: "the x and y rates of TileShadingRateQCOM must be powers of two";
}

macro_rules! modes {
    ($($mode:ident)*) => { const { Modes::of(&[$(ExecutionMode::$mode),*]) } };
}
pub(super) use modes;

const INTERLOCKS: Modes = modes![
    PixelInterlockOrderedEXT PixelInterlockUnorderedEXT SampleInterlockOrderedEXT SampleInterlockUnorderedEXT
    ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT
];
const ORIGINS: Modes = modes![OriginUpperLeft OriginLowerLeft];
pub(super) const DEPTH_HINTS: Modes = modes![DepthGreater DepthLess DepthUnchanged];
pub(super) const FRONT_STENCIL_HINTS: Modes =
    modes![StencilRefUnchangedFrontAMD StencilRefGreaterFrontAMD StencilRefLessFrontAMD];
pub(super) const BACK_STENCIL_HINTS: Modes =
    modes![StencilRefUnchangedBackAMD StencilRefGreaterBackAMD StencilRefLessBackAMD];
const SPACINGS: Modes = modes![SpacingEqual SpacingFractionalEven SpacingFractionalOdd];
const LOCAL_SIZES: Modes = modes![LocalSize LocalSizeId];
pub(super) const DERIVATIVE_GROUPS: Modes = modes![DerivativeGroupQuadsKHR DerivativeGroupLinearKHR];
const FRAGMENT_ONLY: Modes = INTERLOCKS.or(ORIGINS).or(DEPTH_HINTS).or(FRONT_STENCIL_HINTS).or(BACK_STENCIL_HINTS).or(modes![
    PixelCenterInteger EarlyFragmentTests EarlyAndLateFragmentTestsAMD DepthReplacing StencilRefReplacingEXT PostDepthCoverage
    NonCoherentColorAttachmentReadEXT NonCoherentDepthAttachmentReadEXT NonCoherentStencilAttachmentReadEXT RequireFullQuadsKHR
]);
/// These are declared once for each width or type.
const PER_OPERAND: Modes = modes![
    DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ FPFastMathDefault
    RoundingModeRTPINTEL RoundingModeRTNINTEL FloatingPointModeALTINTEL FloatingPointModeIEEEINTEL
];

/// The execution models that take the mode.
#[inline(always)]
fn models(mode: ExecutionMode, bit: Modes) -> Conditions {
    use {Conditions as In, ExecutionMode as Mode};
    match mode {
        Mode::LocalSize | Mode::LocalSizeId => In::COMPUTE_LIKE | In::KERNEL,
        _ if bit.has(FRAGMENT_ONLY) => In::FRAGMENT,
        Mode::Invocations | Mode::InputPoints | Mode::InputLines | Mode::InputLinesAdjacency => In::GEOMETRY,
        Mode::InputTrianglesAdjacency | Mode::OutputLineStrip | Mode::OutputTriangleStrip => In::GEOMETRY,
        _ if bit.has(SPACINGS.or(modes![VertexOrderCw VertexOrderCcw PointMode Quads Isolines])) => In::TESSELLATION,
        Mode::Triangles => In::GEOMETRY | In::TESSELLATION,
        Mode::OutputPoints => In::GEOMETRY | In::MESH,
        Mode::OutputVertices => In::GEOMETRY | In::TESSELLATION | In::MESH,
        Mode::OutputLinesEXT | Mode::OutputTrianglesEXT | Mode::OutputPrimitivesEXT => In::MESH,
        Mode::QuadDerivativesKHR => In::FRAGMENT | In::COMPUTE,
        Mode::LocalSizeHint | Mode::LocalSizeHintId | Mode::VecTypeHint | Mode::ContractionOff => In::KERNEL,
        _ => In::ALL_MODELS,
    }
}

/// Groups of which a shader may have one mode at most, and whether it needs one.
#[inline(always)]
fn groups(model: ExecutionModel) -> &'static [(Modes, bool)] {
    match model {
        ExecutionModel::Fragment => &[
            (ORIGINS, true),
            (DEPTH_HINTS, false),
            (INTERLOCKS, false),
            (FRONT_STENCIL_HINTS, false),
            (BACK_STENCIL_HINTS, false),
        ],
        ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation => &[
            (SPACINGS, false),
            (modes![Triangles Quads Isolines], false),
            (modes![VertexOrderCw VertexOrderCcw], false),
        ],
        ExecutionModel::Geometry => &[
            (modes![InputPoints InputLines InputLinesAdjacency Triangles InputTrianglesAdjacency], true),
            (modes![OutputPoints OutputLineStrip OutputTriangleStrip], true),
        ],
        ExecutionModel::MeshEXT => &[
            (modes![OutputPoints OutputLinesEXT OutputTrianglesEXT], true),
            (modes![OutputVertices], true),
            (modes![OutputPrimitivesEXT], true),
        ],
        _ => &[],
    }
}

#[inline(always)]
pub(crate) fn declare(cx: &Context, inst: &Inst) -> Check {
    use ExecutionMode as Mode;
    let &[id, mode, ref parameters @ ..] = inst.operands else { fail!(cx, operands::OperandsComplete, inst.op) };
    let ([first], entry) = (crate::decode::first(parameters), operands::enumerant(cx, Kind::ExecutionMode, mode)?);
    let is_plain = entry.plain_parameters() == Some(parameters.len());
    if seldom!(!is_plain) {
        operands::list(cx, inst, Traits::NONE, entry.operands(), parameters)?;
    }
    let Some(function) = cx.function(id) else { fail!(cx, ModeTargetsEntryPoint, id) };
    let (mode, bit) = (Mode(mode), Modes::of(&[Mode(mode)]));
    let earlier = function.modes();
    function.add_modes(bit);
    if bit.has(DERIVATIVE_GROUPS | INTERLOCKS | modes![DepthReplacing MaximallyReconvergesKHR FPFastMathDefault]) {
        change_conditions(cx, function, bit);
    }

    let is_id_form = inst.op == Op::ExecutionModeId;
    let takes_ids = !is_plain && entry.operands().first().is_some_and(|operand| operand.kind == Kind::IdRef);
    if is_id_form != takes_ids {
        require!(cx, takes_ids && bit.has(modes![OpacityMicromapIdKHR MaximumRegistersIdINTEL]), ModeFormMatches, mode);
        require!(cx, is_id_form, IdModeUsesIdForm, mode);
    }
    if is_id_form {
        cx.check_after_globals()?;
    }
    let allowed = models(mode, bit);
    require!(cx, !function.conditions.get().has(allowed.other_models()), ModeFitsModel, mode, allowed);
    if bit.has(PER_OPERAND) {
        return per_operand(cx, inst.offset, id, mode, first);
    }
    require!(cx, !earlier.has(bit), ModeDeclaredOnce, id, mode);

    match mode {
        Mode::LocalSize | Mode::LocalSizeId => {
            let has_ids = !cx.is_vulkan() || cx.api_minor() >= 3 || cx.options.allow_local_size_id;
            require!(cx, has_ids || mode == Mode::LocalSize, LocalSizeIdAllowed);
            require!(cx, !earlier.has(LOCAL_SIZES), OneLocalSize, id);
            function.size_mode.set(inst.offset);
            cx.functions.has_local_size_id.update(|has| has | is_id_form);
        }
        Mode::LocalSizeHint | Mode::LocalSizeHintId => {
            require!(cx, !earlier.has(modes![LocalSizeHint LocalSizeHintId]), OneLocalSizeHint, id)
        }
        Mode::OriginLowerLeft | Mode::PixelCenterInteger | Mode::OutputVertices | Mode::OutputPrimitivesEXT => {
            of_graphics(cx, function, mode, first)?
        }
        Mode::TileShadingRateQCOM => {
            cx.needs(Feature::Vendor)?;
            let [_, _, x, y] = inst.args();
            require!(cx, !cx.is_vulkan() || x.count_ones() <= 1 && y.count_ones() <= 1, TileRateIsPowerOfTwo);
        }
        _ => {}
    }
    Ok(())
}

#[inline(always)]
fn of_graphics(cx: &Context, function: &Function, mode: ExecutionMode, count: u32) -> Check {
    cx.needs(Feature::Graphics)?;
    let (output, rule) = match mode {
        ExecutionMode::OutputVertices => (&function.output_vertices, &MeshHasVertices),
        ExecutionMode::OutputPrimitivesEXT => (&function.output_primitives, &MeshHasPrimitives),
        _ => {
            let rule = if mode == ExecutionMode::OriginLowerLeft { &VulkanOrigin } else { &VulkanPixelCenter };
            require!(cx, !cx.is_vulkan(), *rule);
            return Ok(());
        }
    };
    require!(cx, count != 0 || !(cx.is_vulkan() && cx.has(Capability::MeshShadingEXT)), *rule);
    output.set(count);
    Ok(())
}

#[cold]
fn per_operand(cx: &Context, offset: u32, id: Id, mode: ExecutionMode, operand: u32) -> Check {
    use ExecutionMode as Mode;
    // The modes of a pair share a key, so that the second one finds the first.
    let pair = |mode| match Mode(mode) {
        Mode::DenormFlushToZero => Mode::DenormPreserve.0,
        Mode::RoundingModeRTZ => Mode::RoundingModeRTE.0,
        _ => mode,
    };
    let key = |offset, paired: bool| {
        let [_, id, mode, operand] = crate::decode::first(cx.words_at(offset));
        [paired.into(), id, if paired { pair(mode) } else { mode }, operand]
    };
    let first = |paired| {
        cx.first_alike(Op::ExecutionMode, key(offset, paired).into_iter(), |other| {
            key(other, paired) == key(offset, paired)
        })
    };
    require!(cx, first(false)? == offset, ModeDeclaredOnce, id, mode);
    let rival = first(true)?;
    let [_, _, rival_mode, _] = key(rival, false);
    require!(cx, rival == offset, FloatModesExclude, id, rival_mode, mode, operand);
    Ok(())
}

/// An OpExecutionModeId, once the constants are known.
pub(crate) fn id_operands(cx: &Context, inst: &Inst) -> Check {
    use FPFastMathMode as Allow;
    let [_, mode, first, second] = inst.args();
    let mode = ExecutionMode(mode);
    if mode == ExecutionMode::FPFastMathDefault {
        let needed = Allow::AllowContract | Allow::AllowReassoc;
        let is_sound = |mask: Allow| {
            mask.0 >> 19 == 0 && !mask.has(Allow::Fast) && (!mask.has(Allow::AllowTransform) || mask & needed == needed)
        };
        require!(
            cx,
            cx.ty(first).is(Class::FLOAT)
                && !cx.is_spec_constant(second)
                && cx.integer32(second).map(Allow).is_some_and(is_sound),
            FastMathDefaultOperands
        );
        return Ok(());
    }
    for &id in inst.from(2) {
        let fits = match mode {
            ExecutionMode::MaximumRegistersIdINTEL => cx.type_of(id).is(Class::INT),
            ExecutionMode::OpacityMicromapIdKHR => cx.is_constant(id) && cx.type_of(id).is(Class::BOOL),
            _ => cx.is_constant(id) && !cx.is(id, Flags::LOGICAL_POINTER),
        };
        require!(cx, fits, ModeOperandIsConstant, id, mode);
        let is_size = matches!(
            mode,
            ExecutionMode::LocalSizeId | ExecutionMode::LocalSizeHintId | ExecutionMode::SubgroupsPerWorkgroupId
        );
        require!(cx, !is_size || cx.type_of(id).is(Class::INT), ModeSizeIsInteger, id);
    }
    Ok(())
}

/// The conditions of an entry point that has no execution mode yet.
#[inline(always)]
pub(super) fn without_modes(model: Conditions) -> Conditions {
    let has_derivatives = model.has(Conditions::COMPUTE | Conditions::TASK_EXT | Conditions::MESH_EXT);
    model
        | Conditions::NO_DERIVATIVE_GROUP.when(has_derivatives)
        | Conditions::NO_INTERLOCK_MODE
        | Conditions::NO_DEPTH_REPLACING
}

#[inline(always)]
pub(super) fn add_conditions(cx: &Context, function: &Function, added: Conditions) {
    function.conditions.update(|own| own | added);
    cx.functions.conditions.update(|all| all | added);
}

#[cold]
fn change_conditions(cx: &Context, function: &Function, mode: Modes) {
    let ended = Conditions::NO_DERIVATIVE_GROUP.when(mode.has(DERIVATIVE_GROUPS))
        | Conditions::NO_INTERLOCK_MODE.when(mode.has(INTERLOCKS))
        | Conditions::NO_DEPTH_REPLACING.when(mode.has(modes![DepthReplacing]));
    function.conditions.update(|own| own.without(ended));
    let added = Conditions::MAXIMAL_RECONVERGENCE.when(mode.has(modes![MaximallyReconvergesKHR]))
        | Conditions::FAST_MATH_DEFAULT.when(mode.has(modes![FPFastMathDefault]));
    add_conditions(cx, function, added);
}

/// Breaks a rule whose message names the first two of these modes.
#[cold]
fn clash(cx: &Context, rule: &'static Rule, id: Id, modes: Modes, last: Option<u32>) -> Check {
    let mut named = modes.iter().map(u32::from);
    fail!(cx, *rule, id, named.next().unwrap_or_default(), last.or(named.next()).unwrap_or_default())
}

#[inline(always)]
pub(super) fn of_entry_point(cx: &Context, entry: &EntryPoint) -> Check {
    let (id, modes, model) = (entry.function.id, entry.function.modes(), Conditions::of(entry.model));
    // A lone mode excludes no other, and the groups that are needed come first.
    let is_lone = modes.0 & modes.0.wrapping_sub(1) == 0;
    for &(group, is_needed) in
        groups(entry.model).iter().take_while(|&&(_, is_needed)| cx.is_shader() && (is_needed || !is_lone))
    {
        cx.needs(Feature::Graphics)?;
        let present = (modes & group).0;
        if present & present.wrapping_sub(1) != 0 {
            clash(cx, &ModesExclude, id, modes & group, None)?;
        } else if present == 0 && is_needed {
            clash(cx, &ModeRequired, id, group, Some(entry.model.0))?;
        }
    }
    let fast_math = modes![FPFastMathDefault];
    if modes.has(fast_math) && modes.has(modes![ContractionOff SignedZeroInfNanPreserve]) {
        clash(
            cx,
            &ModesExclude,
            id,
            modes & modes![ContractionOff SignedZeroInfNanPreserve],
            Some(ExecutionMode::FPFastMathDefault.0),
        )?;
    }

    super::companions::check(cx, entry)?;

    let size_constant = cx.functions.workgroup_size.get();
    if cx.is_vulkan() {
        let tile_rate = modes![TileShadingRateQCOM];
        if seldom!(cx.has(Capability::TileShadingQCOM)) {
            cx.needs(Feature::Vendor)?;
            require!(cx, !modes.has(tile_rate) || model == Conditions::COMPUTE, TileRateStage);
            require!(cx, !(modes.has(tile_rate) && modes.has(LOCAL_SIZES)), TileRateSetsSize);
            require!(
                cx,
                !modes.has(modes![NonCoherentTileAttachmentReadQCOM]) || model == Conditions::FRAGMENT,
                TileReadStage
            );
            require!(cx, model.has(Conditions::COMPUTE | Conditions::FRAGMENT), TileShadingStage);
        }
        if model.has(Conditions::COMPUTE_LIKE) && !modes.has(LOCAL_SIZES | tile_rate) && size_constant == 0 {
            require!(cx, cx.functions.has_local_size_id.get(), WorkgroupSizeGiven, id);
            require!(cx, false, OwnWorkgroupSizeGiven, id);
        }
    }

    let [Some(x), Some(y), Some(z)] = workgroup_size(cx, entry.function) else { return Ok(()) };
    if seldom!(x == 0 || y == 0 || z == 0) {
        // The constants that spirv-val can read have been judged where they are defined.
        let is_seen = size_constant == 0 || cx.specializer().is_some();
        cx.broken(if is_seen { &WorkgroupNotEmpty } else { &WorkgroupNeverEmpty }, [])?;
    }
    if seldom!(modes.has(DERIVATIVE_GROUPS)) {
        require!(
            cx,
            !modes.has(modes![DerivativeGroupQuadsKHR]) || (x | y) % 2 == 0,
            QuadsFitWorkgroup,
            x as u32,
            y as u32
        );
        require!(
            cx,
            !modes.has(modes![DerivativeGroupLinearKHR]) || x.wrapping_mul(y).wrapping_mul(z) % 4 == 0,
            LinearGroupsFitWorkgroup
        );
    }
    Ok(())
}

/// Each dimension of an entry function's workgroup that is known.
#[inline(always)]
pub(crate) fn workgroup_size(cx: &Context, function: &Function) -> [Option<u64>; 3] {
    match (cx.functions.workgroup_size.get(), function.size_mode.get()) {
        (0, 0) => [None; 3],
        (0, offset) => match *cx.words_at(offset) {
            [_, _, mode, x, y, z] if mode == ExecutionMode::LocalSize.0 => [x, y, z].map(|size| Some(size.into())),
            [.., x, y, z] => [x, y, z].map(|id| cx.integer(id)),
            _ => [None; 3],
        },
        (constant, _) => [0, 1, 2].map(|axis| cx.component(constant, axis)),
    }
}
