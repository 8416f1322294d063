/* Calls the validation part of libspirv.h. It passes with SPIRV-Tools' own library too.
 * Its argument is a valid Vulkan 1.1 module that has a struct. */
#include <assert.h>
#include <pthread.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <string.h>

static uint32_t words[4096];
static size_t count;
static spv_context context;
static pthread_key_t key;

static void validate_once(void *unused) {
    (void)unused;
    assert(spvValidateBinary(context, words, count, NULL) == SPV_SUCCESS);
    assert(spvValidateBinary(context, words, count - 1, NULL) < SPV_ERROR_OUT_OF_MEMORY);
}

static void *validate_often(void *unused) {
    /* The key's destructor validates once more, while the thread ends. */
    pthread_setspecific(key, &key);
    for (int round = 0; round < 200; round++) validate_once(unused);
    return NULL;
}

static void threads_share_a_context(void) {
    pthread_t threads[4];
    assert(pthread_key_create(&key, validate_once) == 0);
    for (int each = 0; each < 4; each++) assert(pthread_create(&threads[each], NULL, validate_often, NULL) == 0);
    for (int each = 0; each < 4; each++) pthread_join(threads[each], NULL);
}

static void options_apply(void) {
    spv_const_binary_t binary = {words, count};
    spv_diagnostic diagnostic = NULL;
    spv_validator_options options = spvValidatorOptionsCreate();
    assert(spvValidate(context, &binary, &diagnostic) == SPV_SUCCESS && !diagnostic);
    assert(spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS && !diagnostic);
    spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_struct_members, 0);
    assert(spvValidateWithOptions(context, options, &binary, &diagnostic) < SPV_ERROR_OUT_OF_MEMORY);
    assert(strstr(diagnostic->error, "limit") && !diagnostic->isTextSource);

    /* The index counts instructions from one. */
    const uint32_t *instruction = words + 5;
    for (size_t index = 1; index < diagnostic->position.index; index++) instruction += *instruction >> 16;
    assert((*instruction & 0xffff) == 30 /* OpTypeStruct */);
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
}

static void diagnostics_copy_their_text(void) {
    char text[] = "this line is expected";
    spv_position_t position = {1, 2, 3};
    spv_diagnostic diagnostic = spvDiagnosticCreate(&position, text);
    text[0] = 0;
    assert(!strcmp(diagnostic->error, "this line is expected") && diagnostic->position.index == 3);
    assert(spvDiagnosticPrint(diagnostic) == SPV_SUCCESS);
    assert(spvDiagnosticPrint(NULL) == SPV_ERROR_INVALID_DIAGNOSTIC);
    spvDiagnosticDestroy(diagnostic);
    spvDiagnosticDestroy(NULL);
}

static void environments_are_named_and_chosen(void) {
    spv_target_env env;
    assert(spvParseTargetEnv("vulkan1.1spv1.4", &env) && env == SPV_ENV_VULKAN_1_1_SPIRV_1_4);
    assert(spvParseTargetEnv("opencl2.0embedded", &env) && env == SPV_ENV_OPENCL_EMBEDDED_2_0);
    assert(!spvParseTargetEnv("metal", &env) && env == SPV_ENV_UNIVERSAL_1_0);
    assert(!spvParseTargetEnv(NULL, &env));
    assert(spvParseVulkanEnv(1 << 22, 0x10400, &env) && env == SPV_ENV_VULKAN_1_1_SPIRV_1_4);
    assert(spvParseVulkanEnv(1 << 22 | 4 << 12, 0x10000, &env) && env == SPV_ENV_VULKAN_1_4);
    assert(!spvParseVulkanEnv(1 << 22, 0x10700, &env) && !spvParseVulkanEnv(2 << 22, 0x10000, &env));
    assert(!strcmp(spvTargetEnvDescription(SPV_ENV_VULKAN_1_2), "SPIR-V 1.5 (under Vulkan 1.2 semantics)"));
    assert(!spvContextCreate(SPV_ENV_MAX));

    spv_context older = spvContextCreate(SPV_ENV_VULKAN_1_0);
    assert(spvValidateBinary(older, words, count, NULL) < SPV_ERROR_OUT_OF_MEMORY);
    spvContextDestroy(older);
}

int main(int argc, char **argv) {
    assert(argc == 2);
    FILE *file = fopen(argv[1], "rb");
    assert(file);
    count = fread(words, sizeof *words, sizeof words / sizeof *words, file);
    fclose(file);

    context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    assert(*spvSoftwareVersionString() && *spvSoftwareVersionDetailsString());
    assert(spvValidateBinary(context, NULL, 0, NULL) == SPV_ERROR_INVALID_BINARY);
    threads_share_a_context();
    options_apply();
    diagnostics_copy_their_text();
    environments_are_named_and_chosen();
    spvContextDestroy(context);
    return 0;
}
