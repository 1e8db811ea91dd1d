/* The sections of a report that hold figures. Each adds nothing where it has none. */
#pragma once

#include "tui/report/case.h"
#include "tui/report/page.h"

void jt_add_cpu(JtPage *page, const JtCase *target);
void jt_add_memory(JtPage *page, const JtCase *target);
void jt_add_jit(JtPage *page, const JtCase *target);
void jt_add_hot_methods(JtPage *page, const JtCase *target);
