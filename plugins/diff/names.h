/* A name for a method that is the same in every run, and on every JDK. */
#pragma once

/* A copy without the signature, and without the addresses and serial numbers of generated classes. */
char *jt_stable_name(const char *method);
