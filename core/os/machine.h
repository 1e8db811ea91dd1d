/* Kinds of processor. A process whose code is for another kind than jittop's runs under an emulator, such as qemu-user
 * or Rosetta. */
#pragma once

#include <elf.h>

typedef enum { JT_OTHER_MACHINE, JT_X86_64, JT_ARM64 } JtMachine;

#if defined(__x86_64__)
#define JT_OWN_MACHINE JT_X86_64
#elif defined(__aarch64__)
#define JT_OWN_MACHINE JT_ARM64
#else
#define JT_OWN_MACHINE JT_OTHER_MACHINE
#endif

static inline JtMachine jt_machine_of_elf(const Elf64_Ehdr *header)
{
    switch (header->e_machine) {
    case EM_X86_64:
        return JT_X86_64;
    case EM_AARCH64:
        return JT_ARM64;
    default:
        return JT_OTHER_MACHINE;
    }
}

static inline const char *jt_machine_name(JtMachine machine)
{
    switch (machine) {
    case JT_X86_64:
        return "x86-64";
    case JT_ARM64:
        return "arm64";
    default:
        return "another kind of CPU";
    }
}
