/* Writes dims, shapes and conditions in Python syntax. */
#include "expr/spell.h"
#include "expr/syntax.h"

static void print_dim(sd_ctx *cx, buffer *out, sd_expr e, bool unsigned_form);
static void print_cond(sd_ctx *cx, buffer *out, sd_cond cond, sd_relation outer);

/* Python would take bare quotes for a string, and compute 2*'x:0' without complaint. */
void print_name(sd_ctx *cx, buffer *out, struct slice name)
{
    if (name_is_plain(name)) {
        buffer_append(cx, out, name.at, name.size);
        return;
    }
    buffer_puts(cx, out, "name('");
    while (name.size && vec_reserve(cx, out, ESCAPE_SIZE + 1)) {
        if (*name.at == '\'' || *name.at == '\\')
            out->at[out->count++] = '\\';
        out->count += escape_next(&name, out->at + out->count, false);
    }
    buffer_puts(cx, out, "')");
}

static void print_operand(sd_ctx *cx, buffer *out, struct spelling parent, size_t index)
{
    bool wrapped = needs_parentheses(parent.kind, index, expr_spelling(cx, parent.operands[index]));
    buffer_puts(cx, out, wrapped ? "(" : "");
    print_dim(cx, out, parent.operands[index], false);
    buffer_puts(cx, out, wrapped ? ")" : "");
}

/* A term of a sum or a side of a comparison, which binds more tightly than a select alone. */
static void print_term(sd_ctx *cx, buffer *out, sd_expr e, bool unsigned_form)
{
    bool wrapped = expr_kind(cx, e) == NODE_SELECT;
    buffer_puts(cx, out, wrapped ? "(" : "");
    print_dim(cx, out, e, unsigned_form);
    buffer_puts(cx, out, wrapped ? ")" : "");
}

static void print_sum(sd_ctx *cx, buffer *out, struct spelling sum)
{
    print_term(cx, out, sum.operands[0], false);
    for (size_t i = 1; i < sum.count; i++) {
        sd_expr term = sum.operands[i];
        struct spelling root = expr_spelling(cx, term);
        buffer_puts(cx, out, root.negative || root.subtracted ? " - " : " + ");
        print_term(cx, out, root.subtracted ? expr_negate(cx, term) : term, root.negative);
    }
}

static void print_product(sd_ctx *cx, buffer *out, struct spelling product, bool unsigned_form)
{
    bool unit = product.operands[0] == DIM(-1);
    if (unit && unsigned_form && product.count == 2 &&
        sd_kind_of(cx, product.operands[1]) != SD_ADD) {
        print_term(cx, out, product.operands[1], false); /* a - n//2 needs no parentheses */
        return;
    }
    if (unit)
        buffer_puts(cx, out, unsigned_form ? "" : "-");
    else if (product.negative)
        print_dim(cx, out, product.operands[0], unsigned_form);
    else
        print_operand(cx, out, product, 0);
    for (size_t i = 1; i < product.count; i++) {
        buffer_puts(cx, out, unit && i == 1 ? "" : "*");
        print_operand(cx, out, product, i);
    }
}

/* Lists the operands of a call, and of the calls of its kind that are its operands. */
static void list_arguments(sd_ctx *cx, struct spelling call, bool only_first, expr_list *arguments)
{
    for (uint32_t i = 0; i < call.count; i++) {
        struct spelling operand = expr_spelling(cx, call.operands[i]);
        if (operand.kind == call.kind && !(i && only_first))
            list_arguments(cx, operand, only_first, arguments);
        else
            (void)vec_push(cx, arguments, call.operands[i]);
    }
}

/* max(a, b, c) is read from the left, so it always stands for max(max(a, b), c). That it stands
 * for max(a, max(b, c)) is checked. */
static void print_arguments(sd_ctx *cx, buffer *out, sd_expr e, struct spelling call)
{
    expr_list arguments = {0};
    list_arguments(cx, call, false, &arguments);
    sd_expr read = SD_POISON;
    for (size_t i = 0; i < arguments.count; i++)
        read = i ? (call.kind == SD_MIN ? sd_min : sd_max)(cx, read, arguments.at[i])
                 : arguments.at[i];
    if (read != e) {
        arguments.count = 0;
        list_arguments(cx, call, true, &arguments);
    }
    for (size_t i = 0; i < arguments.count; i++) {
        buffer_puts(cx, out, i ? ", " : "");
        print_dim(cx, out, arguments.at[i], false);
    }
    vec_free(cx, &arguments);
}

static void print_select(sd_ctx *cx, buffer *out, sd_expr e, struct spelling select)
{
    sd_cond cond = sd_select_cond(cx, e);
    print_operand(cx, out, select, 0);
    buffer_puts(cx, out, " if ");
    if (cond)
        print_cond(cx, out, cond, cond->relation);
    buffer_puts(cx, out, " else ");
    print_operand(cx, out, select, 1);
}

/* With `unsigned_form`, leaves out the minus sign of a negative spelling. */
static void print_dim(sd_ctx *cx, buffer *out, sd_expr e, bool unsigned_form)
{
    struct spelling spelling = expr_spelling(cx, e);
    if (spelling.length > MAX_TEXT || out->count > MAX_TEXT)
        record_error(cx, SD_ERR_LIMIT, "the text would pass the limit of %d bytes", MAX_TEXT);
    switch (failed(cx) ? SD_INVALID : spelling.kind) {
    case SD_INVALID:
        break;
    case SD_INTEGER:
        num_print(cx, out, unsigned_form ? -expr_constant(cx, e) : expr_constant(cx, e));
        break;
    case SD_SYMBOL:
        if (expr_flags(cx, e) & HAS_HIDDEN)
            buffer_puts(cx, out, symbol_name(cx, e));
        else
            print_name(cx, out, slice_of(symbol_name(cx, e)));
        break;
    case SD_ADD:
        print_sum(cx, out, spelling);
        break;
    case SD_MUL:
        print_product(cx, out, spelling, unsigned_form);
        break;
    case SD_FLOORDIV:
    case SD_MOD:
        print_operand(cx, out, spelling, 0);
        buffer_puts(cx, out, spelling.kind == SD_MOD ? " % " : "//");
        print_operand(cx, out, spelling, 1);
        break;
    case SD_MIN:
    case SD_MAX:
        buffer_puts(cx, out, spelling.kind == SD_MIN ? "min(" : "max(");
        print_arguments(cx, out, e, spelling);
        buffer_puts(cx, out, ")");
        break;
    case SD_TRUNCDIV:
    case SD_TRUNCMOD:
        buffer_puts(cx, out, spelling.kind == SD_TRUNCDIV ? "truncdiv(" : "truncmod(");
        print_operand(cx, out, spelling, 0);
        buffer_puts(cx, out, ", ");
        print_operand(cx, out, spelling, 1);
        buffer_puts(cx, out, ")");
        break;
    case SD_SELECT:
        print_select(cx, out, e, spelling);
        break;
    }
}

const char *sd_text(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e))
        return NULL;
    struct memo *memo = expr_is_inline(e) ? NULL : expr_memo(cx, e);
    if (memo && memo->text)
        return memo->text;
    buffer out = {0};
    print_dim(cx, &out, e, false);
    const char *text = buffer_finish(cx, &out);
    if (memo)
        memo->text = text;
    return text;
}

const char *sd_shape_text(sd_ctx *cx, sd_shape shape)
{
    if (failed(cx) || shape.rank == SD_NO_RANK)
        return failed(cx) ? NULL : "?";
    if (!shape_usable(cx, shape))
        return NULL;
    buffer out = {0};
    buffer_puts(cx, &out, "[");
    for (int axis = 0; axis < shape.rank; axis++) {
        buffer_puts(cx, &out, axis ? ", " : "");
        print_dim(cx, &out, shape.dims[axis], false);
    }
    buffer_puts(cx, &out, "]");
    return buffer_finish(cx, &out);
}

/* `outer` is the connective around `cond`, if any. Mixed connectives always get parentheses. */
static void print_cond(sd_ctx *cx, buffer *out, sd_cond cond, sd_relation outer)
{
    static const char *const signs[] = {
        [SD_EQ] = " == ", [SD_NE] = " != ",   [SD_LT] = " < ",  [SD_LE] = " <= ", [SD_GT] = " > ",
        [SD_GE] = " >= ", [SD_AND] = " and ", [SD_OR] = " or ", [SD_NOT] = "not "};
    if (cond == &cond_true || cond == &cond_false) {
        buffer_puts(cx, out, cond == &cond_true ? "True" : "False");
    } else if (cond_is_comparison(cond)) {
        print_term(cx, out, cond->left, false);
        buffer_puts(cx, out, signs[cond->relation]);
        print_term(cx, out, cond->right, false);
    } else if (cond->relation == SD_NOT) {
        buffer_puts(cx, out, signs[SD_NOT]);
        print_cond(cx, out, cond->first, SD_NOT);
    } else {
        bool wrapped = outer != cond->relation;
        buffer_puts(cx, out, wrapped ? "(" : "");
        print_cond(cx, out, cond->first, cond->relation);
        buffer_puts(cx, out, signs[cond->relation]);
        print_cond(cx, out, cond->second, cond->relation);
        buffer_puts(cx, out, wrapped ? ")" : "");
    }
}

const char *sd_cond_text(sd_ctx *cx, sd_cond cond)
{
    if (!cond_usable(cx, cond))
        return NULL;
    buffer out = {0};
    print_cond(cx, &out, cond, cond->relation);
    return buffer_finish(cx, &out);
}

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

const char *show(sd_ctx *cx, sd_expr e)
{
    return or_unknown(e ? sd_text(cx, e) : NULL);
}

const char *show_shape(sd_ctx *cx, sd_shape shape)
{
    return or_unknown(sd_shape_text(cx, shape));
}

const char *show_cond(sd_ctx *cx, sd_cond cond)
{
    return or_unknown(sd_cond_text(cx, cond));
}
