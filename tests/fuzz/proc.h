#pragma once

#include <stddef.h>

/* The files of /proc and of a cgroup, and hsperfdata. */
void fuzz_proc(const char *bytes, size_t length);
