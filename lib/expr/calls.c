/* The functions that text may call: Python's, and those that SymPy, PyTorch and TVM print. */
#include "expr/parser.h"
#include "expr/select.h"

#include <limits.h>

struct call {
    struct parser *p;
    sd_ctx *cx;
    const struct function *function;
    const struct value *arguments;
    int count;
};

static struct value dim_value(sd_expr e)
{
    return (struct value){.dim = whole(e)};
}

static struct value cond_value(sd_cond cond)
{
    return (struct value){.dim = whole(SD_POISON), .cond = cond};
}

static sd_expr dim_at(const struct call *call, int index)
{
    return as_dim(call->p, call->arguments[index]);
}

static sd_expr divisor_at(const struct call *call, int index)
{
    return note_divisor(call->p, dim_at(call, index));
}

static struct value call_identity(const struct call *call)
{
    return call->arguments[0];
}

static struct value call_extremum(const struct call *call)
{
    sd_expr result = dim_at(call, 0);
    for (int i = 1; i < call->count; i++)
        result = call->function->operation(call->cx, result, dim_at(call, i));
    return dim_value(result);
}

static struct value call_absolute(const struct call *call)
{
    sd_expr e = dim_at(call, 0);
    return dim_value(sd_max(call->cx, e, expr_negate(call->cx, e)));
}

static struct value call_rounding(const struct call *call)
{
    struct fraction exact = as_fraction(call->p, call->arguments[0]);
    return dim_value(call->function->operation(call->cx, exact.top, exact.bottom));
}

static struct value call_division(const struct call *call)
{
    sd_expr dividend = dim_at(call, 0);
    return dim_value(call->function->operation(call->cx, dividend, divisor_at(call, 1)));
}

static struct value call_digit(const struct call *call)
{
    sd_expr quotient = call_division(call).dim.top;
    return dim_value(sd_mod(call->cx, quotient, divisor_at(call, 2)));
}

static struct value call_power(const struct call *call)
{
    return (struct value){.dim = raise_to(call->p, whole(dim_at(call, 0)), call->arguments[1])};
}

/* One side, times the other's denominator. SymPy writes 3*a < b as a < b/3 in a Piecewise. */
static sd_expr side_at(const struct call *call, int index)
{
    struct fraction own = as_fraction(call->p, call->arguments[index]),
                    other = call->arguments[!index].dim;
    bool positive = expr_range(call->cx, own.bottom, DECLARED_BOUNDS).low > 0 &&
                    expr_range(call->cx, other.bottom, DECLARED_BOUNDS).low > 0;
    return positive ? sd_mul(call->cx, own.top, other.bottom) : dim_at(call, index);
}

static struct value call_comparison(const struct call *call)
{
    sd_expr left = side_at(call, 0), right = side_at(call, 1), guard = call->p->guard;
    call->p->guard = ONE;
    return cond_value(cond_guarded(call->cx, left, call->function->relation, right, guard));
}

static struct value call_connective(const struct call *call)
{
    sd_relation relation = call->function->relation;
    sd_cond result = as_cond(call->p, call->arguments[0]);
    for (int i = 1; i < call->count; i++)
        result = (relation == SD_AND ? sd_and : sd_or)(call->cx, result,
                                                       as_cond(call->p, call->arguments[i]));
    return cond_value(relation == SD_NOT ? sd_not(call->cx, result) : result);
}

static struct value call_bitwise(const struct call *call)
{
    return apply_bitwise(call->p, call->function->relation == SD_AND, call->arguments[0],
                         call->arguments[1]);
}

struct value apply_select(struct parser *p, struct value then, struct value test,
                          struct value otherwise)
{
    sd_ctx *cx = p->lexer.cx;
    sd_cond cond = as_cond(p, test);
    struct value result;
    if (then.cond) {
        sd_cond other = sd_and(cx, sd_not(cx, cond), as_cond(p, otherwise));
        result = cond_value(sd_or(cx, sd_and(cx, cond, then.cond), other));
        result.guard = ONE;
    } else {
        /* SymPy moves a division into the arms, and leaves its floor outside. */
        struct fraction a = whole_if_exact(cx, then.dim),
                        b = whole_if_exact(cx, as_fraction(p, otherwise));
        result = dim_value(sd_select(cx, cond, a.top, b.top));
        result.dim.bottom = sd_select(cx, cond, a.bottom, b.bottom);
        result.guard =
            sd_mul(cx, guard_of_cond(cx, cond), sd_select(cx, cond, then.guard, otherwise.guard));
    }
    result.start = then.start;
    return result;
}

static struct value call_select(const struct call *call)
{
    const struct value *at = call->arguments;
    struct value result = apply_select(call->p, at[1], at[0], at[2]);
    call->p->guard = result.guard;
    return result;
}

static struct value call_piecewise(const struct call *call)
{
    const struct value *at = call->arguments + call->count - 2;
    if (at[1].cond != &cond_true)
        reject_text(call->p, at[1].start, "the last condition must be True");
    struct value result = at[0];
    while (at != call->arguments) {
        at -= 2;
        result = apply_select(call->p, at[0], at[1], result);
    }
    call->p->guard = result.guard;
    return result;
}

static const struct function functions[] = {
    {" min Min ", 2, INT_MAX, call_extremum, sd_min},
    {" max Max ", 2, INT_MAX, call_extremum, sd_max},
    {" abs Abs ", 1, 1, call_absolute},
    {" floor ", 1, 1, call_rounding, sd_floordiv},
    {" ceil ceiling ", 1, 1, call_rounding, sd_ceildiv},
    {" Mod PythonMod floormod ", 2, 2, call_division, sd_mod},
    {" FloorDiv CleanDiv floordiv ", 2, 2, call_division, sd_floordiv},
    {" CeilDiv ceildiv ", 2, 2, call_division, sd_ceildiv},
    {" truncdiv ", 2, 2, call_division, sd_truncdiv, .typed_only = true},
    {" truncmod ", 2, 2, call_division, sd_truncmod, .typed_only = true},
    {" select if_then_else Where ITE ", 3, 3, call_select, .typed_only = true},
    {" Piecewise ", 2, INT_MAX, call_piecewise, .typed_only = true, .paired = true},
    {" ModularIndexing ", 3, 3, call_digit, sd_floordiv},
    {" PowByNatural ", 2, 2, call_power},
    {" Identity ", 1, 1, call_identity},
    {" Eq Equality ", 2, 2, call_comparison, .relation = SD_EQ},
    {" Ne Unequality ", 2, 2, call_comparison, .relation = SD_NE},
    {" Lt StrictLessThan ", 2, 2, call_comparison, .relation = SD_LT},
    {" Le LessThan ", 2, 2, call_comparison, .relation = SD_LE},
    {" Gt StrictGreaterThan ", 2, 2, call_comparison, .relation = SD_GT},
    {" Ge GreaterThan ", 2, 2, call_comparison, .relation = SD_GE},
    {" And ", 1, INT_MAX, call_connective, .relation = SD_AND},
    {" Or ", 1, INT_MAX, call_connective, .relation = SD_OR},
    {" Not ", 1, 1, call_connective, .relation = SD_NOT},
    {" BitwiseFn_bitwise_and ", 2, 2, call_bitwise, .relation = SD_AND},
    {" BitwiseFn_bitwise_or ", 2, 2, call_bitwise, .relation = SD_OR},
};

static bool is_listed(const char *names, struct slice name)
{
    for (const char *at = names + 1; *at; at += strcspn(at, " ") + 1)
        if (slice_equal((struct slice){at, strcspn(at, " ")}, name))
            return true;
    return false;
}

static bool starts_with(struct slice name, const char *prefix)
{
    return name.size >= strlen(prefix) && !memcmp(name.at, prefix, strlen(prefix));
}

/* Even FloorToInt(IntTrueDiv(a, b)) differs from a//b once `a` passes 2^53. */
static bool works_on_floats(struct slice name)
{
    return is_listed(" ToFloat IntTrueDiv FloatTrueDiv FloatPow FloorToInt CeilToInt TruncToInt "
                     "RoundToInt RoundDecimal TruncToFloat float round torch.sym_float "
                     "torch._sym_sqrt ",
                     name) ||
           starts_with(name, "OpaqueUnaryFn_") || starts_with(name, "math.");
}

const struct function *find_function(struct parser *p, struct slice name)
{
    sd_ctx *cx = p->lexer.cx;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (is_listed(functions[i].names, name) && (p->lexer.typed || !functions[i].typed_only))
            return &functions[i];
    if (works_on_floats(name))
        record_error(cx, SD_ERR_SYNTAX,
                     "%s works on floats, which round, so it has no exact meaning as a dim; "
                     "//, floor() and ceiling() are exact",
                     printable(cx, name));
    record_error(cx, SD_ERR_SYNTAX, "unknown function %s; min and max are known",
                 printable(cx, name));
    return NULL;
}

struct value apply_function(struct parser *p, const struct function *function,
                            const struct value *arguments, int count)
{
    p->guard = ONE;
    for (int i = 0; i < count; i++)
        note_divisor(p, arguments[i].guard);
    return function->apply(&(struct call){p, p->lexer.cx, function, arguments, count});
}

/* 2^k if `value` is the mask 2^k - 1, and otherwise poison. */
static sd_expr modulus_of_mask(sd_ctx *cx, struct value value)
{
    int64_t mask = 0;
    bool is_mask = !value.cond && value.dim.bottom == ONE && sd_to_int(cx, value.dim.top, &mask) &&
                   mask >= 0 && !((uint64_t)mask & ((uint64_t)mask + 1));
    return is_mask ? expr_offset(cx, value.dim.top, 1) : SD_POISON;
}

struct value apply_bitwise(struct parser *p, bool is_and, struct value left, struct value right)
{
    sd_ctx *cx = p->lexer.cx;
    struct value result = dim_value(SD_POISON);
    if (left.cond && right.cond)
        result.cond = (is_and ? sd_and : sd_or)(cx, left.cond, right.cond);
    else if (is_and && !left.cond && modulus_of_mask(cx, right))
        result = dim_value(sd_mod(cx, as_dim(p, left), modulus_of_mask(cx, right)));
    else if (is_and && !right.cond && modulus_of_mask(cx, left))
        result = dim_value(sd_mod(cx, as_dim(p, right), modulus_of_mask(cx, left)));
    else
        reject_text(p, left.cond ? right.start : left.start,
                    is_and ? "& joins conditions in parentheses, or a dim and a mask such as 15; "
                             "'and' needs no parentheses"
                           : "| joins conditions in parentheses; 'or' needs none");
    result.start = left.start;
    return result;
}
