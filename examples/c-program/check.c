/* Validates the shader that is named on the command line, for Vulkan 1.3. */
#include <spvgate.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool admit(const uint32_t *code, size_t code_size) {
    spvgate_options options = {.size = sizeof options, .env = SPVGATE_ENV_VULKAN_1_3};
    spvgate_report report = {.size = sizeof report};
    size_t scratch_size = spvgate_scratch_bound(code_size);
    void *scratch = malloc(scratch_size);

    spvgate_status status = spvgate_validate(code, code_size, &options, scratch, scratch_size, &report);
    free(scratch);
    if (status != SPVGATE_OK) {
        char text[512];
        spvgate_message(&report, text, sizeof text, NULL);
        fprintf(stderr, "%s at word %u: %s\n", report.rule, (unsigned)report.word_offset, text);
    }
    return status == SPVGATE_OK;
}

int main(int count, char **arguments) {
    /* One word more than the limit, so that a longer file is refused and not cut. */
    static uint32_t code[SPVGATE_MAX_MODULE_BYTES / 4 + 1];
    if (count != 2) {
        fputs("usage: check SHADER.spv\n", stderr);
        return 2;
    }
    FILE *file = fopen(arguments[1], "rb");
    size_t code_size = file ? fread(code, 1, sizeof code, file) : 0;
    if (!file || ferror(file) || fclose(file)) {
        perror(arguments[1]);
        return 2;
    }
    return admit(code, code_size) ? 0 : 1;
}
