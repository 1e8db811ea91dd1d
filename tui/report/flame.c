#include "tui/report/flame.h"

#include "core/model/text.h"
#include "plugins/profile/stacks_pane.h"

#define LEAST_SHARE 0.001
#define MOST_SAMPLES 1e15

typedef struct {
    const char *frames;
    double samples;
} Stack;

/* Neighbours that have the same frames up to `offset`. */
typedef struct {
    const Stack *first, *end;
    size_t offset;
    int depth;
    double before;
} Branch;

/* The end of a frame sorts before every letter, so that stacks with the same frames up to there lie together. */
static int rank(char letter)
{
    if (letter == '\0')
        return 0;
    return letter == ';' ? 1 : (guchar)letter + 1;
}

static int compare_stacks(const void *left, const void *right)
{
    const char *a = ((const Stack *)left)->frames;
    const char *b = ((const Stack *)right)->frames;
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return rank(*a) - rank(*b);
}

static void clear_box(void *data)
{
    JtFlameBox *box = data;
    g_free(box->name);
}

/* The frame of a stack at the branch, or NULL if it ends before that. */
static const char *frame_at(const Stack *stack, const Branch *branch)
{
    if (branch->depth > 0 && stack->frames[branch->offset - 1] == '\0')
        return NULL;
    return stack->frames + branch->offset;
}

static bool is_frame(const char *text, const char *frame, size_t length)
{
    return strncmp(text, frame, length) == 0 && (text[length] == ';' || text[length] == '\0');
}

static void add_box(JtFlame *flame, const Branch *branch, const char *frame, size_t length, double samples)
{
    g_autofree char *name = g_strndup(frame, MIN(length, JT_LONGEST_FLAME_NAME));
    JtFlameBox box = {
        .name = jt_text_printable(name),
        .depth = branch->depth,
        .before = branch->before,
        .samples = samples,
    };
    g_array_append_val(flame->boxes, box);
    flame->depth = MAX(flame->depth, branch->depth + 1);
}

static void add_branch(JtFlame *flame, Branch branch)
{
    while (branch.first < branch.end && !frame_at(branch.first, &branch))
        branch.first++;
    while (branch.first < branch.end && flame->boxes->len <= JT_MOST_FLAME_BOXES) {
        const char *frame = frame_at(branch.first, &branch);
        size_t length = strcspn(frame, ";");
        Branch inner = branch;
        double samples = 0;
        for (inner.end = branch.first; inner.end < branch.end; inner.end++) {
            if (!is_frame(frame_at(inner.end, &branch), frame, length))
                break;
            samples += inner.end->samples;
        }
        inner.offset += length + 1;
        inner.depth++;
        bool is_wide = samples >= flame->least_share * flame->samples;
        if (is_wide && branch.depth == JT_MOST_FLAME_DEPTH) {
            flame->is_cut = true;
        } else if (is_wide) {
            add_box(flame, &branch, frame, length, samples);
            add_branch(flame, inner);
        }
        branch.first = inner.end;
        branch.before += samples;
    }
}

JtFlame *jt_flame_new(const JtTable *stacks)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(Stack));
    double samples = 0;
    for (guint i = 0; i < jt_table_length(stacks); i++) {
        const JtRow *row = jt_table_row(stacks, i);
        Stack stack = {jt_row_text(row, JT_STACKS_STACK), jt_row_number(row, JT_STACKS_SAMPLES)};
        if (stack.frames && stack.samples >= 1 && stack.samples < MOST_SAMPLES) {
            g_array_append_val(sorted, stack);
            samples += stack.samples;
        }
    }
    if (sorted->len == 0)
        return NULL;
    g_array_sort(sorted, compare_stacks);

    JtFlame *flame = g_new(JtFlame, 1);
    *flame = (JtFlame){.boxes = g_array_new(FALSE, FALSE, sizeof(JtFlameBox)), .samples = samples};
    g_array_set_clear_func(flame->boxes, clear_box);
    const Stack *first = &g_array_index(sorted, Stack, 0);
    for (flame->least_share = LEAST_SHARE;; flame->least_share *= 2) {
        add_branch(flame, (Branch){.first = first, .end = first + sorted->len});
        if (flame->boxes->len <= JT_MOST_FLAME_BOXES)
            return flame;
        g_array_set_size(flame->boxes, 0);
        flame->depth = 0;
        flame->is_cut = false;
    }
}

void jt_flame_free(JtFlame *flame)
{
    g_array_unref(flame->boxes);
    g_free(flame);
}
