//! Declaring capabilities, extensions and the memory model, and what each environment allows of them.

use super::entry::points;
use super::prelude::*;
use super::{gates, layout, operands};
use crate::decode::HEADER_WORDS;
use crate::{Api, Env};

rules! {
    EnvironmentHasCapability: "{env} does not have the {Capability} capability, and no declared extension adds it";
    ExtensionFitsVersion: "{Extension} needs SPIR-V 1.{n} or later";
    VulkanModelDeclared: "the VulkanMemoryModel capability needs the Vulkan memory model";
    CooperativeMatrixUsesVulkanModel: "a shader with the CooperativeMatrixKHR capability needs the VulkanMemoryModel capability";
    OpenClModels: "OpenCL needs Physical32 or Physical64 addressing, and the OpenCL memory model";
    VulkanAddressing ["VUID-StandaloneSpirv-None-04635"]:
        "Vulkan needs Logical or PhysicalStorageBuffer64 addressing, not {AddressingModel}";
    HandleWidthDeclared: "the BindlessTextureNV capability needs one OpSamplerImageAddressingModeNV, of 32 or 64 bits";
    CooperativeVectorUsesVulkanModel stricter("SPV_NV_cooperative_vector, Validation Rules"):
        "a shader with the CooperativeVectorNV capability needs the VulkanMemoryModel capability";
}

/// A set of capabilities that is built at compile time.
#[derive(Clone, Copy)]
struct Set([u32; Capability::COUNT.div_ceil(32)]);

impl Set {
    const EMPTY: Self = Self([0; Capability::COUNT.div_ceil(32)]);

    #[allow(clippy::indexing_slicing, reason = "runs at compile time")]
    const fn with(mut self, mut more: &[Capability]) -> Self {
        while let [capability, rest @ ..] = more {
            self.0[capability.0 as usize / 32] |= 1 << (capability.0 % 32);
            more = rest;
        }
        self
    }

    const fn has(&self, capability: Capability) -> bool {
        matches!(self.0.split_at_checked(capability.0 as usize / 32), Some((_, [word, ..])) if *word >> (capability.0 % 32) & 1 != 0)
    }
}

macro_rules! sets {
    ($($name:ident = $($base:ident +)? [$($capability:ident)*];)*) => {
        $(static $name: Set = [$($base,)? Set::EMPTY][0].with(&[$(Capability::$capability),*]);)*
    };
}

// What an implementation may support with no extension declared.
sets! {
    VULKAN_1_0 = [
        Matrix Shader Geometry Tessellation Float16 Float64 Int8 Int16 Int64 Int64Atomics TessellationPointSize
        GeometryPointSize ImageGatherExtended StorageImageMultisample UniformBufferArrayDynamicIndexing
        SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing StorageImageArrayDynamicIndexing ClipDistance
        CullDistance ImageCubeArray SampleRateShading InputAttachment SparseResidency MinLod Sampled1D Image1D
        SampledCubeArray SampledBuffer ImageBuffer ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl
        InterpolationFunction TransformFeedback GeometryStreams StorageImageReadWithoutFormat
        StorageImageWriteWithoutFormat MultiViewport BFloat16TypeKHR Float8EXT Float4EXT Float6EXT Float8UnsignedE8M0EXT
        MXInt8EXT BitcastExtractEXT PushConstantBanksNV
    ];
    VULKAN_1_1 = VULKAN_1_0 + [
        GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle
        GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad DrawParameters
        StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess StoragePushConstant16 StorageInputOutput16
        DeviceGroup MultiView VariablePointersStorageBuffer VariablePointers
    ];
    VULKAN_1_2 = VULKAN_1_1 + [
        ShaderLayer ShaderViewportIndex StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8
        DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ ShaderNonUniform
        RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing UniformTexelBufferArrayDynamicIndexing
        StorageTexelBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing
        StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing InputAttachmentArrayNonUniformIndexing
        UniformTexelBufferArrayNonUniformIndexing StorageTexelBufferArrayNonUniformIndexing VulkanMemoryModel
        VulkanMemoryModelDeviceScope PhysicalStorageBufferAddresses
    ];
    VULKAN_1_3 = VULKAN_1_2 + [DemoteToHelperInvocation DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked DotProduct];
    VULKAN_1_4 = VULKAN_1_3 + [FloatControls2];
    OPENCL_1_2 = [Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int64 ImageBasic Int16 Int8];
    OPENCL_2_0 = OPENCL_1_2 + [Pipes Groups DeviceEnqueue GenericPointer];
    OPENCL_2_2 = OPENCL_2_0 + [SubgroupDispatch PipeStorage];
    OPENCL_IMAGES = [LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer];
}

static VULKAN: [Set; 5] = [VULKAN_1_0, VULKAN_1_1, VULKAN_1_2, VULKAN_1_3, VULKAN_1_4];

#[inline(always)]
fn is_in_environment(cx: &Context, capability: Capability) -> bool {
    if seldom!(cx.is_opencl()) {
        return is_in_opencl(cx, capability);
    }
    !cx.is_vulkan() || VULKAN.get(usize::from(cx.api_minor())).is_some_and(|set| set.has(capability))
}

#[inline(never)]
fn is_in_opencl(cx: &Context, capability: Capability) -> bool {
    let version = cx.env().api_version();
    let set = match version {
        (1, _) => &OPENCL_1_2,
        (2, 0 | 1) => &OPENCL_2_0,
        _ => &OPENCL_2_2,
    };
    let comes_with_images = OPENCL_IMAGES.has(capability) || capability == Capability::ImageReadWrite && version.0 > 1;
    let is_left_out = cx.api() == Api::OpenClEmbedded && capability == Capability::Int64;
    set.has(capability) && !is_left_out || cx.has(Capability::ImageBasic) && comes_with_images
}

// The capabilities that bring into play the rules behind each Cargo feature. Those that imply one are left out.
sets! {
    KERNEL = [Kernel Addresses];
    RAY_TRACING = [
        RayTracingKHR RayTracingNV RayQueryKHR RayTracingMotionBlurNV RayQueryPositionFetchKHR
        RayTracingSpheresGeometryNV RayTracingLinearSweptSpheresGeometryNV
    ];
    TENSORS = [
        CooperativeMatrixKHR CooperativeMatrixNV CooperativeVectorNV TensorAddressingNV TensorsARM GraphARM
        CooperativeVectorTrainingNV CooperativeMatrixConversionsEXT CooperativeMatrixConversionsNV
        CooperativeMatrixGetCoordinateEXT CooperativeMatrixReductionsEXT CooperativeMatrixTensorAddressingNV
        CooperativeMatrixPerElementOperationsEXT
    ];
    VENDOR = [
        DescriptorHeapEXT TextureSampleWeightedQCOM TextureBoxFilterQCOM TextureBlockMatchQCOM TextureBlockMatch2QCOM
        FragmentMaskAMD ShaderEnqueueAMDX ImageFootprintNV DisplacementMicromapNV BindlessTextureNV SubgroupShuffleINTEL
        SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL SubgroupImageMediaBlockIOINTEL IntegerFunctions2INTEL
        FunctionPointersINTEL VariableLengthArrayINTEL USMStorageClassesALTERA BlockingPipesALTERA FPGARegALTERA
        BFloat16ConversionINTEL TaskSequenceALTERA SubgroupBufferPrefetchINTEL Subgroup2DBlockIOINTEL
        SubgroupMatrixMultiplyAccumulateINTEL TernaryBitwiseFunctionINTEL FunctionVariantsINTEL
        TensorFloat32RoundingINTEL MaskedGatherScatterINTEL BindlessImagesINTEL ArbitraryPrecisionFloatingPointALTERA
        ArbitraryPrecisionFixedPointALTERA SubgroupAvcMotionEstimationINTEL SubgroupAvcMotionEstimationIntraINTEL
        SubgroupAvcMotionEstimationChromaINTEL
    ];
}

/// The feature whose rules a capability needs, if this build lacks it.
#[inline(always)]
fn feature(capability: Capability) -> Option<Feature> {
    let families = [
        (&KERNEL, Feature::Kernel),
        (&RAY_TRACING, Feature::RayTracing),
        (&TENSORS, Feature::Tensors),
        (&VENDOR, Feature::Vendor),
    ];
    families.into_iter().find(|(set, feature)| !feature.is_on() && set.has(capability)).map(|(_, feature)| feature)
}

/// The capability that an instruction declares.
#[inline(always)]
fn declared(cx: &Context, operands: &[u32]) -> Check<Capability> {
    let value = operands.last().copied().unwrap_or_default();
    let Some(capability) = Capability::from_value(value) else {
        fail!(cx, operands::EnumerantKnown, Kind::Capability.0, value)
    };
    Ok(capability)
}

/// What declaring a capability does.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Row {
    /// Where it needs no extension: a bit for each minor version of SPIR-V, and a bit for each of Vulkan.
    versions: u8,
    vulkans: u8,
    own_gate: u16,
    /// The capability that it implies, or itself if there is none, or `SEVERAL`.
    implied: Capability,
}

const SEVERAL: Capability = Capability(u16::MAX);

impl Row {
    #[inline(always)]
    const fn make(capability: Capability) -> Self {
        let mut row = Self { versions: u8::MAX, vulkans: 0, own_gate: capability.own_gate(), implied: capability };
        let mut sets = VULKAN.as_slice();
        while let [earlier @ .., set] = sets {
            (row.vulkans, sets) = (row.vulkans << 1 | set.has(capability) as u8, earlier);
        }
        if let Some(gate) = capability.entry().gate() {
            row.versions = u8::MAX.unbounded_shl(gate.first as u32) & !(u8::MAX - 1).unbounded_shl(gate.last as u32);
            row.implied = match *gate.capability_slots() {
                [] => capability,
                [implied] => Capability(implied),
                _ => SEVERAL,
            };
        }
        row
    }

    #[inline(always)]
    fn of(capability: Capability) -> Self {
        #[allow(clippy::indexing_slicing, reason = "runs at compile time")]
        static ROWS: [Row; Capability::COUNT.next_power_of_two()] = {
            let (mut rows, mut slot) = ([Row::make(Capability(0)); _], 0);
            while slot < Capability::COUNT {
                rows[slot] = Row::make(Capability(slot as u16));
                slot += 1;
            }
            rows
        };
        match ROWS.get(usize::from(capability.0) % ROWS.len()) {
            Some(&row) if cfg!(feature = "fast") => row,
            _ => Self::make(capability),
        }
    }

    /// Whether the capability plainly needs no extension here.
    #[inline(always)]
    fn stands_alone(self, cx: &Context) -> bool {
        let has = |minors: u8, minor: u8| u32::from(minors).wrapping_shr(minor.into()) & 1 != 0;
        has(self.versions, cx.minor())
            && if cx.is_vulkan() { has(self.vulkans, cx.api_minor()) } else { !cx.is_opencl() }
    }
}

#[inline(always)]
pub(crate) fn declare(cx: &Context, inst: &Inst) -> Check {
    let is_conditional = inst.op == Op::ConditionalCapabilityINTEL;
    operands::exactly(cx, inst, 1 + usize::from(is_conditional))?;
    if is_conditional {
        points::conditional(cx, inst)?;
    }
    let capability = declared(cx, inst.operands)?;
    if !cfg!(feature = "fast") || seldom!(!Row::of(capability).stands_alone(cx)) {
        cx.settle_after(Place::EXTENSIONS);
    }
    enable(cx, capability)
}

/// Enables a capability and all that it implies.
#[inline(always)]
fn enable(cx: &Context, mut capability: Capability) -> Check {
    loop {
        let implied = add(cx, capability)?;
        if seldom!(implied == SEVERAL) {
            return enable_implied(cx, capability);
        } else if cx.has(implied) {
            return Ok(());
        }
        capability = implied;
    }
}

#[cold]
fn enable_implied(cx: &Context, capability: Capability) -> Check {
    let mut waiting = heapless::Vec::<Capability, 8>::from_array([capability]);
    while let Some(capability) = waiting.pop() {
        for implied in capability.entry().gate().into_iter().flat_map(Gate::capabilities).filter(|&next| !cx.has(next))
        {
            let fits = add(cx, implied)? == implied || waiting.push(implied).is_ok();
            debug_assert!(fits);
        }
    }
    Ok(())
}

/// Enables one capability, and returns its [`Row::implied`].
#[inline(always)]
fn add(cx: &Context, capability: Capability) -> Check<Capability> {
    let row = Row::of(capability);
    cx.module.capabilities.insert(capability.0);
    cx.module.open_gates.insert(row.own_gate);
    feature(capability).map_or(Ok(()), |feature| cx.needs(feature))?;
    Ok(row.implied)
}

/// Judges the capabilities that an extension has to enable, now that the extensions are known.
#[inline]
pub(crate) fn settle(cx: &Context) -> Check {
    let mut offset = HEADER_WORDS as u32;
    while let words @ &[head, ..] = cx.words_at(offset)
        && among!(Op(head as u16), Capability | ConditionalCapabilityINTEL)
    {
        cx.at.set(offset);
        let capability = declared(cx, words)?;
        let gate = capability.entry().gate();
        let is_extended = gate.is_some_and(|gate| gate.extensions().any(|extension| cx.has_extension(extension)));
        // spirv-val has no list for this one environment.
        let is_unlisted = cx.env() == Env::Vulkan1_1Spirv1_4;
        require!(
            cx,
            is_extended || is_unlisted || is_in_environment(cx, capability),
            EnvironmentHasCapability,
            cx.env() as u32,
            capability
        );
        gate.map_or(Ok(()), |gate| gates::version(cx, Kind::Capability, capability.into(), gate))?;
        if matches!(capability, Capability::CooperativeMatrixKHR | Capability::CooperativeVectorNV) {
            cx.needs(Feature::Tensors)?;
            let is_matrix = capability == Capability::CooperativeMatrixKHR;
            let rule = if is_matrix { &CooperativeMatrixUsesVulkanModel } else { &CooperativeVectorUsesVulkanModel };
            require!(cx, !cx.is_shader() || cx.has(Capability::VulkanMemoryModel), *rule);
        }
        offset += words.len() as u32;
    }
    Ok(())
}

pub(crate) fn extension(cx: &Context, inst: &Inst) -> Check {
    let name = Text::at(inst.from(usize::from(inst.op == Op::ConditionalExtensionINTEL)));
    if inst.op == Op::ConditionalExtensionINTEL {
        cx.check_at_end()?;
    }
    // An unknown extension enables nothing, so whatever depends on it is refused where it is used.
    let Some(extension) = Extension::named(name.prefix(&mut [0; 80])) else { return Ok(()) };
    cx.module.extensions.insert(extension.0);
    let minor = match extension {
        Extension::KHR_vulkan_memory_model | Extension::QCOM_cooperative_matrix_conversion => 3,
        Extension::KHR_workgroup_memory_explicit_layout
        | Extension::KHR_opacity_micromap
        | Extension::EXT_mesh_shader
        | Extension::EXT_shader_invocation_reorder
        | Extension::NV_shader_invocation_reorder
        | Extension::NV_cluster_acceleration_structure
        | Extension::NV_linear_swept_spheres
        | Extension::QCOM_image_processing
        | Extension::QCOM_image_processing2 => 4,
        _ => 0,
    };
    require!(cx, cx.minor() >= minor, ExtensionFitsVersion, extension, minor);
    Ok(())
}

#[inline(always)]
pub(crate) fn memory_model(cx: &Context, inst: &Inst) -> Check {
    let [addressing, model] = inst.args();
    let (addressing, model) = (AddressingModel(addressing), MemoryModel(model));
    require!(cx, cx.module.memory_model.replace(Some(model)).is_none(), layout::MemoryModelDeclaredOnce);
    cx.module.addressing.set(addressing);
    cx.module.limits_pointers.set(cx.has_logical_pointers() && !cx.relaxes_logical_pointers());
    gates::find_plain_storage(cx);
    cx.unsettled.update(|sections| sections.without(Place::MEMORY_MODEL));

    require!(cx, !cx.has(Capability::VulkanMemoryModel) || model == MemoryModel::Vulkan, VulkanModelDeclared);
    require!(cx, !seldom!(cx.is_opencl()) || !cx.has_logical_pointers() && model == MemoryModel::OpenCL, OpenClModels);
    require!(cx, !cx.is_vulkan() || cx.has_logical_pointers(), VulkanAddressing, addressing);
    Ok(())
}

pub(crate) fn handle_width(cx: &Context, inst: &Inst) -> Check {
    let [width] = inst.args();
    require!(cx, cx.module.handle_width.replace(width) == 0 && matches!(width, 32 | 64), HandleWidthDeclared);
    Ok(())
}

#[inline(always)]
pub(crate) fn handle_width_known(cx: &Context) -> Check {
    require!(cx, !cx.has(Capability::BindlessTextureNV) || cx.module.handle_width.get() != 0, HandleWidthDeclared);
    Ok(())
}

#[test]
fn every_row_behind_a_feature_needs_a_capability_that_names_it() {
    use super::tensors::{self, addressing, matrices, vectors};
    fn implies(capability: Capability, set: &Set) -> bool {
        set.has(capability)
            || capability.entry().gate().into_iter().flat_map(Gate::capabilities).any(|next| implies(next, set))
    }
    for entry in Kind::Op.entries() {
        let op = Op(entry.value() as u16);
        let tensor_row = tensors::row(op).or(addressing::row(op)).or(matrices::row(op)).or(vectors::row(op));
        for (row, set) in
            [(super::rays::row(op), &RAY_TRACING), (tensor_row, &TENSORS), (super::vendor::row(op), &VENDOR)]
        {
            let is_named =
                |gate: &Gate| gate.capabilities().len() > 0 && gate.capabilities().all(|own| implies(own, set));
            assert!(row.is_none() || entry.gate().is_some_and(is_named), "{:?}", Kind::Op.name_of(entry.value()));
        }
    }
}
