/* Stands in for the application: hands standard input to the driver, and exits with its result. For x86-64 Linux. */
#include "driver.h"

enum { READ = 0, WRITE = 1, EXIT = 60 };

static long system_call(long number, long first, const void *second, size_t third) {
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
    return number;
}

static void log_line(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    system_call(WRITE, 2, text, length);
    system_call(WRITE, 2, "\n", 1);
}

__attribute__((force_align_arg_pointer)) void _start(void) {
    static driver_device device;
    static char input[DRIVER_SHADER_BYTES + 1];
    size_t size = 0;
    for (long count; (count = system_call(READ, 0, input + size, sizeof input - size)) > 0;) size += count;

    const driver_shader *shader;
    device.log = log_line;
    system_call(EXIT, driver_create_shader(&device, input, size, &shader), NULL, 0);
}
