#include "tui/console/spots.h"

GArray *jt_spots_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(JtSpot));
}

void jt_spots_add(GArray *spots, const JtPen *pen, int from, JtSpot spot)
{
    if (!spots || pen->y < 0 || pen->y >= pen->box.height)
        return;
    spot.box = (JtRect){
        .x = pen->box.x + from,
        .y = pen->box.y + pen->y,
        .width = pen->x - from,
        .height = MAX(1, spot.box.height),
    };
    g_array_append_val(spots, spot);
}

static bool covers(JtRect box, int x, int y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

const JtSpot *jt_spots_find(const GArray *spots, int x, int y)
{
    for (guint i = 0; i < spots->len; i++) {
        const JtSpot *spot = &g_array_index(spots, JtSpot, i);
        if (covers(spot->box, x, y))
            return spot;
    }
    return NULL;
}
