/* All that spvgate needs of a C library. A kernel or a firmware has these already. */
#include <stddef.h>

void *memmove(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        size_t at = to < from ? i : size - 1 - i;
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

void *memset(void *to, int byte, size_t size) {
    while (size--) ((char *)to)[size] = (char)byte;
    return to;
}

int memcmp(const void *one, const void *other, size_t size) {
    for (const unsigned char *a = one, *b = other; size--; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

int bcmp(const void *one, const void *other, size_t size) { return memcmp(one, other, size); }
