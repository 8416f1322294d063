/* Tests spvgate.h from C. Every buffer is a heap block of its exact size, so that AddressSanitizer sees a stray access. */
#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <spvgate.h>
#include <stdlib.h>
#include <string.h>

#define OP(code, words) ((words) << 16 | (code))

/* A compute shader that declares a struct of two floats. */
static const uint32_t SHADER[] = {
    0x07230203, 0x00010000, 0, 7, 0,
    OP(17, 2), 1,                           /* OpCapability Shader */
    OP(14, 3), 0, 1,                        /* OpMemoryModel Logical GLSL450 */
    OP(15, 4), 5, 1, 'm',                   /* OpEntryPoint GLCompute %1 "m" */
    OP(16, 6), 1, 17, 1, 1, 1,              /* OpExecutionMode %1 LocalSize 1 1 1 */
    OP(19, 2), 2,                           /* %2 = OpTypeVoid */
    OP(33, 3), 3, 2,                        /* %3 = OpTypeFunction %2 */
    OP(22, 3), 5, 32,                       /* %5 = OpTypeFloat 32 */
    OP(30, 4), 6, 5, 5,                     /* %6 = OpTypeStruct %5 %5 */
    OP(54, 5), 2, 1, 0, 3,                  /* %1 = OpFunction %2 None %3 */
    OP(248, 2), 4, OP(253, 1), OP(56, 1),   /* %4 = OpLabel, OpReturn, OpFunctionEnd */
};
enum { SIZE = sizeof SHADER, WORDS = SIZE / 4, MODE_WORD = 16, STRUCT_OFFSET = 28, SCRATCH = 16384 };

static const spvgate_options VULKAN = {.size = sizeof VULKAN, .env = SPVGATE_ENV_VULKAN_1_0};

static void *copy(const void *data, size_t size) { return memcpy(malloc(size), data, size); }

static spvgate_status validate(const uint32_t *words, size_t size, const spvgate_options *options, spvgate_report *report) {
    uint32_t *code = copy(words, size);
    void *scratch = malloc(SCRATCH);
    spvgate_status status = spvgate_validate(code, size, options, scratch, SCRATCH, report);
    free(code);
    free(scratch);
    return status;
}

/* The report for a shader with LocalSizeHint in place of LocalSize. */
static spvgate_report refusal(void) {
    spvgate_report report = {.size = sizeof report};
    uint32_t words[WORDS];
    memcpy(words, SHADER, SIZE);
    words[MODE_WORD] = 18;
    assert(validate(words, SIZE, &VULKAN, &report) == SPVGATE_INVALID);
    assert(validate(words, SIZE, &VULKAN, NULL) == SPVGATE_INVALID);
    return report;
}

static void test_fields(void) {
    spvgate_report report = refusal();
    assert(report.status == SPVGATE_INVALID && report.word_offset == MODE_WORD - 2 && *report.rule && !report.is_stricter);

    /* With no mode at all, Vulkan has a VUID for it. */
    uint32_t words[WORDS - 6];
    memcpy(words, SHADER, 14 * 4);
    memcpy(words + 14, SHADER + 20, SIZE - 20 * 4);
    assert(validate(words, sizeof words, &VULKAN, &report) == SPVGATE_INVALID);
    assert(!strcmp(report.vuid, "VUID-StandaloneSpirv-None-10685"));

    assert(validate(SHADER, SIZE, &VULKAN, &report) == SPVGATE_OK);
    assert(report.size == sizeof report && report.status == SPVGATE_OK && !*report.rule && !*report.vuid);
    assert(report.scratch_used > 0 && report.scratch_used <= spvgate_scratch_bound(SIZE));
}

static void test_options(void) {
    spvgate_report report = {.size = sizeof report};
    spvgate_options options = VULKAN;
    options.max_struct_members = 1;
    assert(validate(SHADER, SIZE, &options, &report) == SPVGATE_INVALID && report.word_offset == STRUCT_OFFSET);
    options.max_struct_members = 2;
    options.flags = SPVGATE_LIKE_SPIRV_VAL * 2 - 1;
    assert(validate(SHADER, SIZE, &options, &report) == SPVGATE_OK);
    options.flags = 1u << 31;
    assert(validate(SHADER, SIZE, &options, &report) == SPVGATE_ERROR_UNKNOWN_VALUE);

    const uint32_t unknown[] = {0, SPVGATE_ENV_VULKAN_1_4 + 1, UINT32_MAX};
    for (size_t i = 0; i < 3; i++) {
        options = VULKAN;
        options.env = unknown[i];
        assert(validate(SHADER, SIZE, &options, &report) == SPVGATE_ERROR_UNKNOWN_VALUE);
        assert(report.status == SPVGATE_ERROR_UNKNOWN_VALUE);
    }
    assert(spvgate_env_named("vulkan1.1") == SPVGATE_ENV_VULKAN_1_1);
    assert(spvgate_env_named("vulkan1.1spv1.4") == SPVGATE_ENV_VULKAN_1_1_SPIRV_1_4);
    assert(!spvgate_env_named("vulkan1.") && !spvgate_env_named("") && !spvgate_env_named(NULL));
}

static void test_every_scratch_size(void) {
    spvgate_report full = {.size = sizeof full};
    assert(validate(SHADER, SIZE, &VULKAN, &full) == SPVGATE_OK);
    for (size_t size = 0; size <= full.scratch_used + 8; size++) {
        char *scratch = malloc(size + 1);
        spvgate_status aligned = spvgate_validate(SHADER, SIZE, &VULKAN, scratch, size, NULL);
        spvgate_status shifted = spvgate_validate(SHADER, SIZE, &VULKAN, scratch + 1, size, NULL);
        assert(aligned == (size < full.scratch_used ? SPVGATE_UNDECIDED_SCRATCH : SPVGATE_OK));
        assert(shifted == (size < full.scratch_used + 7 ? SPVGATE_UNDECIDED_SCRATCH : SPVGATE_OK));
        free(scratch);
    }
}

static void test_every_length_alignment_and_byte_order(void) {
    for (size_t size = 0; size < SIZE; size++)
        assert(validate(SHADER, size, &VULKAN, NULL) == (size % 4 ? SPVGATE_ERROR_LENGTH : SPVGATE_INVALID));

    void *scratch = malloc(SCRATCH);
    for (size_t form = 0; form < 8; form++) {
        size_t shift = form % 4, swap = form / 4 * 3;
        char *bytes = malloc(SIZE + shift);
        for (size_t i = 0; i < SIZE; i++) bytes[shift + i] = ((const char *)SHADER)[i ^ swap];
        assert(spvgate_validate_bytes(bytes + shift, SIZE, &VULKAN, scratch, SCRATCH, NULL) == SPVGATE_OK);
        spvgate_status status = spvgate_validate((void *)(bytes + shift), SIZE, &VULKAN, scratch, SCRATCH, NULL);
        assert(status == (shift ? SPVGATE_ERROR_MISALIGNED : SPVGATE_OK));
        free(bytes);
    }
    uint32_t *huge = calloc(SPVGATE_MAX_MODULE_BYTES + 4, 1);
    assert(spvgate_validate(huge, SPVGATE_MAX_MODULE_BYTES + 4, &VULKAN, scratch, SCRATCH, NULL) == SPVGATE_UNDECIDED_TOO_LARGE);
    free(huge);
    free(scratch);
}

static void test_wrong_pointers(void) {
    char *scratch = calloc(SCRATCH, 1);
    assert(spvgate_validate(NULL, SIZE, &VULKAN, scratch, SCRATCH, NULL) == SPVGATE_ERROR_NULL);
    assert(spvgate_validate(SHADER, SIZE, NULL, scratch, SCRATCH, NULL) == SPVGATE_ERROR_NULL);
    assert(spvgate_validate(SHADER, SIZE, &VULKAN, NULL, SCRATCH, NULL) == SPVGATE_ERROR_NULL);
    assert(spvgate_validate(SHADER, SIZE, &VULKAN, NULL, 0, NULL) == SPVGATE_UNDECIDED_SCRATCH);
    assert(spvgate_validate(SHADER, SIZE_MAX - 3, &VULKAN, scratch, SCRATCH, NULL) == SPVGATE_ERROR_LENGTH);
    assert(spvgate_validate(SHADER, SIZE, &VULKAN, scratch, SIZE_MAX, NULL) == SPVGATE_ERROR_LENGTH);
    assert(validate(SHADER, SIZE, (void *)(scratch + 1), NULL) == SPVGATE_ERROR_MISALIGNED);
    assert(validate(SHADER, SIZE, &VULKAN, (void *)(scratch + 1)) == SPVGATE_ERROR_MISALIGNED);

    uint32_t *inside = memcpy(scratch, SHADER, SIZE);
    assert(spvgate_validate(inside, SIZE, &VULKAN, scratch + SIZE - 1, SCRATCH - SIZE, NULL) == SPVGATE_ERROR_OVERLAP);
    assert(spvgate_validate(inside, SIZE, &VULKAN, scratch + SIZE, SCRATCH - SIZE, NULL) == SPVGATE_OK);
    free(scratch);
}

static void test_struct_sizes(void) {
    struct { spvgate_options known; uint64_t added; } options = {VULKAN, 0};
    struct { spvgate_report known; uint64_t added; } report = {{.size = sizeof report}, 77};
    options.known.size = sizeof options;
    assert(validate(SHADER, SIZE, &options.known, &report.known) == SPVGATE_OK);
    assert(report.known.size == sizeof report && report.added == 0);
    options.added = 1;
    assert(validate(SHADER, SIZE, &options.known, NULL) == SPVGATE_ERROR_UNKNOWN_VALUE);

    const uint32_t wrong[] = {0, 8, sizeof(spvgate_report) + 1, 1u << 30};
    for (size_t i = 0; i < 4; i++) {
        options.known.size = report.known.size = wrong[i];
        assert(validate(SHADER, SIZE, &options.known, NULL) == SPVGATE_ERROR_STRUCT_SIZE);
        assert(validate(SHADER, SIZE, &VULKAN, &report.known) == SPVGATE_ERROR_STRUCT_SIZE);
    }
}

static void test_messages(void) {
    spvgate_report report = refusal();
    char whole[512];
    size_t length = 0, again = 0;
    assert(spvgate_message(&report, NULL, 0, &length) == SPVGATE_ERROR_TRUNCATED);
    assert(spvgate_message(&report, whole, sizeof whole, NULL) == SPVGATE_OK);
    assert(strlen(whole) == length && strstr(whole, "LocalSizeHint"));
    for (size_t size = 1; size <= length + 1; size++) {
        char *text = malloc(size);
        assert(spvgate_message(&report, text, size, &again) == (size > length ? SPVGATE_OK : SPVGATE_ERROR_TRUNCATED));
        assert(again == length && strlen(text) == size - 1 && !memcmp(text, whole, size - 1));
        free(text);
    }
    assert(spvgate_message(&report, NULL, 1, NULL) == SPVGATE_ERROR_NULL);
    assert(spvgate_message(NULL, whole, sizeof whole, NULL) == SPVGATE_ERROR_NULL && !*whole);

    spvgate_report forged = {.size = sizeof forged, .status = SPVGATE_INVALID};
    assert(spvgate_message(&forged, whole, sizeof whole, NULL) == SPVGATE_ERROR_UNKNOWN_VALUE);

    assert(validate(SHADER, SIZE - 1, &VULKAN, &report) == SPVGATE_ERROR_LENGTH);
    assert(spvgate_message(&report, whole, sizeof whole, NULL) == SPVGATE_OK && strstr(whole, "multiple of four"));
    for (int status = SPVGATE_ERROR_TRUNCATED; status <= SPVGATE_UNDECIDED_FEATURE_OFF; status++)
        assert(strcmp(spvgate_status_text(status), spvgate_status_text(1000)));
    assert(strchr(spvgate_version(), '.'));
}

static void *validate_often(void *expected) {
    for (int i = 0; i < 500; i++)
        assert(validate(SHADER, SIZE, &VULKAN, NULL) == SPVGATE_OK && refusal().rule == ((spvgate_report *)expected)->rule);
    return NULL;
}

static void test_threads(void) {
    spvgate_report expected = refusal();
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) assert(!pthread_create(&threads[i], NULL, validate_often, &expected));
    for (size_t i = 0; i < 4; i++) assert(!pthread_join(threads[i], NULL));
}

int main(void) {
    test_fields();
    test_options();
    test_every_scratch_size();
    test_every_length_alignment_and_byte_order();
    test_wrong_pointers();
    test_struct_sizes();
    test_messages();
    test_threads();
}
