/* A Vulkan layer that refuses a bad shader before the driver sees it, and prints the reason.
 *
 * vkCreateShaderModule checks all that does not depend on specialization. Creating a compute or graphics pipeline
 * checks each stage again with its values. docs/devices.md says how to build and run it.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <search.h>
#include <spvgate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#define REFUSED VK_ERROR_VALIDATION_FAILED_EXT

/* Each record starts with its key: a dispatch table and, for a module, its handle. */
typedef struct { void *table; uint64_t handle; } Key;
typedef struct {
    Key key;
    VkInstance instance;
    uint32_t api_version;
    PFN_vkGetInstanceProcAddr next;
    /* Once the instance is made, the loader answers for these with the first layer's, not the next one's. */
    PFN_vkDestroyInstance destroy;
    PFN_vkGetPhysicalDeviceProperties properties;
    PFN_vkGetPhysicalDeviceProperties2 properties2;
} Instance;
typedef struct { Key key; spvgate_device description; PFN_vkGetDeviceProcAddr next; } Device;
typedef struct { Key key; size_t size; uint32_t code[]; } Module;

static void *records;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *one, const void *other) {
    const Key *a = one, *b = other;
    if (a->table != b->table) return (uintptr_t)a->table < (uintptr_t)b->table ? -1 : 1;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

static Key key_of(const void *dispatchable, uint64_t handle) { return (Key){*(void *const *)dispatchable, handle}; }

static int remember(void *record) {
    pthread_mutex_lock(&lock);
    void **node = tsearch(record, &records, compare);
    int is_new = node && *node == record;
    pthread_mutex_unlock(&lock);
    return is_new;
}

static void *find(const void *dispatchable, uint64_t handle) {
    Key key = key_of(dispatchable, handle);
    pthread_mutex_lock(&lock);
    void **node = tfind(&key, &records, compare), *record = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    return record;
}

static void forget(void *record) {
    if (!record) return;
    pthread_mutex_lock(&lock);
    tdelete(record, &records, compare);
    pthread_mutex_unlock(&lock);
    free(record);
}

#define OF_INSTANCE(own, name) ((PFN_##name)(own)->next((own)->instance, #name))
#define OF_DEVICE(own, device, name) ((PFN_##name)(own)->next(device, #name))

static const void *in_chain(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type) link = link->pNext;
    return link;
}

static VkResult admit(const char *call, const void *code, size_t size, const spvgate_request *request) {
    /* Only the pages that are used are ever touched. */
    size_t room = spvgate_admit_scratch_bound(size, request->specialization ? request->specialization->entry_count : 0);
    void *scratch = malloc(room);
    if (!scratch) return VK_ERROR_OUT_OF_HOST_MEMORY;
    spvgate_report report = {.size = sizeof report};
    spvgate_status status = spvgate_admit(code, size, NULL, request, scratch, room, &report, NULL);
    free(scratch);
    if (status == SPVGATE_OK) return VK_SUCCESS;
    char reason[512];
    spvgate_message(&report, reason, sizeof reason, NULL);
    fprintf(stderr, "spvgate: %s refused at word %u: %s\n", call, report.word_offset, reason);
    return REFUSED;
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    const Device *own = find(device, 0);
    /* The driver gets this copy, so the code cannot change after it has been checked. */
    Module *kept = malloc(sizeof *kept + info->codeSize);
    if (!kept) return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkShaderModuleCreateInfo checked = *info;
    checked.pCode = memcpy(kept->code, info->pCode, kept->size = info->codeSize);

    spvgate_request request = {.size = sizeof request, .flags = SPVGATE_DEFER_SPECIALIZATION, .device = &own->description};
    VkResult result = admit("vkCreateShaderModule", kept->code, kept->size, &request);
    if (result == VK_SUCCESS) result = OF_DEVICE(own, device, vkCreateShaderModule)(device, &checked, allocator, module);
    if (result == VK_SUCCESS) {
        kept->key = key_of(device, (uint64_t)*module);
        if (remember(kept)) return VK_SUCCESS;
        OF_DEVICE(own, device, vkDestroyShaderModule)(device, *module, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(kept);
    *module = VK_NULL_HANDLE;
    return result;
}

static VKAPI_ATTR void VKAPI_CALL DestroyShaderModule(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *allocator) {
    const Device *own = find(device, 0);
    if (module) forget(find(device, (uint64_t)module));
    OF_DEVICE(own, device, vkDestroyShaderModule)(device, module, allocator);
}

static VkResult admit_stage(const char *call, VkDevice device, const VkPipelineShaderStageCreateInfo *stage) {
    const Device *own = find(device, 0);
    spvgate_request request = {
        .size = sizeof request, .flags = SPVGATE_IGNORE_UNKNOWN_CONSTANTS, .device = &own->description,
        .specialization = (const spvgate_specialization *)stage->pSpecializationInfo,
        .entry_point = stage->pName, .stages = stage->stage};
    const Module *kept = stage->module ? find(device, (uint64_t)stage->module) : NULL;
    if (kept) return admit(call, kept->code, kept->size, &request);
    /* A stage with no code at all names a pipeline that is already in a cache. */
    const VkShaderModuleCreateInfo *inlined = in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    return inlined ? admit(call, inlined->pCode, inlined->codeSize, &request) : VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                                             const VkComputePipelineCreateInfo *infos,
                                                             const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    const Device *own = find(device, 0);
    memset(pipelines, 0, count * sizeof *pipelines);
    for (uint32_t index = 0; index < count; index++) {
        VkResult result = admit_stage("vkCreateComputePipelines", device, &infos[index].stage);
        if (result != VK_SUCCESS) return result;
    }
    return OF_DEVICE(own, device, vkCreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                                              const VkGraphicsPipelineCreateInfo *infos,
                                                              const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    const Device *own = find(device, 0);
    memset(pipelines, 0, count * sizeof *pipelines);
    for (const VkGraphicsPipelineCreateInfo *info = infos; info < infos + count; info++) {
        /* A library that has no shader state ignores pStages. */
        const VkGraphicsPipelineLibraryCreateInfoEXT *part = in_chain(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
        VkFlags shaders = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT | VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
        for (uint32_t index = 0; index < info->stageCount && (!part || part->flags & shaders); index++) {
            VkResult result = admit_stage("vkCreateGraphicsPipelines", device, &info->pStages[index]);
            if (result != VK_SUCCESS) return result;
        }
    }
    return OF_DEVICE(own, device, vkCreateGraphicsPipelines)(device, cache, count, infos, allocator, pipelines);
}

static int enables(const VkDeviceCreateInfo *info, const char *extension) {
    for (uint32_t index = 0; index < info->enabledExtensionCount; index++)
        if (strcmp(info->ppEnabledExtensionNames[index], extension) == 0) return 1;
    return 0;
}

/* The device as the application asks for it, with the limits of the physical one. */
static spvgate_status describe(spvgate_device *device, const Instance *own, VkPhysicalDevice physical, const VkDeviceCreateInfo *info) {
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    own->properties(physical, &all.properties);
    uint32_t version = own->api_version < all.properties.apiVersion ? own->api_version : all.properties.apiVersion;

#define ASK(condition, type, name) \
    type asked_##type = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name, .pNext = all.pNext}; \
    if (condition) all.pNext = &asked_##type
    ASK(version >= VK_API_VERSION_1_1, VkPhysicalDeviceSubgroupProperties, SUBGROUP_PROPERTIES);
    ASK(version >= VK_API_VERSION_1_2 || enables(info, "VK_KHR_shader_float_controls"), VkPhysicalDeviceFloatControlsProperties, FLOAT_CONTROLS_PROPERTIES);
    ASK(version >= VK_API_VERSION_1_2 || enables(info, "VK_EXT_descriptor_indexing"), VkPhysicalDeviceDescriptorIndexingProperties, DESCRIPTOR_INDEXING_PROPERTIES);
    ASK(version >= VK_API_VERSION_1_3 || enables(info, "VK_EXT_inline_uniform_block"), VkPhysicalDeviceInlineUniformBlockProperties, INLINE_UNIFORM_BLOCK_PROPERTIES);
    ASK(enables(info, "VK_EXT_transform_feedback"), VkPhysicalDeviceTransformFeedbackPropertiesEXT, TRANSFORM_FEEDBACK_PROPERTIES_EXT);
    ASK(enables(info, "VK_EXT_mesh_shader"), VkPhysicalDeviceMeshShaderPropertiesEXT, MESH_SHADER_PROPERTIES_EXT);
    ASK(enables(info, "VK_NV_mesh_shader"), VkPhysicalDeviceMeshShaderPropertiesNV, MESH_SHADER_PROPERTIES_NV);
    ASK(enables(info, "VK_NV_cooperative_matrix"), VkPhysicalDeviceCooperativeMatrixPropertiesNV, COOPERATIVE_MATRIX_PROPERTIES_NV);
    ASK(enables(info, "VK_QCOM_image_processing"), VkPhysicalDeviceImageProcessingPropertiesQCOM, IMAGE_PROCESSING_PROPERTIES_QCOM);
    /* Older headers lack these. A limit that is not asked for stays the least that Vulkan requires. */
#ifdef VK_KHR_compute_shader_derivatives
    ASK(enables(info, "VK_KHR_compute_shader_derivatives"), VkPhysicalDeviceComputeShaderDerivativesPropertiesKHR, COMPUTE_SHADER_DERIVATIVES_PROPERTIES_KHR);
#endif
#ifdef VK_KHR_cooperative_matrix
    ASK(enables(info, "VK_KHR_cooperative_matrix"), VkPhysicalDeviceCooperativeMatrixPropertiesKHR, COOPERATIVE_MATRIX_PROPERTIES_KHR);
#endif
#ifdef VK_NV_cooperative_matrix2
    ASK(enables(info, "VK_NV_cooperative_matrix2"), VkPhysicalDeviceCooperativeMatrix2PropertiesNV, COOPERATIVE_MATRIX_2_PROPERTIES_NV);
#endif
#ifdef VK_NV_cooperative_vector
    ASK(enables(info, "VK_NV_cooperative_vector"), VkPhysicalDeviceCooperativeVectorPropertiesNV, COOPERATIVE_VECTOR_PROPERTIES_NV);
#endif
#ifdef VK_EXT_descriptor_heap
    ASK(enables(info, "VK_EXT_descriptor_heap"), VkPhysicalDeviceDescriptorHeapPropertiesEXT, DESCRIPTOR_HEAP_PROPERTIES_EXT);
#endif
#ifdef VK_EXT_ray_tracing_invocation_reorder
    ASK(enables(info, "VK_EXT_ray_tracing_invocation_reorder"), VkPhysicalDeviceRayTracingInvocationReorderPropertiesEXT, RAY_TRACING_INVOCATION_REORDER_PROPERTIES_EXT);
#endif
#ifdef VK_EXT_shader_long_vector
    ASK(enables(info, "VK_EXT_shader_long_vector"), VkPhysicalDeviceShaderLongVectorPropertiesEXT, SHADER_LONG_VECTOR_PROPERTIES_EXT);
#endif
#ifdef VK_EXT_shader_split_barrier
    ASK(enables(info, "VK_EXT_shader_split_barrier"), VkPhysicalDeviceShaderSplitBarrierPropertiesEXT, SHADER_SPLIT_BARRIER_PROPERTIES_EXT);
#endif
#ifdef VK_QCOM_shader_multiple_wait_queues
    ASK(enables(info, "VK_QCOM_shader_multiple_wait_queues"), VkPhysicalDeviceShaderMultipleWaitQueuesPropertiesQCOM, SHADER_MULTIPLE_WAIT_QUEUES_PROPERTIES_QCOM);
#endif
#ifdef VK_QCOM_tile_shading
    ASK(enables(info, "VK_QCOM_tile_shading"), VkPhysicalDeviceTileShadingPropertiesQCOM, TILE_SHADING_PROPERTIES_QCOM);
#endif
#ifdef VK_ARM_tensors
    ASK(enables(info, "VK_ARM_tensors"), VkPhysicalDeviceTensorPropertiesARM, TENSOR_PROPERTIES_ARM);
#endif
    if (all.pNext && own->properties2) own->properties2(physical, &all);

    spvgate_status status = spvgate_device_init(device, version);
    if (status == SPVGATE_OK) status = spvgate_device_read(device, &all);
    return status == SPVGATE_OK ? spvgate_device_read(device, info) : status;
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkLayerDeviceCreateInfo *chain = (void *)info;
    do chain = (void *)in_chain(chain->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (chain && chain->function != VK_LAYER_LINK_INFO);
    const Instance *instance = find(physical, 0);
    Device *own = malloc(sizeof *own);
    VkResult result = own ? VK_ERROR_INITIALIZATION_FAILED : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (own && chain && describe(&own->description, instance, physical, info) == SPVGATE_OK) {
        VkLayerDeviceLink *link = chain->u.pLayerInfo;
        chain->u.pLayerInfo = link->pNext;
        own->next = link->pfnNextGetDeviceProcAddr;
        result = ((PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(instance->instance, "vkCreateDevice"))(physical, info, allocator, device);
    }
    if (result == VK_SUCCESS) {
        own->key = key_of(*device, 0);
        if (remember(own)) return VK_SUCCESS;
        OF_DEVICE(own, *device, vkDestroyDevice)(*device, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(own);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator) {
    if (!device) return;
    Device *own = find(device, 0);
    PFN_vkDestroyDevice destroy = OF_DEVICE(own, device, vkDestroyDevice);
    forget(own);
    destroy(device, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *instance) {
    VkLayerInstanceCreateInfo *chain = (void *)info;
    do chain = (void *)in_chain(chain->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (chain && chain->function != VK_LAYER_LINK_INFO);
    if (!chain) return VK_ERROR_INITIALIZATION_FAILED;
    Instance *own = calloc(1, sizeof *own);
    if (!own) return VK_ERROR_OUT_OF_HOST_MEMORY;
    own->next = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
    const VkApplicationInfo *application = info->pApplicationInfo;
    own->api_version = application && application->apiVersion ? application->apiVersion : VK_API_VERSION_1_0;

    VkResult result = OF_INSTANCE(own, vkCreateInstance)(info, allocator, instance);
    if (result == VK_SUCCESS) {
        own->key = key_of(own->instance = *instance, 0);
        own->destroy = OF_INSTANCE(own, vkDestroyInstance);
        own->properties = OF_INSTANCE(own, vkGetPhysicalDeviceProperties);
        own->properties2 = own->api_version >= VK_API_VERSION_1_1 ? OF_INSTANCE(own, vkGetPhysicalDeviceProperties2)
                                                                  : OF_INSTANCE(own, vkGetPhysicalDeviceProperties2KHR);
        if (remember(own)) return VK_SUCCESS;
        own->destroy(*instance, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(own);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator) {
    if (!instance) return;
    Instance *own = find(instance, 0);
    PFN_vkDestroyInstance destroy = own->destroy;
    forget(own);
    destroy(instance, allocator);
}

#define INTERCEPT(function) if (strcmp(name, "vk" #function) == 0) return (PFN_vkVoidFunction)function

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice device, const char *name) {
    INTERCEPT(GetDeviceProcAddr);
    INTERCEPT(DestroyDevice);
    INTERCEPT(CreateShaderModule);
    INTERCEPT(DestroyShaderModule);
    INTERCEPT(CreateComputePipelines);
    INTERCEPT(CreateGraphicsPipelines);
    const Device *own = device ? find(device, 0) : NULL;
    return own ? own->next(device, name) : NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetInstanceProcAddr(VkInstance instance, const char *name) {
    INTERCEPT(GetInstanceProcAddr);
    INTERCEPT(CreateInstance);
    INTERCEPT(DestroyInstance);
    INTERCEPT(CreateDevice);
    PFN_vkVoidFunction of_device = GetDeviceProcAddr(NULL, name);
    const Instance *own = instance ? find(instance, 0) : NULL;
    return of_device ? of_device : own ? own->next(instance, name) : NULL;
}

VKAPI_ATTR VkResult VKAPI_CALL vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface) {
    if (interface->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
