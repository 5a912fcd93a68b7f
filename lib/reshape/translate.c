/* Translation: a search proposes constant specs that give the right dims, and each is then worked
 * out like any other and proved to be the same reshape. So the search need not be exact. */
#include "reshape/reshaping.h"

enum { MAX_CANDIDATES = 24, MAX_SEARCH_STEPS = 20000 };

struct search {
    sd_ctx *cx;
    const struct dialect *dialect;
    struct sizes input, output; /* in the order that the dialect reads them */
    sd_expr entries[SD_MAX_RANK];
    sd_shape candidates[MAX_CANDIDATES];
    int found, steps;
    bool dead[SD_MAX_RANK + 1][SD_MAX_RANK + 1][2]; /* places from which no spec was found */
};

struct place {
    int length;       /* of the spec so far */
    int axis, cursor; /* output dims made and input dims used up */
    bool has_inferred;
};

static void search_from(struct search *search, struct place place);

/* The dialect's code for an action, or poison. */
static sd_expr code_of(const struct dialect *dialect, enum action action)
{
    for (int i = 0; i < CODE_COUNT; i++)
        if (dialect->actions[i] == action)
            return DIM(-i);
    return SD_POISON;
}

/* Goes on after an entry, unless it is poison, that makes and uses that many dims. */
static void go_on(struct search *search, struct place place, sd_expr entry, int made, int used)
{
    if (!entry || place.length == SD_MAX_RANK)
        return;
    search->entries[place.length++] = entry;
    place.axis += made;
    place.cursor += place.cursor < search->input.rank ? used : 0;
    search_from(search, place);
}

/* Whether `made` output dims hold as much as `used` input dims, and the dialect has the action. */
static bool fits(struct search *search, struct place place, enum action action, int made, int used)
{
    sd_ctx *cx = search->cx;
    return code_of(search->dialect, action) && place.axis + made <= search->output.rank &&
           place.cursor + used <= search->input.rank &&
           provably_equal(cx, sd_product(cx, (sd_shape){made, search->output.dims + place.axis}),
                          sd_product(cx, (sd_shape){used, search->input.dims + place.cursor}));
}

static void try_action(struct search *search, struct place place, enum action action, int made,
                       int used)
{
    if (fits(search, place, action, made, used))
        go_on(search, place, code_of(search->dialect, action), made, used);
}

static void try_split(struct search *search, struct place place)
{
    if (place.length + 3 > SD_MAX_RANK || !fits(search, place, SPLIT, 2, 1))
        return;
    const sd_expr *halves = search->output.dims + place.axis;
    bool first = expr_is_constant(search->cx, halves[0]);
    bool second = expr_is_constant(search->cx, halves[1]);
    bool claims = !(first && second) && search->dialect->splits_share_inference;
    if (!(first || second) || (claims && place.has_inferred))
        return;
    place.has_inferred |= claims;
    search->entries[place.length++] = code_of(search->dialect, SPLIT);
    search->entries[place.length++] = first ? halves[0] : DIM(-1);
    go_on(search, place, second ? halves[1] : DIM(-1), 2, 1);
}

static void try_all(struct search *search, struct place place)
{
    if (place.axis < search->output.rank &&
        expr_is_constant(search->cx, search->output.dims[place.axis]))
        go_on(search, place, search->output.dims[place.axis], 1, 1);
    try_action(search, place, COPY, 1, 1);
    try_action(search, place, MERGE, 1, 2);
    try_action(search, place, DROP, 0, 1);
    try_split(search, place);
    if (place.axis < search->output.rank && !place.has_inferred) {
        place.has_inferred = true;
        go_on(search, place, code_of(search->dialect, INFER), 1, 1);
    }
}

static void propose(struct search *search, int length)
{
    if (search->dialect->reversed)
        reverse_dims(search->entries, length);
    search->candidates[search->found++] =
        shape_keep(search->cx, (sd_shape){length, search->entries});
    if (search->dialect->reversed)
        reverse_dims(search->entries, length);
}

static void search_from(struct search *search, struct place place)
{
    bool *dead = &search->dead[place.axis][place.cursor][place.has_inferred];
    if (*dead || search->found == MAX_CANDIDATES || search->steps++ >= MAX_SEARCH_STEPS ||
        failed(search->cx))
        return;
    int before = search->found;
    if (place.axis == search->output.rank)
        propose(search, place.length);
    try_all(search, place);
    *dead = search->found == before;
}

/* Each output axis takes input dims, in reading order, until it is full. Where it ends on dims of
 * 1, they go to the next axis. */
static void propose_target_axes(struct search *search, sd_reshape reshape)
{
    sd_ctx *cx = search->cx;
    sd_expr held = ONE;
    for (int i = 0, axis = 0; i < reshape->input.rank; i++) {
        search->entries[reshape->order[i]] = DIM(axis);
        held = sd_mul(cx, held, reshape->input.dims[reshape->order[i]]);
        if (axis + 1 < reshape->output.rank &&
            provably_equal(cx, held, reshape->output.dims[axis])) {
            held = ONE;
            axis++;
        }
    }
    propose(search, reshape->input.rank);
}

static void take_dims(struct search *search, sd_shape shape, struct sizes *sizes)
{
    for (sizes->rank = 0; sizes->rank < shape.rank; sizes->rank++)
        sizes->dims[sizes->rank] = simplify(search->cx, shape.dims[sizes->rank]);
    if (search->dialect->reversed)
        reverse_dims(sizes->dims, sizes->rank);
}

/* Whether `b` is valid, with the same dims, wherever `a` is. */
static bool covers(sd_ctx *cx, sd_reshape a, sd_reshape b)
{
    if (!reshape_enter(cx, a))
        return false;
    bool same = a->output.rank == b->output.rank;
    for (size_t i = 0; same && i < b->cond_count; i++)
        same = holds(cx, b->conds[i]) && facts_add(cx, b->conds[i]);
    for (int axis = 0; same && axis < a->output.rank; axis++)
        same = provably_equal(cx, a->output.dims[axis], b->output.dims[axis]);
    sd_pop(cx);
    return same;
}

static bool is_same(sd_ctx *cx, sd_reshape reshape, sd_dialect dialect, sd_shape spec)
{
    sd_reshape other = sd_reshape_by(cx, dialect, reshape->input, spec);
    if (recover(cx, SD_ERR_IMPOSSIBLE) || recover(cx, SD_ERR_LIMIT) || !other)
        return false;
    /* nGraph is given the order. Two others agree if they are equal, or if neither moves anything.
     */
    bool ordered = dialect == SD_DIALECT_NGRAPH ||
                   !memcmp(reshape->order, other->order, sizeof other->order) ||
                   (sd_reshape_in_place(cx, reshape) == &cond_true &&
                    sd_reshape_in_place(cx, other) == &cond_true);
    return ordered && covers(cx, reshape, other) && covers(cx, other, reshape);
}

sd_shape sd_reshape_translate(sd_ctx *cx, sd_reshape reshape, sd_dialect dialect)
{
    struct search search = {cx, dialect_usable(cx, dialect)};
    if (!search.dialect || !reshape_enter(cx, reshape))
        return NO_SHAPE;
    take_dims(&search, reshape->input, &search.input);
    take_dims(&search, reshape->output, &search.output);
    if (dialect == SD_DIALECT_MERGE_DIMS)
        propose_target_axes(&search, reshape);
    else
        search_from(&search, (struct place){0});
    sd_pop(cx);
    for (int i = 0; i < search.found; i++)
        if (is_same(cx, reshape, dialect, search.candidates[i]) && !failed(cx))
            return search.candidates[i];
    return NO_SHAPE;
}
