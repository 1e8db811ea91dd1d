/* Finds the commands that a sentence quotes in backticks. A name in the sentence can hold backticks too. */
#pragma once

#include <glib.h>

typedef struct {
    void (*words)(GString *out, const char *text);
    void (*command)(GString *out, const char *text); /* without its backticks */
} JtProseWriter;

/* Hands each stretch of the sentence to the writer. Both of its functions must take any text. */
void jt_prose_write(GString *out, const char *sentence, const JtProseWriter *writer);
