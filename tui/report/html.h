/* A page as one HTML file, which runs no script and fetches nothing. */
#pragma once

#include "tui/report/page.h"

char *jt_page_as_html(const JtPage *page);
