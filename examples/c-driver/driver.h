/* The shader-creation path of a GPU driver that has no C library and no heap. */
#ifndef DRIVER_H
#define DRIVER_H

#include <stddef.h>
#include <stdint.h>

enum { DRIVER_SHADER_BYTES = 64 << 10, DRIVER_SHADERS = 4 };

typedef enum { DRIVER_SUCCESS, DRIVER_INVALID_SHADER, DRIVER_OUT_OF_MEMORY } driver_result;

typedef struct {
    size_t size;
    uint32_t code[DRIVER_SHADER_BYTES / 4];
} driver_shader;

/* One thread at a time uses a device. */
typedef struct {
    void (*log)(const char *text);
    size_t shader_count;
    driver_shader shaders[DRIVER_SHADERS];
    /* Enough for nearly every real shader. One that needs more is refused. */
    unsigned char scratch[2 * DRIVER_SHADER_BYTES + (16 << 10)];
} driver_device;

driver_result driver_create_shader(driver_device *device, const void *code, size_t size, const driver_shader **shader);

#endif
