/* A recursive-descent parser for dims and conditions in Python syntax.
 *
 * Exporters also write SymPy's, where / is exact and only floor and ceiling round, so a dim is
 * carried as a fraction. */
#include "expr/syntax.h"

struct parser {
    struct lexer lexer;
    const struct resolver *resolver;
    int nesting;
    sd_expr guard; /* see struct sd_condition */
};

/* A condition if `cond` is set, and otherwise a dim. */
struct value {
    const char *start;
    struct fraction dim;
    sd_cond cond;
};

static struct value parse_disjunction(struct parser *p);
static struct value parse_signed(struct parser *p);

static void reject(struct parser *p, const char *at, const char *problem)
{
    record_error(p->lexer.cx, SD_ERR_SYNTAX, "%s", problem);
    lexer_locate_error(&p->lexer, at);
}

static void reject_token(struct parser *p, const char *wanted)
{
    sd_ctx *cx = p->lexer.cx;
    struct slice token = p->lexer.token;
    if (failed(cx))
        return;
    token.size = token.size < 20 ? token.size : 20;
    const char *found = token.size ? format(cx, "'%s'", printable(cx, token)) : "the end";
    const char *hint = slice_is(token, "=") ? " (equality is ==)" : "";
    if (token.size && (strchr(".:?", *token.at) || *token.at & 0x80))
        hint = " (put an odd name in quotes)";
    reject(p, token.at, format(cx, "expected %s, found %s%s", wanted, found, hint));
}

static void expect(struct parser *p, const char *sign)
{
    if (!lexer_accept(&p->lexer, sign))
        reject_token(p, format(p->lexer.cx, "'%s'", sign));
}

static struct fraction whole(sd_expr e)
{
    return (struct fraction){e, ONE};
}

static struct fraction as_fraction(struct parser *p, struct value value)
{
    if (value.cond)
        reject(p, value.start, "expected a dim, found a condition");
    return value.dim;
}

static sd_expr as_dim(struct parser *p, struct value value)
{
    struct fraction dim = as_fraction(p, value);
    sd_expr quotient = poly_quotient(p->lexer.cx, dim.top, dim.bottom);
    if (!quotient || !range_excludes_zero(expr_range(p->lexer.cx, dim.bottom, DECLARED_BOUNDS)))
        reject(p, value.start, "this may not be a whole number: use //, floor() or ceiling()");
    return quotient;
}

static sd_cond as_cond(struct parser *p, struct value value)
{
    if (!value.cond)
        reject(p, value.start, "expected a condition, such as a comparison, found a dim");
    return value.cond;
}

/* Notes a divisor that may be zero, so that a claim keeps it even if the division cancels. */
static sd_expr divisor(struct parser *p, sd_expr e)
{
    sd_ctx *cx = p->lexer.cx;
    if (e == ZERO)
        return fail(cx, SD_ERR_ZERO_DIVISION, "division by zero");
    if (!range_excludes_zero(expr_range(cx, e, DECLARED_BOUNDS)) && !poly_quotient(cx, p->guard, e))
        p->guard = sd_mul(cx, p->guard, e);
    return e;
}

static struct fraction multiply(sd_ctx *cx, struct fraction a, struct fraction b)
{
    return (struct fraction){sd_mul(cx, a.top, b.top), sd_mul(cx, a.bottom, b.bottom)};
}

static struct fraction divide(struct parser *p, struct fraction a, struct fraction b)
{
    return multiply(p->lexer.cx, a, (struct fraction){b.bottom, divisor(p, b.top)});
}

static struct fraction add(sd_ctx *cx, struct fraction a, num sign, struct fraction b)
{
    if (a.bottom == b.bottom)
        return (struct fraction){expr_combine(cx, 1, a.top, sign, b.top), a.bottom};
    sd_expr left = sd_mul(cx, a.top, b.bottom), right = sd_mul(cx, b.top, a.bottom);
    return (struct fraction){expr_combine(cx, 1, left, sign, right),
                             sd_mul(cx, a.bottom, b.bottom)};
}

static struct fraction parse_number(struct parser *p)
{
    sd_ctx *cx = p->lexer.cx;
    struct slice digits = p->lexer.token;
    const char *end = digits.at + digits.size, *point = memchr(digits.at, '.', digits.size);
    digits.size = point ? (size_t)(point - digits.at) : digits.size;
    num top = num_parse(cx, digits), bottom = 1;
    for (const char *at = point ? point + 1 : end; at < end && !failed(cx); at++) {
        top = num_add(cx, num_mul(cx, top, 10), *at - '0');
        bottom = num_mul(cx, bottom, 10);
    }
    lexer_advance(&p->lexer);
    return (struct fraction){expr_num(cx, top), expr_num(cx, bottom)};
}

static sd_expr absolute(sd_ctx *cx, sd_expr e, sd_expr unused)
{
    (void)unused;
    return sd_max(cx, e, expr_negate(cx, e));
}

static const struct function {
    const char *name;
    enum { MANY, ROUNDING, DIVISION, SINGLE } form;
    sd_expr (*apply)(sd_ctx *, sd_expr, sd_expr);
} functions[] = {
    {"min", MANY, sd_min},
    {"max", MANY, sd_max},
    {"Min", MANY, sd_min},
    {"Max", MANY, sd_max},
    {"abs", SINGLE, absolute},
    {"Abs", SINGLE, absolute},
    {"floor", ROUNDING, sd_floordiv},
    {"ceil", ROUNDING, sd_ceildiv},
    {"ceiling", ROUNDING, sd_ceildiv},
    {"Mod", DIVISION, sd_mod},
    {"PythonMod", DIVISION, sd_mod},
    {"FloorDiv", DIVISION, sd_floordiv},
    {"CeilDiv", DIVISION, sd_ceildiv},
};

static sd_expr parse_arguments(struct parser *p, const struct function *function)
{
    sd_ctx *cx = p->lexer.cx;
    struct value first = parse_disjunction(p);
    if (function->form == ROUNDING)
        return function->apply(cx, as_fraction(p, first).top, first.dim.bottom);
    sd_expr result = as_dim(p, first);
    if (function->form == SINGLE)
        return function->apply(cx, result, ZERO);
    expect(p, ",");
    do {
        sd_expr next = as_dim(p, parse_disjunction(p));
        result = function->apply(cx, result, function->form == MANY ? next : divisor(p, next));
    } while (function->form == MANY && lexer_accept(&p->lexer, ","));
    return result;
}

static sd_expr parse_call(struct parser *p, struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (slice_is(name, functions[i].name)) {
            sd_expr result = parse_arguments(p, &functions[i]);
            expect(p, ")");
            return result;
        }
    }
    return fail(p->lexer.cx, SD_ERR_SYNTAX, "unknown function %s; min and max are known",
                printable(p->lexer.cx, name));
}

static sd_expr parse_name(struct parser *p)
{
    sd_ctx *cx = p->lexer.cx;
    struct slice name = lexer_name(&p->lexer);
    lexer_advance(&p->lexer);
    if (lexer_accept(&p->lexer, "(")) {
        if (!slice_is(name, "name") || p->lexer.kind != TOKEN_QUOTED)
            return parse_call(p, name);
        name = lexer_name(&p->lexer);
        lexer_advance(&p->lexer);
        expect(p, ")");
    }
    if (!p->resolver)
        return expr_symbol(cx, name, 1);
    int64_t axis = 0;
    bool indexed = lexer_accept(&p->lexer, "[");
    if (indexed) {
        struct value index = parse_disjunction(p);
        if (!sd_to_int(cx, as_dim(p, index), &axis))
            reject(p, index.start, "an axis must be an integer");
        expect(p, "]");
    }
    return failed(cx) ? SD_POISON
                      : p->resolver->resolve(p->resolver->data, name, indexed ? &axis : NULL);
}

static bool at_name(const struct lexer *lexer)
{
    if (lexer->kind != TOKEN_WORD)
        return lexer->kind == TOKEN_QUOTED;
    struct slice word = lexer->token;
    return !slice_is(word, "and") && !slice_is(word, "or") && !slice_is(word, "not");
}

static struct value parse_primary(struct parser *p)
{
    struct value value = {p->lexer.token.at, whole(SD_POISON), NULL};
    const char *start = value.start;
    if (p->lexer.kind == TOKEN_NUMBER) {
        value.dim = parse_number(p);
    } else if (lexer_accept(&p->lexer, "True") || lexer_accept(&p->lexer, "False")) {
        value.cond = cond_of(*start == 'T');
    } else if (slice_is(p->lexer.token, "None") || slice_is(p->lexer.token, "?")) {
        /* As a name, it would make [None, None] a square. */
        reject(p, start, "give each unknown size a name, such as n");
    } else if (at_name(&p->lexer)) {
        value.dim = whole(parse_name(p));
    } else if (lexer_accept(&p->lexer, "(")) {
        value = parse_disjunction(p);
        expect(p, ")");
    } else if (!p->resolver && (value.dim.top = expr_find_hidden(p->lexer.cx, p->lexer.token))) {
        lexer_advance(&p->lexer);
    } else {
        reject_token(p, "a number, a name or '('");
    }
    value.start = start;
    lexer_locate_error(&p->lexer, start);
    return value;
}

static struct value parse_power(struct parser *p)
{
    sd_ctx *cx = p->lexer.cx;
    struct value value = parse_primary(p);
    if (!lexer_accept(&p->lexer, "**"))
        return value;
    struct fraction base = as_fraction(p, value);
    struct value exponent = parse_signed(p);
    int64_t power = 0;
    if (!sd_to_int(cx, as_dim(p, exponent), &power) || power < 0 || power > NUM_MAX_BITS)
        reject(p, exponent.start, format(cx, "an exponent must be from 0 to %d", NUM_MAX_BITS));
    for (value.dim = whole(ONE); power > 0 && !failed(cx); power /= 2) {
        if (power % 2)
            value.dim = multiply(cx, value.dim, base);
        if (power > 1)
            base = multiply(cx, base, base);
    }
    lexer_locate_error(&p->lexer, exponent.start);
    return value;
}

static bool descend(struct parser *p)
{
    if (++p->nesting > MAX_NESTING) {
        record_error(p->lexer.cx, SD_ERR_LIMIT, "the text nests more than %d deep", MAX_NESTING);
        lexer_locate_error(&p->lexer, p->lexer.token.at);
    }
    return !failed(p->lexer.cx);
}

static struct value parse_signed(struct parser *p)
{
    const char *start = p->lexer.token.at;
    struct value value = {start, whole(SD_POISON), NULL};
    if (!descend(p))
        return value;
    if (lexer_accept(&p->lexer, "-") || lexer_accept(&p->lexer, "+")) {
        value.dim = as_fraction(p, parse_signed(p));
        value.dim.top = expr_scale(p->lexer.cx, *start == '-' ? -1 : 1, value.dim.top);
    } else {
        value = parse_power(p);
    }
    p->nesting--;
    return value;
}

static struct value parse_product(struct parser *p)
{
    sd_ctx *cx = p->lexer.cx;
    struct value value = parse_signed(p);
    for (;;) {
        const char *sign = p->lexer.token.at;
        if (lexer_accept(&p->lexer, "*")) {
            value.dim = multiply(cx, as_fraction(p, value), as_fraction(p, parse_signed(p)));
        } else if (lexer_accept(&p->lexer, "/")) {
            value.dim = divide(p, as_fraction(p, value), as_fraction(p, parse_signed(p)));
        } else if (lexer_accept(&p->lexer, "//") || lexer_accept(&p->lexer, "%")) {
            sd_expr top = as_dim(p, value), bottom = divisor(p, as_dim(p, parse_signed(p)));
            value.dim = whole((*sign == '%' ? sd_mod : sd_floordiv)(cx, top, bottom));
        } else {
            return value;
        }
        lexer_locate_error(&p->lexer, sign);
    }
}

static struct value parse_sum(struct parser *p)
{
    sd_ctx *cx = p->lexer.cx;
    struct value value = parse_product(p);
    /* Whole terms are gathered apart, so that a long sum is interned once. */
    struct sum wholes = sum_start(cx);
    for (const char *at = p->lexer.token.at;
         lexer_accept(&p->lexer, "+") || lexer_accept(&p->lexer, "-"); at = p->lexer.token.at) {
        struct fraction so_far = as_fraction(p, value), term = as_fraction(p, parse_product(p));
        if (term.bottom == ONE)
            sum_add(&wholes, *at == '-' ? -1 : 1, term.top);
        else
            value.dim = add(cx, so_far, *at == '-' ? -1 : 1, term);
    }
    sd_expr total = sum_finish(&wholes);
    if (total != ZERO)
        value.dim = add(cx, value.dim, 1, whole(total));
    lexer_locate_error(&p->lexer, value.start);
    return value;
}

static sd_relation accept_relation(struct parser *p)
{
    static const char *const signs[] = {"==", "!=", "<", "<=", ">", ">="};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (lexer_accept(&p->lexer, signs[i]))
            return (sd_relation)(SD_EQ + i);
    return (sd_relation)0;
}

static struct value parse_comparison(struct parser *p)
{
    sd_ctx *cx = p->lexer.cx;
    sd_expr outer_guard = p->guard;
    p->guard = ONE;
    struct value left = parse_sum(p), value = left;
    for (sd_relation relation; (relation = accept_relation(p));) {
        sd_expr left_dim = as_dim(p, left);
        left = parse_sum(p);
        sd_expr right_dim = as_dim(p, left);
        sd_cond link = cond_guarded(cx, left_dim, relation, right_dim, p->guard);
        value.cond = value.cond ? sd_and(cx, value.cond, link) : link;
        p->guard = ONE;
    }
    p->guard = sd_mul(cx, outer_guard, p->guard);
    return value;
}

static struct value parse_negation(struct parser *p)
{
    const char *start = p->lexer.token.at;
    size_t count = 0;
    while (lexer_accept(&p->lexer, "not"))
        count++;
    struct value value = parse_comparison(p);
    if (count)
        value.cond = count % 2 ? sd_not(p->lexer.cx, as_cond(p, value)) : as_cond(p, value);
    value.start = start;
    return value;
}

static struct value parse_conjunction(struct parser *p)
{
    struct value value = parse_negation(p);
    while (lexer_accept(&p->lexer, "and"))
        value.cond = sd_and(p->lexer.cx, as_cond(p, value), as_cond(p, parse_negation(p)));
    return value;
}

static struct value parse_disjunction(struct parser *p)
{
    struct value value = parse_conjunction(p);
    while (lexer_accept(&p->lexer, "or"))
        value.cond = sd_or(p->lexer.cx, as_cond(p, value), as_cond(p, parse_conjunction(p)));
    return value;
}

static struct parser start(sd_ctx *cx, struct slice text, const struct resolver *resolver)
{
    return (struct parser){lexer_start(cx, text), resolver, 0, ONE};
}

static void expect_end(struct parser *p)
{
    if (p->lexer.kind != TOKEN_END)
        reject_token(p, "an operator or the end");
}

static struct value parse_all(struct parser *p)
{
    struct value value = parse_disjunction(p);
    expect_end(p);
    return value;
}

struct fraction parse_fraction(sd_ctx *cx, struct slice text, const struct resolver *resolver)
{
    struct parser p = start(cx, text, resolver);
    struct fraction dim = as_fraction(&p, parse_all(&p));
    return failed(cx) ? whole(SD_POISON) : dim;
}

sd_cond parse_cond(sd_ctx *cx, struct slice text, const struct resolver *resolver)
{
    struct parser p = start(cx, text, resolver);
    sd_cond cond = as_cond(&p, parse_all(&p));
    return failed(cx) ? NULL : cond;
}

static bool text_usable(sd_ctx *cx, const char *text)
{
    return !failed(cx) && (text || fail(cx, SD_ERR_ARGUMENT, "the text is NULL"));
}

sd_expr sd_parse(sd_ctx *cx, const char *text)
{
    if (!text_usable(cx, text))
        return SD_POISON;
    struct parser p = start(cx, slice_of(text), NULL);
    sd_expr dim = as_dim(&p, parse_all(&p));
    return failed(cx) ? SD_POISON : dim;
}

sd_cond sd_parse_cond(sd_ctx *cx, const char *text)
{
    return text_usable(cx, text) ? parse_cond(cx, slice_of(text), NULL) : NULL;
}

/* Whether the text is one pair of parentheses, as a tuple is and (a + 1)*(b + 1) is not. */
static bool is_tuple(struct lexer lexer)
{
    int depth = 0;
    do {
        depth += slice_is(lexer.token, "(") - slice_is(lexer.token, ")");
        lexer_advance(&lexer);
    } while (depth > 0 && lexer.kind != TOKEN_END);
    return lexer.kind == TOKEN_END;
}

sd_shape sd_parse_shape(sd_ctx *cx, const char *text)
{
    if (!text_usable(cx, text))
        return (sd_shape){SD_NO_RANK, NULL};
    struct parser p = start(cx, slice_of(text), NULL);
    const char *close = lexer_accept(&p.lexer, "[") ? "]" : "";
    if (!*close && slice_is(p.lexer.token, "(") && is_tuple(p.lexer) && lexer_accept(&p.lexer, "("))
        close = ")";
    sd_expr dims[SD_MAX_RANK];
    int rank = 0;
    while (!failed(cx) && !slice_is(p.lexer.token, close)) {
        if (rank == SD_MAX_RANK)
            record_error(cx, SD_ERR_LIMIT, "a shape may have at most %d dims", SD_MAX_RANK);
        else
            dims[rank++] = as_dim(&p, parse_disjunction(&p));
        if (!lexer_accept(&p.lexer, ",") && !slice_is(p.lexer.token, close))
            reject_token(&p, *close ? format(cx, "',' or '%s'", close) : "','");
    }
    lexer_accept(&p.lexer, close);
    expect_end(&p);
    const sd_expr *copy = arena_copy(cx, &cx->arena, dims, (size_t)rank * sizeof *dims);
    return failed(cx) ? (sd_shape){SD_NO_RANK, NULL} : (sd_shape){rank, copy};
}
