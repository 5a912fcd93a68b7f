/* A size that passes through layer after layer of min, max and floors doubles in length at each.
 * Often it is just the largest, or the smallest, of a few plain pieces. Those are found by trying
 * sizes, and the result is proved equal. */
#include "expr/extremum.h"
#include "prove/decide.h"
#include "rule/driver.h"

enum { TANGLED_DEPTH = 3, MAX_PIECES = 48, EVERY_SIZE = 400, LAST_SIZE = 1 << 20 };
enum { PROOF_BUDGET = 64 * BRIEF_BUDGET };

struct sample {
    sd_ctx *cx;
    struct map point, pieces; /* the values of atoms, and what they are around that point */
};

static num value_at(struct sample *sample, sd_expr e)
{
    num value = 0;
    expr_evaluate(sample->cx, e, &sample->point, &value);
    return value;
}

static sd_expr piece_of(void *sample, sd_expr e);

static sd_expr piece_of_atom(void *data, sd_expr atom)
{
    struct sample *sample = data;
    sd_ctx *cx = sample->cx;
    sd_expr piece = expr_flags(cx, atom) & HAS_MAX ? (sd_expr)map_get(&sample->pieces, atom) : atom;
    if (piece)
        return piece;
    if (expr_kind(cx, atom) == NODE_MAX) {
        uint32_t arm = 0;
        while (arm + 1 < atom_arity(cx, atom) &&
               !num_equal(value_at(sample, atom_operand(cx, atom, arm)), value_at(sample, atom)))
            arm++;
        piece = piece_of(sample, atom_operand(cx, atom, arm));
    } else {
        piece = atom_map_operands(cx, atom, piece_of, sample);
    }
    return map_put(cx, &sample->pieces, atom, piece) ? piece : SD_POISON;
}

/* `e` with each min and max replaced by the arm that it takes at the sample. */
static sd_expr piece_of(void *sample, sd_expr e)
{
    return expr_map_atoms(((struct sample *)sample)->cx, e, piece_of_atom, sample);
}

/* The largest of pieces, or for a sign of -1 the smallest, that agrees with the dim at the sizes
 * tried; or poison. */
static sd_expr envelope(struct sample *sample, sd_expr dim, sd_expr symbol, struct range sizes,
                        num sign)
{
    sd_ctx *cx = sample->cx;
    sd_expr guess = SD_POISON;
    int pieces = 0;
    for (num size = sizes.low; size <= sizes.high && !failed(cx);
         size += size < sizes.low + EVERY_SIZE ? 1 : size / 4 + 1) {
        map_clear(&sample->point);
        map_clear(&sample->pieces);
        map_put(cx, &sample->point, symbol, (uint64_t)size);
        num excess =
            guess ? sign * num_compare(value_at(sample, guess), value_at(sample, dim)) : -1;
        if (excess > 0 || (excess && ++pieces > MAX_PIECES))
            return SD_POISON;
        if (!excess)
            continue;
        sd_expr arms[] = {simplify(cx, piece_of(sample, dim)), guess};
        guess = extremum_of(cx, sign, arms, guess ? 2 : 1, DECLARED_BOUNDS);
    }
    return guess;
}

sd_expr untangled(sd_ctx *cx, sd_expr dim)
{
    sd_expr symbol = SD_POISON, found = dim;
    if (expr_depth(cx, dim) < TANGLED_DEPTH || expr_flags(cx, dim) != (HAS_MAX | HAS_DIV) ||
        sd_symbols(cx, dim, &symbol, 1) != 1)
        return dim;
    struct range sizes = range_intersect(known_range(cx, symbol), (struct range){0, LAST_SIZE});
    struct sample sample = {cx};
    for (num sign = 1; sign >= -1 && found == dim && sizes.low <= sizes.high; sign -= 2) {
        sd_expr guess = envelope(&sample, dim, symbol, sizes, sign);
        /* A piece may divide by what is 0 outside it, and a proof holds only where it does not. */
        if (guess && !(expr_flags(cx, guess) & HAS_PARTIAL) &&
            expr_weight(cx, guess) < expr_weight(cx, dim) &&
            entails(cx, sd_compare(cx, guess, SD_EQ, dim), PROOF_BUDGET))
            found = guess;
    }
    map_free(cx, &sample.point);
    map_free(cx, &sample.pieces);
    return recover(cx, SD_ERR_LIMIT) || recover(cx, SD_ERR_ZERO_DIVISION) ? dim : found;
}
