/* Decides what a report says, and in what order. */
#pragma once

#include "tui/report/case.h"
#include "tui/report/page.h"

typedef enum { JT_WITHOUT_PICTURES, JT_WITH_PICTURES } JtPictures;

/* The page on some JtCases, with the worst verdict first. */
JtPage *jt_compose(const GPtrArray *cases, JtPictures pictures);
/* Adds the JVMs that a Prometheus lists, from their JtSnapshots, worst first: a summary, and the few worst in full. */
void jt_compose_fleet(JtPage *page, const GPtrArray *listed, JtPictures pictures);
