/* Runs all of the reader of a JVM's memory on an image that changes while it is read. */
#pragma once

#include <stddef.h>

/* The bytes are a JvmImage and then a list of changes. Most mutations of so large an input only shift it, so an input
 * that is too short for an image has one byte in its place, which chooses one of the made-up JVMs. */
void fuzz_jvm_memory(const char *bytes, size_t length);
