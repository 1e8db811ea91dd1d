/* One function for each parser, which any bytes must leave standing. Each has a folder of seeds in corpus/. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    void (*run)(const char *bytes, size_t length); /* the bytes are followed by a NUL */
} FuzzTarget;

/* Ends with an empty entry. */
extern const FuzzTarget fuzz_targets[];
