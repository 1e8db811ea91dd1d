/* A page as plain text. */
#pragma once

#include "tui/report/page.h"

#define JT_NO_WRAPPING 0

/* Sentences are wrapped at `width` cells, but never inside a command. Pictures are left out. */
char *jt_page_as_text(const JtPage *page, int width);
