/* Runs one workgroup of squares.comp, and prints the sum of what it writes. It knows nothing of the layer.
 *
 *   dispatch MODULE.spv WIDTH [int64]
 */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name##_INFO
#define CALL(function, ...) succeed(#function, function(__VA_ARGS__))

static void succeed(const char *call, VkResult result) {
    if (result >= VK_SUCCESS) return;
    fprintf(stderr, "%s failed with %d\n", call, result);
    exit(EXIT_FAILURE);
}

static VkDevice create_device(VkPhysicalDevice physical, VkBool32 has_int64) {
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {INFO(DEVICE_QUEUE_CREATE), .queueCount = 1, .pQueuePriorities = &priority};
    VkPhysicalDeviceFeatures features = {.shaderInt64 = has_int64};
    VkDeviceCreateInfo info = {INFO(DEVICE_CREATE), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue, .pEnabledFeatures = &features};
    VkDevice device;
    CALL(vkCreateDevice, physical, &info, NULL, &device);
    return device;
}

static VkPipeline create_pipeline(VkDevice device, VkPipelineLayout layout, FILE *file, uint32_t width) {
    static uint32_t code[1 << 16];
    VkShaderModuleCreateInfo source = {INFO(SHADER_MODULE_CREATE), .codeSize = fread(code, 1, sizeof code, file), .pCode = code};
    VkShaderModule module;
    CALL(vkCreateShaderModule, device, &source, NULL, &module);
    VkSpecializationInfo values = {1, &(VkSpecializationMapEntry){0, 0, sizeof width}, sizeof width, &width};
    VkComputePipelineCreateInfo info = {
        INFO(COMPUTE_PIPELINE_CREATE), .layout = layout,
        .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main", .pSpecializationInfo = &values}};
    VkPipeline pipeline;
    CALL(vkCreateComputePipelines, device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    vkDestroyShaderModule(device, module, NULL);
    return pipeline;
}

/* Memory that the host can read, behind the buffer. */
static VkDeviceMemory back(VkPhysicalDevice physical, VkDevice device, VkBuffer buffer) {
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties offers;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &offers);
    VkMemoryAllocateInfo info = {INFO(MEMORY_ALLOCATE), .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           !(offers.memoryTypes[info.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    CALL(vkAllocateMemory, device, &info, NULL, &memory);
    CALL(vkBindBufferMemory, device, buffer, memory, 0);
    return memory;
}

static void run(VkDevice device, VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set) {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueue queue;
    CALL(vkCreateCommandPool, device, &(VkCommandPoolCreateInfo){INFO(COMMAND_POOL_CREATE)}, NULL, &pool);
    CALL(vkAllocateCommandBuffers, device, &(VkCommandBufferAllocateInfo){INFO(COMMAND_BUFFER_ALLOCATE), .commandPool = pool, .commandBufferCount = 1}, &commands);
    CALL(vkBeginCommandBuffer, commands, &(VkCommandBufferBeginInfo){INFO(COMMAND_BUFFER_BEGIN)});
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    CALL(vkEndCommandBuffer, commands);
    vkGetDeviceQueue(device, 0, 0, &queue);
    CALL(vkQueueSubmit, queue, 1, &(VkSubmitInfo){INFO(SUBMIT), .commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE);
    CALL(vkQueueWaitIdle, queue);
    vkDestroyCommandPool(device, pool, NULL);
}

int main(int argc, char **argv) {
    FILE *file = argc >= 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) return fputs("usage: dispatch MODULE.spv WIDTH [int64]\n", stderr), 2;
    uint32_t width = (uint32_t)atoi(argv[2]), count = 1, *squares;

    VkApplicationInfo application = {INFO(APPLICATION), .apiVersion = VK_API_VERSION_1_1};
    VkInstance instance;
    VkPhysicalDevice physical;
    CALL(vkCreateInstance, &(VkInstanceCreateInfo){INFO(INSTANCE_CREATE), .pApplicationInfo = &application}, NULL, &instance);
    CALL(vkEnumeratePhysicalDevices, instance, &count, &physical);
    if (count == 0) return fputs("there is no Vulkan device\n", stderr), 2;
    VkDevice device = create_device(physical, argc > 3);

    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding binding = {0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    CALL(vkCreateDescriptorSetLayout, device, &(VkDescriptorSetLayoutCreateInfo){INFO(DESCRIPTOR_SET_LAYOUT_CREATE), .bindingCount = 1, .pBindings = &binding}, NULL, &set_layout);
    CALL(vkCreatePipelineLayout, device, &(VkPipelineLayoutCreateInfo){INFO(PIPELINE_LAYOUT_CREATE), .setLayoutCount = 1, .pSetLayouts = &set_layout}, NULL, &layout);
    VkPipeline pipeline = create_pipeline(device, layout, file, width);

    VkBuffer buffer;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    CALL(vkCreateBuffer, device, &(VkBufferCreateInfo){INFO(BUFFER_CREATE), .size = 4 * width, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT}, NULL, &buffer);
    VkDeviceMemory memory = back(physical, device, buffer);
    VkDescriptorPoolSize room = {storage, 1};
    CALL(vkCreateDescriptorPool, device, &(VkDescriptorPoolCreateInfo){INFO(DESCRIPTOR_POOL_CREATE), .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &room}, NULL, &pool);
    CALL(vkAllocateDescriptorSets, device, &(VkDescriptorSetAllocateInfo){INFO(DESCRIPTOR_SET_ALLOCATE), .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &set_layout}, &set);
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1, .descriptorType = storage,
        .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    run(device, pipeline, layout, set);

    unsigned long sum = 0;
    CALL(vkMapMemory, device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&squares);
    for (uint32_t index = 0; index < width; index++) sum += squares[index];
    printf("%lu\n", sum);

    vkDestroyDescriptorPool(device, pool, NULL);
    vkDestroyBuffer(device, buffer, NULL);
    vkFreeMemory(device, memory, NULL);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return fclose(file);
}
