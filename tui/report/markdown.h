/* A page as Markdown, in the dialect of GitHub and GitLab. */
#pragma once

#include "tui/report/page.h"

/* Pictures are left out. */
char *jt_page_as_markdown(const JtPage *page);
