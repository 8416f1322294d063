//! What the device rules ask about, beyond what vk.xml ties to a SPIR-V capability or extension.

/// Features, and properties that are true or false.
pub const FEATURES: &str = "
    fragmentStoresAndAtomics vertexPipelineStoresAndAtomics scalarBlockLayout uniformBufferStandardLayout
    workgroupMemoryExplicitLayoutScalarBlockLayout maintenance4 maintenance8 maintenance9 descriptorIndexing
    inlineUniformBlock dynamicRenderingLocalRead shaderZeroInitializeWorkgroupMemory shaderUniformBufferUnsizedArray
    shaderSubgroupExtendedTypes subgroupBroadcastDynamicId subgroupQuadOperationsInAllStages shaderSubgroupRotateClustered
    shaderSubgroupUniformControlFlow shaderSubgroupClock shaderDeviceClock shaderRelaxedExtendedInstruction
    shaderBufferFloat16Atomics shaderBufferFloat32Atomics shaderBufferFloat64Atomics shaderSharedFloat16Atomics
    shaderSharedFloat32Atomics shaderSharedFloat64Atomics shaderImageFloat32Atomics shaderEarlyAndLateFragmentTests
    meshAndTaskShaderDerivatives transformFeedbackStreamsLinesTriangles shaderSampleRateInterpolationFunctions
    tessellationIsolines tessellationPointMode taskShader meshShader cooperativeMatrixWorkgroupScope
    cooperativeVectorTrainingFloat16Accumulation cooperativeVectorTrainingFloat32Accumulation tileShadingFragmentStage
    tileShadingAtomicOps tileShadingImageProcessing";

pub const EXTENSIONS: &str = "
    VK_KHR_spirv_1_4 VK_KHR_relaxed_block_layout VK_KHR_portability_subset VK_KHR_format_feature_flags2";

/// Each limit with the least that Vulkan 1.0 requires of it, and after a slash what 1.4 does, if that is more.
/// Zero stands for a limit that is not known.
pub const LIMITS: &str = "
    maxPushConstantsSize=128/256 maxBoundDescriptorSets=4/7 maxPerStageDescriptorSamplers=16
    maxPerStageDescriptorUniformBuffers=12/15 maxPerStageDescriptorStorageBuffers=4 maxPerStageDescriptorSampledImages=16
    maxPerStageDescriptorStorageImages=4 maxPerStageDescriptorInputAttachments=4 maxPerStageDescriptorInlineUniformBlocks=4
    maxPerStageDescriptorUpdateAfterBindSamplers=0 maxPerStageDescriptorUpdateAfterBindUniformBuffers=0
    maxPerStageDescriptorUpdateAfterBindStorageBuffers=0 maxPerStageDescriptorUpdateAfterBindSampledImages=0
    maxPerStageDescriptorUpdateAfterBindStorageImages=0 maxPerStageDescriptorUpdateAfterBindInputAttachments=0
    maxVertexInputAttributes=16 maxVertexOutputComponents=64 maxTessellationPatchSize=32
    maxTessellationControlPerVertexInputComponents=64 maxTessellationControlPerVertexOutputComponents=64
    maxTessellationControlPerPatchOutputComponents=120 maxTessellationEvaluationInputComponents=64
    maxTessellationEvaluationOutputComponents=64 maxGeometryShaderInvocations=32 maxGeometryInputComponents=64
    maxGeometryOutputComponents=64 maxGeometryOutputVertices=256 maxFragmentInputComponents=64
    maxFragmentOutputAttachments=4 maxFragmentCombinedOutputResources=4/16 maxComputeSharedMemorySize=16384
    maxComputeWorkGroupInvocations=128/256 maxComputeWorkGroupSizeX=128/256 maxComputeWorkGroupSizeY=128/256
    maxComputeWorkGroupSizeZ=64 minTexelOffset=-8 maxTexelOffset=7 minTexelGatherOffset=-8 maxTexelGatherOffset=7
    maxSampleMaskWords=1 maxClipDistances=8 maxCullDistances=8 maxCombinedClipAndCullDistances=8
    subgroupSupportedStages=32 subgroupSupportedOperations=1 denormBehaviorIndependence=2 roundingModeIndependence=2
    maxTransformFeedbackStreams=1 maxTransformFeedbackBufferDataSize=512 maxTransformFeedbackBufferDataStride=512
    maxTaskWorkGroupInvocations=128 maxTaskWorkGroupSizeX=128 maxTaskWorkGroupSizeY=128 maxTaskWorkGroupSizeZ=128
    maxTaskPayloadSize=16384 maxTaskSharedMemorySize=32768 maxTaskPayloadAndSharedMemorySize=32768
    maxMeshWorkGroupTotalCount=4194304 maxMeshWorkGroupCountX=65535 maxMeshWorkGroupCountY=65535
    maxMeshWorkGroupCountZ=65535 maxMeshWorkGroupInvocations=128 maxMeshWorkGroupSizeX=128 maxMeshWorkGroupSizeY=128
    maxMeshWorkGroupSizeZ=128 maxMeshSharedMemorySize=28672 maxMeshPayloadAndSharedMemorySize=28672
    maxMeshOutputMemorySize=32768 maxMeshPayloadAndOutputMemorySize=48128 maxMeshOutputComponents=128
    maxMeshOutputVertices=256 maxMeshOutputPrimitives=256 meshOutputPerVertexGranularity=32
    meshOutputPerPrimitiveGranularity=32 maxMeshOutputVerticesNV=256 maxMeshOutputPrimitivesNV=256
    maxTransformFeedbackStreamDataSize=512 splitBarrierReservedSharedMemory=8 maxShaderWaitQueues=2
    cooperativeMatrixSupportedStages=32 cooperativeMatrixSupportedStagesNV=32 cooperativeVectorSupportedStages=32
    cooperativeMatrixFlexibleDimensionsMaxDimension=256 cooperativeMatrixWorkgroupScopeReservedSharedMemory=8192
    maxCooperativeVectorComponents=128 maxVectorComponents=1024 shaderTensorSupportedStages=32
    maxTensorShaderAccessArrayLength=4 maxTensorShaderAccessSize=4 maxShaderBindingTableRecordIndex=268435455
    maxBlockMatchRegionX=64 maxBlockMatchRegionY=64 maxBoxFilterBlockSizeY=64 maxTileShadingRateX=8 maxTileShadingRateY=8
    maxPushDataSize=256 samplerDescriptorSize=0 samplerDescriptorAlignment=0 imageDescriptorSize=0
    imageDescriptorAlignment=0 bufferDescriptorSize=0 bufferDescriptorAlignment=0 tensorDescriptorSize=0
    tensorDescriptorAlignment=0";

/// The enums whose values a profile spells out.
pub const ENUMS: [&str; 3] =
    ["VkShaderStageFlagBits", "VkSubgroupFeatureFlagBits", "VkShaderFloatControlsIndependence"];

/// Our name for a struct's member, where its own is not the one that Vulkan 1.1 gave it or is not unique.
pub fn renamed(structure: &str, member: &str) -> Option<String> {
    match structure {
        "VkPhysicalDeviceSubgroupProperties" => Some(format!("subgroup{}{}", member[..1].to_uppercase(), &member[1..])),
        "VkPhysicalDeviceMeshShaderPropertiesNV" | "VkPhysicalDeviceCooperativeMatrixPropertiesNV" => {
            Some(format!("{member}NV"))
        }
        _ if structure.starts_with("VkPhysicalDeviceDescriptorBuffer") => Some(format!("{member}InBuffer")),
        _ => None,
    }
}
