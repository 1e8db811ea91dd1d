/* Untrusted text: splitting it, measuring it and making it safe to show. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define JT_UTF8_BOM "\xef\xbb\xbf"

/* Cuts the next line out of *cursor in place, without its trailing blanks or CR. NULL at the end. */
char *jt_next_line(char **cursor);

/* Cuts the next blank-separated word out of *cursor in place. NULL at the end. */
char *jt_next_word(char **cursor);

/* What follows the first `marker` in `text`, or NULL. */
const char *jt_after(const char *text, const char *marker);

/* The unsigned decimal number that `text` starts with, after blanks. NAN if there is none, or `text` is NULL. */
double jt_leading_number(const char *text);

/* Removes the escape sequences that colour a log, in place. */
void jt_strip_colours(char *text);

/* The character itself, or a stand-in where it would act on a terminal or reorder text. */
gunichar jt_printable(gunichar character);

/* Terminal cells taken by a printable character: 0, 1 or 2. */
int jt_character_width(gunichar character);

/* Terminal cells taken by valid UTF-8 once it is made printable. */
int jt_text_width(const char *text);

/* A copy of any bytes that is safe to write to a terminal, as one line. */
char *jt_text_printable(const char *text);
/* The same, with its newlines kept. */
char *jt_text_printable_lines(const char *text);

/* A copy that a shell reads as one word: quoted only where that is needed. */
char *jt_shell_word(const char *text);

/* Replaces an owned string with a copy of `text`. */
void jt_set_text(char **slot, const char *text);

/* A fast hash for long names, wide enough to stand for one. It differs from run to run. */
guint64 jt_text_hash(const char *text, size_t length);

/* Stirs a value into a hash. */
static inline guint64 jt_hash_mix(guint64 hash, guint64 value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

/* Puts a stretch of text in a buffer that is used again and again, and returns it. */
static inline const char *jt_buffer_set(GString *buffer, const char *text, size_t length)
{
    return memcpy(g_string_set_size(buffer, length)->str, text, length);
}
