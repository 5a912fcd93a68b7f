/* The node store: each distinct node exists once. */
#include "expr/expr.h"

#include <stdio.h>

enum { MAX_NODES = 1 << 30, NAME_KEY_BYTES = 6, NAME_KEY_BITS = 8 * NAME_KEY_BYTES };

/* An order key is, from the top: a byte that falls with the degree, then the first atom's depth,
 * then the start of the first name inside that atom. */
static uint64_t order_key(unsigned degree, unsigned depth, uint64_t name_key)
{
    uint64_t name_mask = ((uint64_t)1 << NAME_KEY_BITS) - 1;
    return (uint64_t)(MAX_DEGREE - degree) << 56 | (uint64_t)depth << NAME_KEY_BITS |
           (name_key & name_mask);
}

static uint64_t first_order(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    return poly.count ? expr_node(cx, poly.terms[0].monomial)->order : 0;
}

static sd_expr next_handle(const sd_ctx *cx)
{
    return (sd_expr)(cx->nodes.count + 1) << 1;
}

static inline struct node *new_node(sd_ctx *cx, enum node_kind kind, uint32_t count, size_t extra)
{
    if (cx->nodes.count >= MAX_NODES)
        record_error(cx, SD_ERR_LIMIT, "a context holds at most %d expressions", MAX_NODES);
    if (failed(cx) || !vec_reserve(cx, &cx->nodes, 1))
        return NULL;
    size_t size = sizeof(struct node) + count * sizeof(struct term) + extra;
    struct node *node = arena_alloc(cx, &cx->arena, size);
    if (!node)
        return NULL;
    *node = (struct node){.kind = (uint8_t)kind, .count = (uint16_t)count, .weight = 1};
    if (kind < NODE_SUM)
        node->terms[0] = (struct term){1, next_handle(cx)};
    return node;
}

static inline sd_expr publish(sd_ctx *cx, struct node *node, uint64_t hash)
{
    sd_expr handle = next_handle(cx);
    if (!enroll(cx, &cx->node_table, hash, handle, &cx->nodes.count))
        return SD_POISON;
    cx->nodes.at[cx->nodes.count++] = node;
    return handle;
}

/* What a node takes from its parts. */
struct summary {
    uint64_t weight;
    unsigned depth, flags;
};

static inline struct summary including(struct summary summary, const struct node *part)
{
    return (struct summary){summary.weight + part->weight,
                            part->depth > summary.depth ? part->depth : summary.depth,
                            summary.flags | part->flags};
}

static inline void summarize(struct node *node, struct summary summary)
{
    node->weight = summary.weight < UINT16_MAX ? (uint16_t)summary.weight : UINT16_MAX;
    node->depth = (uint8_t)summary.depth;
    node->flags = (uint8_t)summary.flags;
}

static bool same_sum(const struct node *node, struct poly poly)
{
    if (node->kind < NODE_SUM || node->count != poly.count ||
        !num_equal(node->constant, poly.constant))
        return false;
    for (uint32_t i = 0; i < poly.count; i++)
        if (node->terms[i].monomial != poly.terms[i].monomial ||
            !num_equal(node->terms[i].coefficient, poly.terms[i].coefficient))
            return false;
    return true;
}

sd_expr intern_sum(sd_ctx *cx, struct poly poly)
{
    if (failed(cx))
        return SD_POISON;
    if (!poly.count && fits_handle(poly.constant))
        return DIM(poly.constant);
    if (poly.count == 1 && !poly.constant && poly.terms[0].coefficient == 1)
        return poly.terms[0].monomial;
    if (poly.count > MAX_TERMS)
        return fail(cx, SD_ERR_LIMIT, "an expression would pass the limit of %d terms", MAX_TERMS);

    uint64_t hash = num_hash(poly.constant);
    FOR_TERMS (term, poly)
        hash = hash_stir(hash, num_hash(term->coefficient) ^ (uint64_t)term->monomial << 32);
    hash = hash_mix(hash ^ hash >> 32, NODE_SUM);
    struct probe probe = table_probe(&cx->node_table, hash);
    for (sd_expr found; (found = probe_next(&probe));)
        if (same_sum(expr_node(cx, found), poly))
            return found;

    struct node *node = new_node(cx, poly.count ? NODE_SUM : NODE_CONSTANT, poly.count, 0);
    if (!node)
        return SD_POISON;
    node->constant = poly.constant;
    node->degree = poly.count ? expr_node(cx, poly.terms[0].monomial)->degree : 0;
    struct summary summary = {1};
    for (uint32_t i = 0; i < poly.count; i++) {
        node->terms[i] = poly.terms[i];
        summary = including(summary, expr_node(cx, poly.terms[i].monomial));
    }
    summarize(node, summary);
    return publish(cx, node, hash);
}

/* Finds or makes a node whose payload is a list of handles. */
static sd_expr intern_parts(sd_ctx *cx, enum node_kind kind, const sd_expr *parts, size_t count,
                            unsigned flags)
{
    unsigned degree = kind == NODE_MONOMIAL ? (unsigned)count : 1;
    uint64_t hash = kind;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash << 8, parts[i]);
    struct probe probe = table_probe(&cx->node_table, hash);
    for (sd_expr found; (found = probe_next(&probe));) {
        const struct node *node = expr_node(cx, found);
        if (node->kind == kind && node->constant == (num)count &&
            !memcmp(node->terms + 1, parts, count * sizeof *parts))
            return found;
    }

    struct node *node = new_node(cx, kind, 1, count * sizeof *parts);
    if (!node)
        return SD_POISON;
    struct summary summary = {1, 0, flags};
    for (size_t i = 0; i < count; i++) {
        ((sd_expr *)(node->terms + 1))[i] = parts[i];
        if (!expr_is_inline(parts[i]))
            summary = including(summary, expr_node(cx, parts[i]));
    }
    summarize(node, summary);
    node->degree = (uint8_t)degree;
    node->constant = (num)count;
    if (kind != NODE_MONOMIAL)
        node->depth++;
    if (node->depth > MAX_DEPTH)
        return fail(cx, SD_ERR_LIMIT, "an expression would nest more than %d deep", MAX_DEPTH);
    unsigned first_depth = kind == NODE_MONOMIAL ? expr_depth(cx, parts[0]) : node->depth;
    node->order = order_key(degree, first_depth, first_order(cx, parts[0]));
    return publish(cx, node, hash);
}

sd_expr intern_monomial(sd_ctx *cx, const sd_expr *atoms, size_t count)
{
    if (count > MAX_DEGREE)
        return fail(cx, SD_ERR_LIMIT, "a product would pass the limit of %d factors", MAX_DEGREE);
    if (failed(cx))
        return SD_POISON;
    if (count < 2)
        return count ? atoms[0] : ONE;
    return intern_parts(cx, NODE_MONOMIAL, atoms, count, 0);
}

sd_expr intern_operator(sd_ctx *cx, enum node_kind kind, const sd_expr *operands, size_t count,
                        unsigned flags)
{
    return failed(cx) ? SD_POISON : intern_parts(cx, kind, operands, count, flags);
}

sd_expr intern_atom(sd_ctx *cx, enum node_kind kind, sd_expr a, sd_expr b, unsigned flags)
{
    if (!expr_usable(cx, a) || !expr_usable(cx, b))
        return SD_POISON;
    return intern_parts(cx, kind, (sd_expr[]){a, b}, 2, flags);
}

static sd_expr find_symbol(const sd_ctx *cx, struct slice name, unsigned flags)
{
    struct probe probe = table_probe(&cx->node_table, hash_bytes(0, name.at, name.size));
    for (sd_expr found; (found = probe_next(&probe));)
        if (expr_kind(cx, found) == NODE_SYMBOL && expr_flags(cx, found) == flags &&
            slice_is(name, symbol_name(cx, found)))
            return found;
    return SD_POISON;
}

sd_expr expr_find_symbol(const sd_ctx *cx, struct slice name)
{
    return find_symbol(cx, name, 0);
}

sd_expr expr_find_hidden(const sd_ctx *cx, struct slice text)
{
    return find_symbol(cx, text, HAS_HIDDEN);
}

static sd_expr new_symbol(sd_ctx *cx, struct slice name, num low, unsigned flags)
{
    struct node *node = new_node(cx, NODE_SYMBOL, 1, name.size + 1);
    if (!node)
        return SD_POISON;
    char *copy = memcpy(node->terms + 1, name.at, name.size);
    copy[name.size] = '\0';
    uint64_t name_key = 0;
    for (size_t i = 0; i < NAME_KEY_BYTES; i++)
        name_key = name_key << 8 | (i < name.size ? (unsigned char)copy[i] : 0U);
    node->order = order_key(1, 0, name_key);
    node->constant = low;
    node->degree = 1;
    node->flags = (uint8_t)flags;
    return publish(cx, node, hash_bytes(0, name.at, name.size));
}

sd_expr expr_symbol(sd_ctx *cx, struct slice name, num low)
{
    if (!name.size || memchr(name.at, '\0', name.size))
        return fail(cx, SD_ERR_ARGUMENT, "a symbol's name cannot be empty or hold a NUL byte");
    if (failed(cx))
        return SD_POISON;
    sd_expr symbol = expr_find_symbol(cx, name);
    if (symbol || !vec_reserve(cx, &cx->named, 1))
        return symbol;
    symbol = new_symbol(cx, name, low, 0);
    if (symbol)
        cx->named.at[cx->named.count++] = symbol;
    return symbol;
}

static sd_expr new_hidden_symbol(sd_ctx *cx, num low)
{
    char name[16];
    snprintf(name, sizeof name, "?%u", cx->hidden_count++);
    return new_symbol(cx, slice_of(name), low, HAS_HIDDEN);
}

sd_expr hidden_symbol_for(sd_ctx *cx, sd_expr key, num low)
{
    struct memo *memo = failed(cx) ? NULL : expr_memo(cx, key);
    if (memo && !memo->hidden)
        memo->hidden = new_hidden_symbol(cx, low);
    return memo ? memo->hidden : SD_POISON;
}

sd_expr expr_hidden_symbol(sd_ctx *cx, num low)
{
    if (!cx->series)
        return new_hidden_symbol(cx, low);
    sd_expr next = hidden_symbol_for(cx, expr_offset(cx, cx->series, low), low);
    struct memo *memo = next ? expr_memo(cx, next) : NULL;
    if (!memo)
        return SD_POISON;
    memo->most = SD_POISON;
    return cx->series = next;
}

/* A transient scope works on a copy, so that no older memo comes to point into it. */
struct memo *new_memo(sd_ctx *cx, struct node *node)
{
    struct memo *memo = arena_alloc(cx, &cx->arena, sizeof *memo);
    if (!memo || (cx->transient && !restore_later(cx, (void *)&node->memo)))
        return NULL;
    *memo = node->memo ? *node->memo : (struct memo){0};
    memo->transient = cx->transient;
    return node->memo = memo;
}

bool expr_reject(sd_ctx *cx)
{
    return fail(cx, SD_ERR_ARGUMENT, "a dim is poison or belongs to another context");
}

bool shape_usable(sd_ctx *cx, sd_shape shape)
{
    if (shape.rank > SD_MAX_RANK)
        return fail(cx, SD_ERR_LIMIT, "rank %d passes the limit of %d", shape.rank, SD_MAX_RANK);
    if (shape.rank < 0 || (shape.rank && !shape.dims))
        return fail(cx, SD_ERR_ARGUMENT, "a shape has no rank or no dims");
    for (int axis = 0; axis < shape.rank; axis++)
        if (!expr_usable(cx, shape.dims[axis]))
            return false;
    return !failed(cx);
}
