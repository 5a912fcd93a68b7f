/* Chains of reshapes and transposes, as maps of an element's row-major position. */
#include "prove/decide.h"
#include "reshape/reshaping.h"

struct chain {
    size_t count;
    const sd_reshape *steps;
};

sd_reshape sd_transpose(sd_ctx *cx, sd_shape input, const int *order)
{
    if (!shape_usable(cx, input))
        return NULL;
    sd_expr dims[SD_MAX_RANK];
    for (int i = 0; i < input.rank; i++) {
        int axis = order ? order[i] : i;
        dims[i] = axis >= 0 && axis < input.rank ? input.dims[axis] : ONE; /* refused below */
    }
    return sd_reshape_in_order(cx, input, order, (sd_shape){input.rank, dims});
}

/* ---- Facts ---- */

static bool follows(sd_ctx *cx, sd_shape input, sd_shape output)
{
    bool same = input.rank == output.rank;
    for (int axis = 0; same && axis < input.rank; axis++)
        same = provably_equal(cx, input.dims[axis], output.dims[axis]);
    return same;
}

/* Makes the steps' conditions facts, and checks that each takes what the one before gives. */
static bool assume_valid(sd_ctx *cx, struct chain chain)
{
    for (size_t i = 0; i < chain.count && !failed(cx); i++) {
        sd_shape input = sd_reshape_input(cx, chain.steps[i]);
        if (!failed(cx) && i && !follows(cx, input, chain.steps[i - 1]->output))
            return fail(cx, SD_ERR_ARGUMENT, "step %zu takes %s, but the one before gives %s", i,
                        show_shape(cx, input), show_shape(cx, chain.steps[i - 1]->output));
        for (size_t j = 0; !failed(cx) && j < chain.steps[i]->cond_count; j++)
            if (!require(cx, chain.steps[i]->conds[j], NULL))
                return fail(cx, SD_ERR_IMPOSSIBLE, "step %zu needs %s, which cannot hold", i,
                            show_cond(cx, chain.steps[i]->conds[j]));
    }
    return !failed(cx);
}

static bool assume_positive(sd_ctx *cx, sd_shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        if (!require(cx, sd_compare(cx, shape.dims[axis], SD_GE, ONE), NULL))
            return false;
    return true;
}

/* False, with no error, if the tensor is shown to be empty. */
static bool assume_not_empty(sd_ctx *cx, struct chain chain)
{
    for (size_t i = 0; i < chain.count; i++)
        if (!assume_positive(cx, chain.steps[i]->input) ||
            !assume_positive(cx, chain.steps[i]->output))
            return false;
    return true;
}

/* ---- Positions ---- */

static sd_expr join_digits(sd_ctx *cx, sd_shape shape, const sd_expr *digits)
{
    sd_expr position = ZERO;
    for (int axis = 0; axis < shape.rank; axis++)
        position = sd_add(cx, sd_mul(cx, position, shape.dims[axis]), digits[axis]);
    return position;
}

static void split_digits(sd_ctx *cx, sd_shape shape, sd_expr position, sd_expr *digits)
{
    int64_t steps = budget_of(cx);
    for (int axis = shape.rank; axis--;) {
        /* The outermost is within its dim already. */
        sd_expr high = axis ? expr_divide_positive(cx, position, shape.dims[axis]) : ZERO;
        high = read_digits(cx, high, &steps);
        digits[axis] = sd_sub(cx, position, sd_mul(cx, high, shape.dims[axis]));
        position = high;
    }
}

/* Where the element at `position` goes, or if `backwards` where it comes from. */
static sd_expr move_by_step(sd_ctx *cx, sd_reshape step, sd_expr position, bool backwards)
{
    sd_expr dims[SD_MAX_RANK], digits[SD_MAX_RANK], moved[SD_MAX_RANK];
    sd_shape input = step->input, read = {input.rank, dims};
    bool moves = false;
    for (int i = 0; i < input.rank; i++) {
        dims[i] = input.dims[step->order[i]];
        moves |= step->order[i] != i;
    }
    if (!moves)
        return position;
    split_digits(cx, backwards ? read : input, position, digits);
    for (int i = 0; i < input.rank; i++)
        moved[backwards ? step->order[i] : i] = digits[backwards ? i : step->order[i]];
    return join_digits(cx, backwards ? input : read, moved);
}

static sd_expr move_by_chain(sd_ctx *cx, struct chain chain, sd_expr position, bool backwards)
{
    for (size_t i = 0; i < chain.count && !failed(cx); i++)
        position =
            move_by_step(cx, chain.steps[backwards ? chain.count - 1 - i : i], position, backwards);
    return position;
}

/* ---- Indices ---- */

static sd_shape map_within(sd_ctx *cx, struct chain chain, sd_shape index, bool backwards)
{
    sd_shape ends[] = {chain.steps[0]->input, chain.steps[chain.count - 1]->output};
    sd_shape from = ends[backwards], to = ends[!backwards];
    if (!assume_within(cx, index, from, to))
        return NO_SHAPE;
    if (!assume_not_empty(cx, chain)) {
        record_error(cx, SD_ERR_ARGUMENT, "%s has no elements", show_shape(cx, from));
        return NO_SHAPE;
    }
    sd_expr mapped[SD_MAX_RANK], position = join_digits(cx, from, index.dims);
    split_digits(cx, to, move_by_chain(cx, chain, position, backwards), mapped);
    for (int axis = 0; axis < to.rank; axis++)
        mapped[axis] = sd_simplify(cx, mapped[axis]);
    return shape_keep(cx, (sd_shape){to.rank, mapped});
}

static sd_shape map_index(sd_ctx *cx, struct chain chain, sd_shape index, bool backwards)
{
    if (!shape_usable(cx, index) || !sd_push(cx))
        return NO_SHAPE;
    if (chain.count && assume_valid(cx, chain))
        index = map_within(cx, chain, index, backwards);
    sd_pop(cx);
    return shape_keep(cx, index);
}

sd_shape sd_chain_output_index(sd_ctx *cx, size_t count, const sd_reshape *steps, sd_shape index)
{
    return map_index(cx, (struct chain){count, steps}, index, false);
}

sd_shape sd_chain_input_index(sd_ctx *cx, size_t count, const sd_reshape *steps, sd_shape index)
{
    return map_index(cx, (struct chain){count, steps}, index, true);
}

/* ---- Sameness ---- */

/* An empty `other` leaves the input as it is. */
static sd_verdict prove_same_ends(sd_ctx *cx, struct chain chain, struct chain other)
{
    sd_shape input = chain.steps[0]->input, output = chain.steps[chain.count - 1]->output;
    sd_shape pairs[2][2] = {{input, other.count ? other.steps[0]->input : input},
                            {output, other.count ? other.steps[other.count - 1]->output : input}};
    sd_cond same = &cond_true;
    for (int end = 0; end < 2; end++) {
        sd_shape a = pairs[end][0], b = pairs[end][1];
        same = sd_and(cx, same, cond_of(a.rank == b.rank));
        for (int axis = 0; a.rank == b.rank && axis < a.rank; axis++)
            same = sd_and(cx, same, sd_compare(cx, a.dims[axis], SD_EQ, b.dims[axis]));
    }
    return sd_prove(cx, same);
}

static sd_verdict prove_same_moves(sd_ctx *cx, struct chain chain, struct chain other)
{
    if (!assume_not_empty(cx, chain) || !assume_not_empty(cx, other))
        return SD_PROVED;
    /* One symbol serves every call. Its key is any dim that has a node and no other such symbol. */
    sd_expr position = hidden_symbol_for(cx, sd_int(cx, INT32_MAX), 0);
    facts_add(cx, sd_compare(cx, position, SD_LT, sd_product(cx, chain.steps[0]->input)));
    return sd_prove_equal(cx, move_by_chain(cx, chain, position, false),
                          move_by_chain(cx, other, position, false));
}

sd_verdict sd_chain_same(sd_ctx *cx, size_t count, const sd_reshape *steps, size_t other_count,
                         const sd_reshape *other_steps)
{
    struct chain chains[] = {{count, steps}, {other_count, other_steps}};
    struct chain chain = chains[!count], other = chains[!!count];
    if (!chain.count)
        return sd_prove(cx, &cond_true);
    if (!sd_push(cx))
        return SD_UNKNOWN;
    sd_verdict verdict = SD_UNKNOWN;
    if (assume_valid(cx, chain) && assume_valid(cx, other))
        verdict = prove_same_ends(cx, chain, other);
    if (verdict == SD_PROVED)
        verdict = prove_same_moves(cx, chain, other);
    sd_pop(cx);
    return recover(cx, SD_ERR_LIMIT) || failed(cx) ? SD_UNKNOWN : verdict;
}
