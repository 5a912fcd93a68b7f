/* Einsum. As in NumPy, a letter of size 1 broadcasts between operands, but not within one. */
#include "rule/rule.h"

enum { LETTERS = 'z' + 1, NO_ELLIPSIS = -1 };

/* The subscripts of one operand. */
struct subscripts {
    int count;
    int ellipsis; /* how many letters come before it */
    unsigned char letters[SD_MAX_RANK];
};

/* What the operands so far say. */
struct bindings {
    sd_expr size[LETTERS];
    int uses[LETTERS];
    sd_shape ellipsis;
};

/* Moves past `token`, and any spaces before or within it, if the text starts with it. */
static bool accept(struct slice *text, const char *token)
{
    size_t at = 0;
    for (; *token; token++, at++) {
        while (at < text->size && text->at[at] == ' ')
            at++;
        if (at == text->size || text->at[at] != *token)
            return false;
    }
    *text = (struct slice){text->at + at, text->size - at};
    return true;
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static struct subscripts read_subscripts(struct slice *text)
{
    struct subscripts term = {.ellipsis = NO_ELLIPSIS};
    while (text->size) {
        if (*text->at == ' ' || (is_letter(*text->at) && term.count < SD_MAX_RANK)) {
            if (*text->at != ' ')
                term.letters[term.count++] = (unsigned char)*text->at;
            *text = (struct slice){text->at + 1, text->size - 1};
        } else if (term.ellipsis == NO_ELLIPSIS && accept(text, "...")) {
            term.ellipsis = term.count;
        } else {
            break;
        }
    }
    return term;
}

/* onnxruntime infers a letter's first size, though it broadcasts. */
static void dispute_stretching(sd_node *n, sd_expr first, sd_expr later)
{
    if (first && first != later)
        disputed(n, sd_compare(n->cx, first, SD_EQ, ONE));
}

static void bind_operand(sd_node *n, int index, const struct subscripts *term,
                         struct bindings *bound)
{
    bool open = term->ellipsis != NO_ELLIPSIS;
    sd_shape x = input_ranked(n, index, term->count, open ? SD_MAX_RANK : term->count);
    int skipped = x.rank - term->count;
    if (open)
        bound->ellipsis = broadcast(n, bound->ellipsis,
                                    axes_between(x, term->ellipsis, term->ellipsis + skipped));
    sd_expr own[LETTERS] = {SD_POISON};
    for (int i = 0; i < term->count && !failed(n->cx); i++) {
        int letter = term->letters[i];
        sd_expr size = x.dims[i < term->ellipsis ? i : i + skipped];
        if (bound->uses[letter])
            dispute_stretching(n, bound->size[letter], size);
        if (own[letter])
            same_dim(n, own[letter], size);
        else if (bound->uses[letter])
            bound->size[letter] = broadcast(n, SHAPE(bound->size[letter]), SHAPE(size)).dims[0];
        else
            bound->size[letter] = size;
        own[letter] = size;
        bound->uses[letter]++;
    }
}

/* With no arrow, the result has the ellipsis and then the letters used once, in order. */
static struct subscripts implicit_result(const struct bindings *bound)
{
    struct subscripts term = {0};
    for (int letter = 0; letter < LETTERS; letter++)
        if (bound->uses[letter] == 1)
            term.letters[term.count++] = (unsigned char)letter;
    return term;
}

static void output_result(sd_node *n, const struct subscripts *term, const struct bindings *bound)
{
    struct dims y = {0};
    for (int i = 0; i <= term->count; i++) {
        if (i == term->ellipsis)
            dims_append(n, &y, bound->ellipsis);
        if (i == term->count)
            break;
        if (!bound->uses[term->letters[i]])
            reject(n, "the result's subscript %c is in no operand", term->letters[i]);
        dims_push(n, &y, bound->size[term->letters[i]]);
    }
    output_shape(n, 0, shape_of(&y));
}

/* Binds every operand, and returns the subscripts of the result. */
static struct subscripts read_equation(sd_node *n, struct bindings *bound)
{
    struct slice equation = attr_string(n, "equation"), rest = equation;
    int operands = 0;
    do {
        struct subscripts term = read_subscripts(&rest);
        bind_operand(n, operands++, &term, bound);
    } while (!failed(n->cx) && accept(&rest, ","));
    struct subscripts result =
        accept(&rest, "->") ? read_subscripts(&rest) : implicit_result(bound);
    if (rest.size || operands != n->input_count)
        reject(n, "'%s' is not an equation for %d inputs", printable(n->cx, equation),
               n->input_count);
    return result;
}

static void einsum(sd_node *n)
{
    struct bindings bound = {.ellipsis = SCALAR};
    struct subscripts result = read_equation(n, &bound);
    output_result(n, &result, &bound);
}

/* ---- The cost ---- */

/* The letters of some subscripts, a bit for each, with bit 0 for the ellipsis. */
static uint64_t letter_set(struct subscripts term)
{
    uint64_t set = term.ellipsis != NO_ELLIPSIS;
    for (int i = 0; i < term.count; i++)
        set |= (uint64_t)2 << (term.letters[i] - 'A');
    return set;
}

static sd_expr combinations(sd_ctx *cx, const struct bindings *bound, uint64_t set)
{
    sd_expr count = set & 1 ? sd_product(cx, bound->ellipsis) : ONE;
    for (int letter = 'A'; letter < LETTERS; letter++)
        if (set >> (letter - 'A') & 2)
            count = sd_mul(cx, count, bound->size[letter]);
    return count;
}

/* Operands are multiplied from left to right. A product takes a step for each combination of its
 * letters, and keeps those that later operands or the result have. */
static sd_expr einsum_cost(sd_node *n)
{
    struct bindings bound = {.ellipsis = SCALAR};
    size_t count = (size_t)n->input_count;
    uint64_t *own = scratch(n, count + 1, sizeof *own), *later = scratch(n, count + 1, sizeof *own);
    struct subscripts result = read_equation(n, &bound);
    if (failed(n->cx))
        return SD_POISON;
    struct slice rest = attr_string(n, "equation");
    for (size_t i = 0; i < count; i++, accept(&rest, ","))
        own[i] = letter_set(read_subscripts(&rest));
    later[count - 1] = letter_set(result);
    for (size_t i = count - 1; i > 0; i--)
        later[i - 1] = later[i] | own[i];
    sd_expr total = ZERO;
    uint64_t held = own[0];
    for (size_t i = 1; i < count; i++) {
        total = sd_add(n->cx, total, combinations(n->cx, &bound, held | own[i]));
        held = (held | own[i]) & later[i];
    }
    return total;
}

static const struct rule_row rows[] = {
    {"Einsum", .infer = einsum, .cost = einsum_cost, .types = {LIKE(0)}, .alike = ALL_INPUTS,
     .since = 12},
};

const struct family einsum_family = {"Einstein sums", rows, COUNT_OF(rows)};
