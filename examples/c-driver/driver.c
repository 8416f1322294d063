#include "driver.h"
#include <spvgate.h>

driver_result driver_create_shader(driver_device *device, const void *code, size_t size, const driver_shader **shader) {
    if (size > DRIVER_SHADER_BYTES || device->shader_count == DRIVER_SHADERS) return DRIVER_OUT_OF_MEMORY;

    /* Check the driver's own copy, which the application cannot change afterwards. */
    driver_shader *copy = &device->shaders[device->shader_count];
    __builtin_memcpy(copy->code, code, size);
    copy->size = size;

    spvgate_options options = {.size = sizeof options, .env = SPVGATE_ENV_VULKAN_1_3, .flags = SPVGATE_SCALAR_BLOCK_LAYOUT};
    spvgate_report report = {.size = sizeof report};
    if (spvgate_validate(copy->code, size, &options, device->scratch, sizeof device->scratch, &report) != SPVGATE_OK) {
        char text[200];
        spvgate_message(&report, text, sizeof text, NULL);
        device->log(text);
        return report.status == SPVGATE_UNDECIDED_SCRATCH ? DRIVER_OUT_OF_MEMORY : DRIVER_INVALID_SHADER;
    }

    /* From here on, the compiler may trust the module. */
    device->shader_count++;
    *shader = copy;
    return DRIVER_SUCCESS;
}
