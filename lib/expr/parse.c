/* An operator-precedence parser for dims and conditions in Python syntax. What is still open waits
 * on the heap, so that deep text needs no deep stack.
 *
 * Exporters also write SymPy's, where / is exact and only floor and ceiling round, so a dim is
 * carried as a fraction. */
#include "expr/parser.h"

/* Brackets, and then operators from the loosest to the tightest. */
enum level {
    GROUP,
    CALL,
    INDEX,
    TEST, /* from `if` to `else` */
    SELECT,
    OR,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_AND,
    SUM,
    PRODUCT,
    SIGN,
    POWER
};

enum { TILDE = 0 }; /* the variant of a SIGN that is ~ */

/* An operator or a bracket that waits for what follows it. */
struct pending {
    enum level level;
    int variant; /* as in `infixes`; the factor of a sign; the arguments that a call has so far */
    const char *at;
    struct value left;
    sd_expr outer_guard; /* of a bracket */
    union {
        struct sum wholes; /* a sum's whole terms, gathered apart so that it is interned once */
        const struct function *function;
        struct slice name; /* that is indexed */
        struct value test; /* of a select, whose first arm is `left` */
    };
};

void reject_text(struct parser *p, const char *at, const char *problem)
{
    record_error(p->lexer.cx, SD_ERR_SYNTAX, "%s", problem);
    lexer_locate_error(&p->lexer, at);
}

static const char *hint_for(struct slice token)
{
    static const char *const hints[][2] = {
        {"=", " (equality is ==)"},
        {"^", " (a power is **)"},
        {"!", " (negation is 'not')"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (slice_is(token, hints[i][0]))
            return hints[i][1];
    bool is_odd = token.size && (strchr(".:?", *token.at) || *token.at & 0x80);
    return is_odd ? " (put an odd name in quotes)" : "";
}

static void reject_token(struct parser *p, const char *wanted)
{
    sd_ctx *cx = p->lexer.cx;
    struct slice token = p->lexer.token;
    if (failed(cx))
        return;
    token.size = token.size < 20 ? token.size : 20;
    const char *found = token.size ? format(cx, "'%s'", printable(cx, token)) : "the end";
    const char *hint = hint_for(p->lexer.meaning);
    reject_text(p, token.at, format(cx, "expected %s, found %s%s", wanted, found, hint));
}

static void expect(struct parser *p, const char *sign)
{
    if (!lexer_accept(&p->lexer, sign))
        reject_token(p, format(p->lexer.cx, "'%s'", sign));
}

struct fraction as_fraction(struct parser *p, struct value value)
{
    if (value.cond)
        reject_text(p, value.start, "expected a dim, found a condition");
    return value.dim;
}

struct fraction whole_if_exact(sd_ctx *cx, struct fraction dim)
{
    if (dim.bottom == ONE)
        return dim;
    sd_expr quotient = poly_quotient(cx, dim.top, dim.bottom);
    bool exact = quotient && range_excludes_zero(expr_range(cx, dim.bottom, DECLARED_BOUNDS));
    return exact ? whole(quotient) : dim;
}

sd_expr as_dim(struct parser *p, struct value value)
{
    struct fraction dim = whole_if_exact(p->lexer.cx, as_fraction(p, value));
    if (dim.bottom != ONE)
        reject_text(p, value.start, "this may not be a whole number: use //, floor() or ceiling()");
    return failed(p->lexer.cx) ? SD_POISON : dim.top;
}

sd_cond as_cond(struct parser *p, struct value value)
{
    if (!value.cond)
        reject_text(p, value.start, "expected a condition, such as a comparison, found a dim");
    return value.cond;
}

sd_expr note_divisor(struct parser *p, sd_expr e)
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
    return multiply(p->lexer.cx, a, (struct fraction){b.bottom, note_divisor(p, b.top)});
}

static struct fraction add(sd_ctx *cx, struct fraction a, num sign, struct fraction b)
{
    if (a.bottom == b.bottom)
        return (struct fraction){expr_combine(cx, 1, a.top, sign, b.top), a.bottom};
    sd_expr left = sd_mul(cx, a.top, b.bottom), right = sd_mul(cx, b.top, a.bottom);
    return (struct fraction){expr_combine(cx, 1, left, sign, right),
                             sd_mul(cx, a.bottom, b.bottom)};
}

/* Whether a word is the e of 1e-5, or the e5 of 1e5. */
static bool is_exponent(struct slice word)
{
    return word.size && *word.at == 'e' && (word.size == 1 || strchr("0123456789", word.at[1]));
}

static struct fraction parse_number(struct parser *p)
{
    sd_ctx *cx = p->lexer.cx;
    struct slice token = p->lexer.token;
    buffer digits = {0};
    num bottom = 1;
    bool past_point = false;
    for (size_t i = 0; i < token.size && !failed(cx); i++) {
        past_point |= token.at[i] == '.';
        if (token.at[i] != '.' && token.at[i] != '_' && vec_push(cx, &digits, token.at[i]) &&
            past_point)
            bottom = num_mul(cx, bottom, 10);
    }
    num numerator = failed(cx) ? 0 : num_parse(cx, (struct slice){digits.at, digits.count});
    vec_free(cx, &digits);
    lexer_advance(&p->lexer);
    if (p->lexer.token.at == token.at + token.size && is_exponent(p->lexer.token))
        reject_text(p, token.at, "a number with an exponent is a float, and no dim");
    return (struct fraction){expr_num(cx, numerator), expr_num(cx, bottom)};
}

/* ---- The stack ---- */

static bool is_bracket(enum level level)
{
    return level < SELECT;
}

static bool nests(enum level level)
{
    return level <= SELECT || level >= SIGN;
}

static struct pending *top(struct parser *p)
{
    return p->stack.count ? &p->stack.at[p->stack.count - 1] : NULL;
}

static void push(struct parser *p, struct pending pending)
{
    sd_ctx *cx = p->lexer.cx;
    if (nests(pending.level) && p->nesting == MAX_NESTING)
        record_error(cx, SD_ERR_LIMIT, "the text nests more than %d deep", MAX_NESTING);
    lexer_locate_error(&p->lexer, pending.at);
    pending.outer_guard = p->guard;
    if (failed(cx) || !vec_push(cx, &p->stack, pending))
        return;
    p->nesting += nests(pending.level);
    p->guard = is_bracket(pending.level) ? ONE : p->guard;
}

static struct pending pop(struct parser *p)
{
    struct pending pending = p->stack.at[--p->stack.count];
    p->nesting -= nests(pending.level);
    return pending;
}

/* ---- Operands ---- */

static sd_expr resolve(struct parser *p, struct slice name, const int64_t *axis)
{
    if (failed(p->lexer.cx))
        return SD_POISON;
    return p->resolver ? p->resolver->resolve(p->resolver->data, name, axis)
                       : expr_symbol(p->lexer.cx, name, 1);
}

/* Moves past the current token, and makes `text` end with it. */
static void extend_text(struct lexer *lexer, struct slice *text)
{
    text->size = (size_t)(lexer->token.at - text->at) + lexer->token.size;
    lexer_advance(lexer);
}

static void extend_to_sign(struct parser *p, struct slice *text, const char *sign)
{
    if (!slice_is(p->lexer.token, sign))
        reject_token(p, format(p->lexer.cx, "'%s'", sign));
    extend_text(&p->lexer, text);
}

/* Whether the next tokens are this sign and one of this kind. */
static bool comes_next(struct lexer *lexer, const char *sign, enum token_kind kind)
{
    struct lexer ahead = *lexer;
    bool found = lexer_accept(&ahead, sign) && ahead.kind == kind;
    lexer->located = ahead.located;
    return found;
}

/* Reads the rest of a place such as L['x'].size()[0], by which torch.compile names a value. */
static sd_expr parse_place(struct parser *p, struct slice place)
{
    struct slice method = {0};
    while (!failed(p->lexer.cx)) {
        if (comes_next(&p->lexer, "[", TOKEN_QUOTED) || comes_next(&p->lexer, "[", TOKEN_NUMBER)) {
            lexer_advance(&p->lexer);
            lexer_advance(&p->lexer);
            extend_to_sign(p, &place, "]");
        } else if (comes_next(&p->lexer, ".", TOKEN_WORD)) {
            lexer_advance(&p->lexer);
            struct slice word = p->lexer.token;
            extend_text(&p->lexer, &place);
            method = lexer_accept(&p->lexer, "(") ? word : (struct slice){0};
            if (method.size)
                extend_to_sign(p, &place, ")");
        } else {
            break;
        }
    }
    bool is_natural = slice_is(method, "size") || slice_is(method, "stride") ||
                      slice_is(method, "storage_offset");
    return expr_symbol(p->lexer.cx, place, is_natural ? 0 : -NUM_INFINITY);
}

/* Extends a module's name to that of its function, as in math.floor(. */
static void accept_member(struct lexer *lexer, struct slice *name)
{
    struct lexer ahead = *lexer;
    struct slice member = *name;
    if (!comes_next(lexer, ".", TOKEN_WORD))
        return;
    lexer_advance(&ahead);
    extend_text(&ahead, &member);
    if (slice_is(ahead.token, "(")) {
        *lexer = ahead;
        *name = member;
    }
    lexer->located = ahead.located;
}

/* Returns false if the name opens a call or an index instead. */
static bool parse_name(struct parser *p, struct value *value)
{
    struct slice name = lexer_name(&p->lexer);
    bool is_word = p->lexer.kind == TOKEN_WORD;
    lexer_advance(&p->lexer);
    if (is_word && !p->resolver && comes_next(&p->lexer, "[", TOKEN_QUOTED)) {
        value->dim = whole(parse_place(p, name));
        return true;
    }
    if (is_word)
        accept_member(&p->lexer, &name);
    if (lexer_accept(&p->lexer, "(")) {
        if (!slice_is(name, "name") || p->lexer.kind != TOKEN_QUOTED) {
            const struct function *function = find_function(p, name);
            push(p, (struct pending){CALL, 0, value->start, .function = function});
            if (function && function->paired)
                expect(p, "(");
            return false;
        }
        name = lexer_name(&p->lexer);
        lexer_advance(&p->lexer);
        expect(p, ")");
    }
    if (p->resolver && lexer_accept(&p->lexer, "[")) {
        push(p, (struct pending){INDEX, 0, value->start, .name = name});
        return false;
    }
    value->dim = whole(resolve(p, name, NULL));
    return true;
}

static bool at_name(const struct lexer *lexer)
{
    if (lexer->kind != TOKEN_WORD)
        return lexer->kind == TOKEN_QUOTED;
    struct slice word = lexer->token;
    return !slice_is(word, "and") && !slice_is(word, "or") && !slice_is(word, "not");
}

/* Returns false if what comes next only opens a bracket. */
static bool parse_primary(struct parser *p, struct value *value)
{
    if (p->lexer.kind == TOKEN_NUMBER) {
        value->dim = parse_number(p);
    } else if (lexer_accept(&p->lexer, "True") || lexer_accept(&p->lexer, "False")) {
        value->cond = cond_of(*value->start == 'T');
    } else if (slice_is(p->lexer.token, "None") || slice_is(p->lexer.token, "?")) {
        /* As a name, it would make [None, None] a square. */
        reject_text(p, value->start, "give each unknown size a name, such as n");
    } else if (at_name(&p->lexer)) {
        return parse_name(p, value);
    } else if (!p->resolver && (value->dim.top = expr_find_hidden(p->lexer.cx, p->lexer.token))) {
        lexer_advance(&p->lexer);
    } else {
        reject_token(p, "a number, a name or '('");
    }
    return true;
}

static bool accept_prefix(struct parser *p)
{
    const char *at = p->lexer.token.at;
    if (lexer_accept(&p->lexer, "("))
        push(p, (struct pending){GROUP, 0, at});
    else if (lexer_accept(&p->lexer, "-"))
        push(p, (struct pending){SIGN, -1, at});
    else if (lexer_accept(&p->lexer, "+"))
        push(p, (struct pending){SIGN, 1, at});
    else if (lexer_accept(&p->lexer, "~"))
        push(p, (struct pending){SIGN, TILDE, at});
    else if ((!top(p) || top(p)->level <= NOT) && lexer_accept(&p->lexer, "not"))
        push(p, (struct pending){NOT, 0, at});
    else
        return false;
    return true;
}

/* The next number or name, with all that opens before it left on the stack. */
static struct value parse_operand(struct parser *p)
{
    struct value value;
    do
        value = (struct value){p->lexer.token.at, whole(SD_POISON), NULL};
    while (!failed(p->lexer.cx) && (accept_prefix(p) || !parse_primary(p, &value)));
    lexer_locate_error(&p->lexer, value.start);
    return value;
}

/* ---- Operators ---- */

enum { TIMES, OVER, FLOORED, MODULO };

static const struct infix {
    const char *sign;
    enum level level;
    int variant;
} infixes[] = {
    {"+", SUM, 1},
    {"-", SUM, -1},
    {"*", PRODUCT, TIMES},
    {"//", PRODUCT, FLOORED},
    {"%", PRODUCT, MODULO},
    {"/", PRODUCT, OVER},
    {"**", POWER},
    {"==", COMPARISON, SD_EQ},
    {"!=", COMPARISON, SD_NE},
    {"<", COMPARISON, SD_LT},
    {"<=", COMPARISON, SD_LE},
    {">", COMPARISON, SD_GT},
    {">=", COMPARISON, SD_GE},
    {"&", BIT_AND},
    {"|", BIT_OR},
    {"and", AND},
    {"or", OR},
    {"if", SELECT},
};

static const struct infix *infix_at(const struct lexer *lexer)
{
    for (size_t i = 0; lexer->kind != TOKEN_END && i < COUNT_OF(infixes); i++)
        if (*infixes[i].sign == *lexer->meaning.at && slice_is(lexer->meaning, infixes[i].sign))
            return infixes[i].level != SELECT || lexer->typed ? &infixes[i] : NULL;
    return NULL;
}

struct fraction raise_to(struct parser *p, struct fraction base, struct value exponent)
{
    sd_ctx *cx = p->lexer.cx;
    struct fraction result = whole(ONE);
    int64_t power = 0;
    if (!sd_to_int(cx, as_dim(p, exponent), &power) || power < 0 || power > NUM_MAX_BITS)
        reject_text(p, exponent.start,
                    format(cx, "an exponent must be from 0 to %d", NUM_MAX_BITS));
    for (; power > 0 && !failed(cx); power /= 2) {
        if (power % 2)
            result = multiply(cx, result, base);
        if (power > 1)
            base = multiply(cx, base, base);
    }
    lexer_locate_error(&p->lexer, exponent.start);
    return result;
}

static struct fraction product(struct parser *p, struct value left, int variant, struct value right)
{
    sd_ctx *cx = p->lexer.cx;
    if (variant == FLOORED || variant == MODULO) {
        sd_expr dividend = as_dim(p, left), bottom = note_divisor(p, as_dim(p, right));
        return whole((variant == MODULO ? sd_mod : sd_floordiv)(cx, dividend, bottom));
    }
    struct fraction a = as_fraction(p, left), b = as_fraction(p, right);
    return variant == TIMES ? multiply(cx, a, b) : divide(p, a, b);
}

/* Sums and comparisons come in chains. This adds a link to one, which stays open. */
static void extend_chain(struct parser *p, struct pending *chain, struct value next)
{
    sd_ctx *cx = p->lexer.cx;
    if (chain->level == SUM) {
        struct fraction term = as_fraction(p, next);
        if (term.bottom == ONE)
            sum_add(&chain->wholes, chain->variant, term.top);
        else
            chain->left.dim = add(cx, chain->left.dim, chain->variant, term);
        return;
    }
    sd_expr right = as_dim(p, next);
    sd_cond link =
        cond_guarded(cx, chain->left.dim.top, (sd_relation)chain->variant, right, p->guard);
    chain->left.cond = chain->left.cond ? sd_and(cx, chain->left.cond, link) : link;
    chain->left.dim = whole(right);
    p->guard = ONE;
}

static struct value finish_chain(struct parser *p, struct pending chain, struct value last)
{
    extend_chain(p, &chain, last);
    sd_expr total = chain.level == SUM ? sum_finish(&chain.wholes) : ZERO;
    if (total != ZERO)
        chain.left.dim = add(p->lexer.cx, chain.left.dim, 1, whole(total));
    lexer_locate_error(&p->lexer, chain.left.start);
    return chain.left;
}

static struct value apply(struct parser *p, struct pending op, struct value right)
{
    sd_ctx *cx = p->lexer.cx;
    struct value result = {op.left.start ? op.left.start : op.at, whole(SD_POISON), NULL};
    if (op.level == SUM || op.level == COMPARISON) {
        result = finish_chain(p, op, right);
    } else if (op.level == SELECT) {
        right.guard = p->guard;
        result = apply_select(p, op.left, op.test, right);
        p->guard = result.guard;
    } else if (op.level == OR || op.level == AND) {
        sd_cond first = as_cond(p, op.left), second = as_cond(p, right);
        result.cond = (op.level == OR ? sd_or : sd_and)(cx, first, second);
    } else if (op.level == BIT_OR || op.level == BIT_AND) {
        result = apply_bitwise(p, op.level == BIT_AND, op.left, right);
    } else if (op.level == NOT || (op.level == SIGN && op.variant == TILDE)) {
        result.cond = sd_not(cx, as_cond(p, right));
    } else if (op.level == PRODUCT) {
        result.dim = product(p, op.left, op.variant, right);
    } else if (op.level == POWER) {
        result.dim = raise_to(p, as_fraction(p, op.left), right);
    } else {
        result.dim = as_fraction(p, right);
        result.dim.top = expr_scale(cx, op.variant, result.dim.top);
    }
    lexer_locate_error(&p->lexer, op.at);
    return result;
}

/* Applies the operators that bind `value` more tightly than `next` does: all, back to the last
 * bracket, if that is NULL. Chains stay open, and powers and selects group to the right. */
static struct value reduce(struct parser *p, struct value value, const struct infix *next)
{
    enum level level = next ? next->level : SELECT;
    bool waits = next && (level == SUM || level == COMPARISON || level == POWER || level == SELECT);
    while (top(p) && top(p)->level >= level + waits)
        value = apply(p, pop(p), value);
    return value;
}

static void accept_infix(struct parser *p, struct value left, const struct infix *infix)
{
    struct pending op = {infix->level, infix->variant, p->lexer.token.at, left};
    if ((op.level == SUM || op.level == COMPARISON) && top(p) && top(p)->level == op.level) {
        extend_chain(p, top(p), left);
        top(p)->variant = op.variant;
        lexer_locate_error(&p->lexer, left.start);
    } else {
        if (op.level == SUM) {
            op.left.dim = as_fraction(p, left);
            op.wholes = sum_start(p->lexer.cx);
        } else if (op.level == COMPARISON) {
            op.left.dim = whole(as_dim(p, left));
        } else if (op.level == SELECT) {
            op.level = TEST;
        }
        push(p, op);
    }
    lexer_advance(&p->lexer);
}

/* ---- Brackets ---- */

/* Moves past what follows a pair, and returns whether that opens another. */
static bool next_pair(struct parser *p)
{
    expect(p, ")");
    bool more = lexer_accept(&p->lexer, ",");
    if (more)
        expect(p, "(");
    return more;
}

/* Sets an argument aside, with the divisors noted in it, and returns whether another follows. */
static bool take_argument(struct parser *p, struct pending *call, struct value argument)
{
    argument.guard = p->guard;
    if (failed(p->lexer.cx) || !vec_push(p->lexer.cx, &p->arguments, argument))
        return false;
    call->variant++;
    if (call->function->paired && call->variant % 2 == 0)
        return next_pair(p);
    if (!call->function->paired && call->variant >= call->function->fewest)
        return call->variant < call->function->most && lexer_accept(&p->lexer, ",");
    expect(p, ",");
    return true;
}

static struct value finish_call(struct parser *p, struct pending call)
{
    struct value value = {call.at, whole(SD_POISON)};
    expect(p, ")");
    p->arguments.count -= (size_t)call.variant;
    if (!failed(p->lexer.cx))
        value =
            apply_function(p, call.function, p->arguments.at + p->arguments.count, call.variant);
    value.start = call.at;
    return value;
}

static sd_expr indexed(struct parser *p, struct slice name, struct value index)
{
    int64_t axis = 0;
    if (!sd_to_int(p->lexer.cx, as_dim(p, index), &axis))
        reject_text(p, index.start, "an axis must be an integer");
    expect(p, "]");
    return resolve(p, name, &axis);
}

/* The select then waits for its last arm, with the divisors of the first set aside. */
static struct value leave_test(struct parser *p, struct pending select, struct value test)
{
    expect(p, "else");
    select.level = SELECT;
    select.test = test;
    select.left.guard = select.outer_guard;
    p->guard = ONE;
    push(p, select);
    return parse_operand(p);
}

/* Ends the innermost bracket, which held `inner`, or goes on to its next argument's operand. */
static struct value leave_bracket(struct parser *p, struct value inner)
{
    struct pending bracket = pop(p);
    struct value value = {bracket.at, inner.dim, inner.cond};
    if (bracket.level == TEST)
        return leave_test(p, bracket, inner);
    if (bracket.level == CALL && take_argument(p, &bracket, inner)) {
        p->guard = bracket.outer_guard;
        push(p, bracket);
        return parse_operand(p);
    }
    if (bracket.level == CALL)
        value = finish_call(p, bracket);
    else if (bracket.level == INDEX)
        value = (struct value){bracket.at, whole(indexed(p, bracket.name, inner))};
    else
        expect(p, ")");
    p->guard = sd_mul(p->lexer.cx, bracket.outer_guard, p->guard);
    lexer_locate_error(&p->lexer, bracket.at);
    return value;
}

/* ---- Whole texts ---- */

/* After an error it reads no further, but still closes all that is open. */
static struct value parse_expression(struct parser *p)
{
    p->guard = ONE;
    struct value value = parse_operand(p);
    for (;;) {
        const struct infix *infix = failed(p->lexer.cx) ? NULL : infix_at(&p->lexer);
        value = reduce(p, value, infix);
        if (infix) {
            accept_infix(p, value, infix);
            value = parse_operand(p);
        } else if (top(p)) {
            value = leave_bracket(p, value);
        } else {
            vec_free(p->lexer.cx, &p->stack);
            vec_free(p->lexer.cx, &p->arguments);
            return value;
        }
    }
}

static struct parser start(sd_ctx *cx, struct slice text, const struct resolver *resolver)
{
    return (struct parser){lexer_start(cx, text, true), resolver};
}

static void expect_end(struct parser *p)
{
    if (p->lexer.kind != TOKEN_END)
        reject_token(p, "an operator or the end");
}

static struct value parse_all(struct parser *p)
{
    struct value value = parse_expression(p);
    expect_end(p);
    return value;
}

struct fraction parse_fraction(sd_ctx *cx, struct slice text, const struct resolver *resolver)
{
    struct parser p = {lexer_start(cx, text, false), resolver};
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

/* Moves past the start of torch.Size([2, 3]), as PyTorch prints a shape. */
static bool accept_torch_size(struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    bool found = lexer_accept(&ahead, "torch") && lexer_accept(&ahead, ".") &&
                 lexer_accept(&ahead, "Size") && lexer_accept(&ahead, "(");
    if (found || failed(lexer->cx))
        *lexer = ahead;
    return found;
}

sd_shape sd_parse_shape(sd_ctx *cx, const char *text)
{
    if (!text_usable(cx, text))
        return (sd_shape){SD_NO_RANK, NULL};
    struct parser p = start(cx, slice_of(text), NULL);
    bool is_torch_size = accept_torch_size(&p.lexer);
    const char *close = lexer_accept(&p.lexer, "[") ? "]" : "";
    if (!*close && is_torch_size)
        reject_token(&p, "'['");
    if (!*close && slice_is(p.lexer.token, "(") && is_tuple(p.lexer) && lexer_accept(&p.lexer, "("))
        close = ")";
    sd_expr dims[SD_MAX_RANK];
    int rank = 0;
    while (!failed(cx) && !slice_is(p.lexer.token, close)) {
        if (rank == SD_MAX_RANK)
            record_error(cx, SD_ERR_LIMIT, "a shape may have at most %d dims", SD_MAX_RANK);
        else
            dims[rank++] = as_dim(&p, parse_expression(&p));
        if (!lexer_accept(&p.lexer, ",") && !slice_is(p.lexer.token, close))
            reject_token(&p, *close ? format(cx, "',' or '%s'", close) : "','");
    }
    lexer_accept(&p.lexer, close);
    if (is_torch_size)
        expect(&p, ")");
    expect_end(&p);
    const sd_expr *copy = intern_bytes(cx, dims, (size_t)rank * sizeof *dims);
    return failed(cx) ? (sd_shape){SD_NO_RANK, NULL} : (sd_shape){rank, copy};
}
