#include "core/collect/demand.h"

static bool covers_panes(const JtDemand *made, const JtDemand *wanted)
{
    guint32 missing = wanted->panes & ~made->panes;
    guint32 cut_short = wanted->panes & made->unseen & ~wanted->unseen;
    guint32 too_old = wanted->panes & made->slow & ~wanted->slow;
    return !(missing | cut_short | too_old);
}

bool jt_demand_covers(const JtDemand *made, const JtDemand *wanted)
{
    if (!covers_panes(made, wanted) || made->open < wanted->open || made->detail < wanted->detail)
        return false;
    return made->replay.position.time == wanted->replay.position.time &&
           made->replay.position.steps == wanted->replay.position.steps;
}
