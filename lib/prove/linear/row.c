/* Arithmetic on sparse rows. Rows never change once they are finished. */
#include "prove/linear/linear.h"

/* What a new row costs, and an operation on a big number. */
enum { ROW_STEPS = 4, BIG_STEPS = 40, WORD_PRODUCTS_PER_STEP = 4 };

const struct row row_true = {0}, row_false = {-1};

/* Multiplying and dividing take time quadratic in the number of words. */
static inline size_t steps_for(num value)
{
    size_t words = num_words(value);
    return words ? BIG_STEPS + words * words / WORD_PRODUCTS_PER_STEP : 1;
}

static inline struct row *new_row(struct work *work, size_t capacity, num constant)
{
    if (!spend(work, ROW_STEPS + capacity + steps_for(constant)))
        return NULL;
    struct row *row =
        arena_alloc(work->cx, &work->arena, sizeof *row + capacity * sizeof(struct cell));
    if (row)
        *row = (struct row){constant};
    return row;
}

struct row *row_start(struct work *work, size_t capacity, num constant)
{
    return new_row(work, capacity, constant);
}

static inline void append_cell(struct work *work, struct row *row, num value, uint32_t column)
{
    work->steps -= (int64_t)steps_for(value);
    if (value)
        row->cells[row->count++] = (struct cell){value, column};
}

const struct row *row_finish(struct work *work, struct row *row)
{
    if (!row || !spend(work, (size_t)row->count * row->count / MOVES_PER_STEP))
        return &row_true;
    uint32_t count = row->count;
    for (uint32_t i = 1; i < count; i++) {
        struct cell cell = row->cells[i];
        uint32_t at = i;
        for (; at && row->cells[at - 1].column > cell.column; at--)
            row->cells[at] = row->cells[at - 1];
        row->cells[at] = cell;
    }
    row->count = 0;
    for (uint32_t i = 0; i < count;) {
        struct cell cell = row->cells[i++];
        for (; i < count && row->cells[i].column == cell.column; i++)
            cell.value = num_add(work->cx, cell.value, row->cells[i].value);
        append_cell(work, row, cell.value, cell.column);
    }
    return row;
}

const struct row *row_single(struct work *work, num value, uint32_t column, num constant)
{
    struct row *row = new_row(work, 1, constant);
    if (!row)
        return &row_true;
    append_cell(work, row, value, column);
    return row;
}

/* The cells of j*a + k*b, with the given constant. */
static const struct row *merge_cells(struct work *work, num j, const struct row *a, num k,
                                     const struct row *b, num constant, bool equality)
{
    sd_ctx *cx = work->cx;
    struct row *row = new_row(work, a->count + b->count, constant);
    if (!row)
        return &row_true;
    row->equality = equality;
    const struct cell *x = a->cells, *x_end = x + a->count, *y = b->cells, *y_end = y + b->count;
    while (x != x_end || y != y_end) {
        uint32_t left = x != x_end ? x->column : UINT32_MAX;
        uint32_t right = y != y_end ? y->column : UINT32_MAX;
        num value = left <= right ? num_mul(cx, j, x++->value) : 0;
        if (right <= left)
            value = num_add(cx, value, num_mul(cx, k, y++->value));
        append_cell(work, row, value, left < right ? left : right);
    }
    return row;
}

const struct row *row_combine(struct work *work, num j, const struct row *a, num k,
                              const struct row *b)
{
    sd_ctx *cx = work->cx;
    num constant = num_add(cx, num_mul(cx, j, a->constant), num_mul(cx, k, b->constant));
    return merge_cells(work, j, a, k, b, constant, a->equality);
}

const struct row *row_affine(struct work *work, num factor, const struct row *row, num offset)
{
    num constant = num_add(work->cx, num_mul(work->cx, factor, row->constant), offset);
    return merge_cells(work, factor, row, 1, &row_true, constant, false);
}

const struct row *row_equality(struct work *work, const struct row *row, num offset)
{
    num constant = num_add(work->cx, row->constant, offset);
    return merge_cells(work, 1, row, 1, &row_true, constant, true);
}

const struct row *row_divide(struct work *work, const struct row *row, num divisor)
{
    if (divisor == 1)
        return row;
    struct row *quotient =
        new_row(work, row->count, num_floordiv(work->cx, row->constant, divisor));
    if (!quotient)
        return &row_true;
    quotient->equality = row->equality;
    FOR_CELLS (cell, row)
        append_cell(work, quotient, num_floordiv(work->cx, cell->value, divisor), cell->column);
    return quotient;
}

num row_value(sd_ctx *cx, const struct row *row, const num *values)
{
    num total = row->constant;
    FOR_CELLS (cell, row)
        total = num_add(cx, total, num_mul(cx, cell->value, values[cell->column]));
    return total;
}

int row_alignment(const struct row *a, const struct row *b)
{
    if (a->count != b->count || !a->count)
        return 0;
    int sign = (a->cells[0].value < 0) == (b->cells[0].value < 0) ? 1 : -1;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->cells[i].column != b->cells[i].column ||
            !num_equal(a->cells[i].value, sign * b->cells[i].value))
            return 0;
    return sign;
}
