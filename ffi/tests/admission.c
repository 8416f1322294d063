/* Tests devices, specialization, reflection and pipelines from C, with Vulkan's own structs. */
#undef NDEBUG
#include <assert.h>
#include <spvgate.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define OP(code, words) ((words) << 16 | (code))
#define HEADER 0x07230203, 0x00010000, 0, 20, 0, OP(17, 2), 1 /* OpCapability Shader */
#define TYPES OP(19, 2), 2, OP(33, 3), 3, 2, OP(21, 4), 5, 32, 0 /* %2 = void, %3 = its function, %5 = u32 */
#define MAIN OP(54, 5), 2, 1, 0, 3, OP(248, 2), 4
#define END OP(253, 1), OP(56, 1)

static const uint32_t COMPUTE[] = {
    HEADER, OP(17, 2), 11,                                      /* OpCapability Int64 */
    OP(14, 3), 0, 1, OP(15, 4), 5, 1, 'm',                      /* OpEntryPoint GLCompute %1 "m" */
    OP(71, 4), 7, 1, 9, OP(71, 4), 9, 11, 25,                   /* %7 has SpecId 9, and %9 is the WorkgroupSize */
    OP(71, 4), 12, 34, 2, OP(71, 4), 12, 33, 3,                 /* %12 is at set 2, binding 3 */
    TYPES, OP(23, 4), 6, 5, 3,
    OP(50, 4), 5, 7, 8, OP(43, 4), 5, 8, 1, OP(51, 6), 6, 9, 8, 8, 7, /* %9 = (1, 1, %7), where %7 defaults to 8 */
    OP(26, 2), 10, OP(32, 4), 11, 0, 10, OP(59, 4), 11, 12, 0,  /* %12 is a sampler */
    MAIN, OP(61, 4), 10, 13, 12, END,
};

/* A vertex shader with a u32 output, or a fragment shader with such an input. */
#define VARYING(storage, location) \
    OP(71, 4), 7, 30, location, OP(71, 3), 7, 14, TYPES, OP(32, 4), 6, storage, 5, OP(59, 4), 6, 7, storage, MAIN, END
#define FRAGMENT(location) {HEADER, OP(14, 3), 0, 1, OP(15, 5), 4, 1, 'm', 7, OP(16, 3), 1, 7, VARYING(1, location)}
static const uint32_t VERTEX[] = {HEADER, OP(14, 3), 0, 1, OP(15, 5), 0, 1, 'm', 7, VARYING(3, 2)};
static const uint32_t FED[] = FRAGMENT(2), UNFED[] = FRAGMENT(1);

enum { SCRATCH = 16384 };
static char scratch[2][SCRATCH];
static spvgate_report report = {.size = sizeof report};
static const spvgate_reflection *reflection;

static spvgate_status admit(const spvgate_request *request) {
    return spvgate_admit(COMPUTE, sizeof COMPUTE, NULL, request, scratch[0], SCRATCH, &report, &reflection);
}

static void refuses(const spvgate_request *request, const char *vuid) {
    assert(admit(request) == SPVGATE_INVALID && reflection == NULL && strcmp(report.vuid, vuid) == 0);
}

static spvgate_device from_vulkan(VkBool32 has_int64, int is_chained) {
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .features.shaderInt64 = has_int64};
    VkPhysicalDeviceVulkan12Features later = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features};
    const char *extensions[] = {"VK_KHR_swapchain", "VK_KHR_shader_clock"};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = is_chained ? &later : NULL,
        .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions, .pEnabledFeatures = is_chained ? NULL : &features.features};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .properties.limits = {.maxComputeWorkGroupSize = {1, 1, 40}, .maxComputeWorkGroupInvocations = 99,
                              .maxBoundDescriptorSets = 3, .maxPerStageDescriptorSamplers = 1}};
    spvgate_device device;
    assert(spvgate_device_init(&device, VK_API_VERSION_1_2) == SPVGATE_OK);
    assert(spvgate_device_read(&device, &info) == SPVGATE_OK && spvgate_device_read(&device, &properties) == SPVGATE_OK);
    return device;
}

static void devices_are_read_from_vulkan_or_by_name(void) {
    spvgate_device device = {{0}};
    spvgate_request request = {.size = sizeof request, .device = &device};
    assert(admit(&request) == SPVGATE_ERROR_UNKNOWN_VALUE);
    for (int is_chained = 0; is_chained < 2; is_chained++) {
        device = from_vulkan(VK_TRUE, is_chained);
        assert(admit(&request) == SPVGATE_OK);
        device = from_vulkan(VK_FALSE, is_chained);
        refuses(&request, "VUID-VkShaderModuleCreateInfo-pCode-08740");
    }
    assert(spvgate_device_enable(&device, "shaderInt46") == SPVGATE_ERROR_UNKNOWN_VALUE);
    assert(spvgate_device_enable(&device, "shaderInt64") == SPVGATE_OK && admit(&request) == SPVGATE_OK);
    assert(spvgate_device_set_limit(&device, "maxBoundDescriptorSets", 2) == SPVGATE_OK);
    refuses(&request, "VUID-VkPipelineLayoutCreateInfo-setLayoutCount-00286");
}

static void values_and_layouts_are_checked_and_reflected(void) {
    spvgate_device device = from_vulkan(VK_TRUE, 0);
    uint32_t depth = 41;
    spvgate_map_entry entry = {9, 0, sizeof depth};
    spvgate_specialization values = {1, &entry, sizeof depth, &depth};
    assert(sizeof values == sizeof(VkSpecializationInfo) && sizeof entry == sizeof(VkSpecializationMapEntry));
    spvgate_layout_binding offer = {2, 3, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, VK_SHADER_STAGE_ALL};
    spvgate_pipeline_layout layout = {.binding_count = 1, .bindings = &offer};
    spvgate_request request = {.size = sizeof request, .device = &device, .specialization = &values, .layout = &layout, .entry_point = "m"};
    refuses(&request, "VUID-RuntimeSpirv-z-06431");
    depth = 40;
    refuses(&request, "VUID-VkComputePipelineCreateInfo-layout-07990");
    offer.descriptor_type = VK_DESCRIPTOR_TYPE_SAMPLER;
    assert(admit(&request) == SPVGATE_OK);

    spvgate_module module = {.size = sizeof module};
    spvgate_entry_point point = {.size = sizeof point};
    spvgate_binding binding = {.size = sizeof binding};
    spvgate_constant constant = {.size = sizeof constant};
    assert(spvgate_reflect_module(reflection, &module) == SPVGATE_OK && module.capability_count == 2 && module.capabilities[1] == 11);
    assert(spvgate_reflect_entry_point(reflection, 0, &point) == SPVGATE_OK && strcmp(point.name, "m") == 0);
    assert(point.stage == VK_SHADER_STAGE_COMPUTE_BIT && point.workgroup_size[2] == 40 && point.binding_count == 1);
    assert(spvgate_reflect_binding(reflection, 0, 0, &binding) == SPVGATE_OK && binding.set == 2 && binding.binding == 3);
    assert(spvgate_reflect_binding(reflection, 0, 1, &binding) == SPVGATE_ERROR_UNKNOWN_VALUE);
    assert(spvgate_reflect_constant(reflection, 0, &constant) == SPVGATE_OK && constant.default_bits == 8 && constant.value_bits == 40);
    assert(spvgate_reflect_extension(reflection, 0) == NULL);

    entry.constant_id = 77;
    char text[100];
    assert(admit(&request) == SPVGATE_INVALID && spvgate_message(&report, text, sizeof text, NULL) == SPVGATE_OK && strstr(text, "id 77"));
    request.flags = SPVGATE_IGNORE_UNKNOWN_CONSTANTS;
    assert(admit(&request) == SPVGATE_OK);
    request.stages = VK_SHADER_STAGE_VERTEX_BIT;
    refuses(&request, "VUID-VkPipelineShaderStageCreateInfo-pName-00707");
}

static void stages_are_linked(void) {
    const spvgate_options options = {.size = sizeof options, .env = SPVGATE_ENV_VULKAN_1_0};
    const spvgate_request request = {.size = sizeof request};
    const spvgate_reflection *stages[2];
    spvgate_varying varying = {.size = sizeof varying};
    size_t faulty = 0;
    assert(spvgate_admit(VERTEX, sizeof VERTEX, &options, &request, scratch[0], SCRATCH, NULL, &stages[0]) == SPVGATE_OK);
    assert(spvgate_admit(FED, sizeof FED, &options, &request, scratch[1], SCRATCH, NULL, &stages[1]) == SPVGATE_OK);
    assert(spvgate_reflect_output(stages[0], 0, 0, &varying) == SPVGATE_OK && varying.location == 2);
    assert(spvgate_reflect_input(stages[1], 0, 0, &varying) == SPVGATE_OK && varying.scalar == SPVGATE_SCALAR_UINT);
    assert(spvgate_link(stages, 2, NULL, NULL, NULL) == SPVGATE_OK);
    assert(spvgate_admit(UNFED, sizeof UNFED, &options, &request, scratch[1], SCRATCH, NULL, &stages[1]) == SPVGATE_OK);
    assert(spvgate_link(stages, 2, NULL, &report, &faulty) == SPVGATE_INVALID && faulty == 1);
    assert(strcmp(report.vuid, "VUID-RuntimeSpirv-OpEntryPoint-08743") == 0);
}

/* Each scratch is a block of its own, so that the sanitizer sees any access past it. */
static void any_scratch_is_safe_and_the_bound_suffices(void) {
    const spvgate_device device = from_vulkan(VK_TRUE, 1);
    const spvgate_request request = {.size = sizeof request, .device = &device};
    size_t bound = spvgate_admit_scratch_bound(sizeof COMPUTE, 0);
    void *room = malloc(bound);
    assert(spvgate_admit(COMPUTE, sizeof COMPUTE, NULL, &request, room, bound, &report, NULL) == SPVGATE_OK);
    free(room);
    for (size_t size = 1, used = report.scratch_used; size < used; size += 7) {
        room = malloc(size);
        spvgate_status status = spvgate_admit(COMPUTE, sizeof COMPUTE, NULL, &request, room, size, NULL, &reflection);
        assert(status == SPVGATE_OK ? reflection != NULL : status == SPVGATE_UNDECIDED_SCRATCH && reflection == NULL);
        free(room);
    }
}

int main(void) {
    any_scratch_is_safe_and_the_bound_suffices();
    devices_are_read_from_vulkan_or_by_name();
    values_and_layouts_are_checked_and_reflected();
    stages_are_linked();
    return EXIT_SUCCESS;
}
