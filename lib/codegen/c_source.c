/* Writes a lowered dim as a C function. */
#include "codegen/lower.h"
#include "expr/syntax.h"

#include <symdim/compiler.h>

struct writer {
    sd_ctx *cx;
    int bits;
    struct listing listing;
    struct map positions; /* of the symbols among the parameters */
    struct map numbers;   /* of the temporaries, by 1 + their instruction */
    int depth;            /* of the blocks that are open */
    buffer out;
};

static bool is_identifier(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *name && (*name < '0' || *name > '9') && !name[strspn(name, allowed)];
}

static void put(struct writer *writer, const char *text)
{
    buffer_puts(writer->cx, &writer->out, text);
}

static void put_numbered(struct writer *writer, const char *prefix, uint64_t number)
{
    put(writer, prefix);
    num_print(writer->cx, &writer->out, (num)number);
}

/* The prefix keeps a name apart from keywords, macros and temporaries. An odd one is left out. */
static void put_symbol(struct writer *writer, sd_expr symbol)
{
    sd_ctx *cx = writer->cx;
    const uint64_t *position = map_find(&writer->positions, symbol);
    if (!position) {
        record_error(cx, SD_ERR_ARGUMENT, "%s is not among the parameters", show(cx, symbol));
    } else if (is_identifier(symbol_name(cx, symbol))) {
        put(writer, "v_");
        put(writer, symbol_name(cx, symbol));
    } else {
        put_numbered(writer, "v", *position);
    }
}

static void put_integer(struct writer *writer, sd_expr integer)
{
    sd_ctx *cx = writer->cx;
    struct range machine = machine_range(cx, writer->bits);
    num value = expr_constant(cx, integer);
    if (!range_contains(machine, (struct range){value, value}))
        record_error(cx, SD_ERR_LIMIT, "the constant %s does not fit %d bits", show(cx, integer),
                     writer->bits);
    else if (num_equal(value, machine.low)) /* as digits, it would be the negation of a wider one */
        put(writer, writer->bits == 32 ? "INT32_MIN" : "INT64_MIN");
    else
        num_print(cx, &writer->out, value);
}

static void put_value(struct writer *writer, uint32_t index)
{
    sd_expr leaf = writer->listing.code.at[index].dim;
    if (writer->listing.code.at[index].opcode != OP_LEAF)
        put_numbered(writer, "t", map_get(&writer->numbers, index + 1));
    else if (expr_is_constant(writer->cx, leaf))
        put_integer(writer, leaf);
    else
        put_symbol(writer, leaf);
}

/* C that has A and B for the operands, and T for the test. Its division truncates, so a floor is
 * one less where there is a remainder and the signs differ. No correction can overflow. */
static const char *pattern_of(struct instruction instruction)
{
    static const char *const quotients[] = {[ANY_SIGNS] =
                                                "A / B - (A % B != 0 && (A < 0) != (B < 0))",
                                            [POSITIVE_DIVISOR] = "A / B - (A % B < 0)",
                                            [NOTHING_NEGATIVE] = "A / B"};
    static const char *const remainders[] = {
        [ANY_SIGNS] = "A % B + (A % B != 0 && (A < 0) != (B < 0) ? B : 0)",
        [POSITIVE_DIVISOR] = "A % B + (A % B < 0 ? B : 0)",
        [NOTHING_NEGATIVE] = "A % B"};
    static const char *const others[] = {
        [OP_NEGATE] = "-A",      [OP_ADD] = "A + B",         [OP_SUBTRACT] = "A - B",
        [OP_MULTIPLY] = "A * B", [OP_MIN] = "A < B ? A : B", [OP_MAX] = "A > B ? A : B",
        [OP_TRUNCDIV] = "A / B", [OP_TRUNCMOD] = "A % B",    [OP_SELECT] = "T ? A : B",
        [OP_EQ] = "A == B",      [OP_NE] = "A != B",         [OP_LT] = "A < B",
        [OP_LE] = "A <= B",      [OP_GT] = "A > B",          [OP_GE] = "A >= B",
        [OP_AND] = "A && B",     [OP_OR] = "A || B",         [OP_NOT] = "!A"};
    return instruction.opcode == OP_FLOORDIV ? quotients[instruction.signs]
           : instruction.opcode == OP_MOD    ? remainders[instruction.signs]
                                             : others[instruction.opcode];
}

static void put_type(struct writer *writer)
{
    put(writer, writer->bits == 32 ? "int32_t " : "int64_t ");
}

static void put_pattern(struct writer *writer, struct instruction instruction, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == 'A' || *at == 'B')
            put_value(writer, *at == 'A' ? instruction.left : instruction.right);
        else if (*at == 'T')
            put_value(writer, instruction.test);
        else
            buffer_append(writer->cx, &writer->out, at, 1);
    }
}

static void put_line(struct writer *writer, struct instruction instruction, const char *pattern)
{
    for (int i = 0; i <= writer->depth; i++)
        put(writer, "    ");
    put_pattern(writer, instruction, pattern);
}

static void put_statement(struct writer *writer, uint32_t index)
{
    struct instruction instruction = writer->listing.code.at[index];
    if (instruction.opcode == OP_ELSE || instruction.opcode == OP_END) {
        put_line(writer, instruction, "B = A;\n");
        writer->depth--;
        put_line(writer, instruction, instruction.opcode == OP_ELSE ? "} else {\n" : "}\n");
        writer->depth += instruction.opcode == OP_ELSE;
        return;
    }
    map_put(writer->cx, &writer->numbers, index + 1, writer->numbers.count);
    put_line(writer, instruction, instruction.opcode == OP_IF ? "" : "const ");
    put_type(writer);
    put_value(writer, index);
    if (instruction.opcode == OP_IF) {
        put(writer, ";\n");
        put_line(writer, instruction, "if (T) {\n");
        writer->depth++;
    } else {
        put(writer, " = ");
        put_pattern(writer, instruction, pattern_of(instruction));
        put(writer, ";\n");
    }
}

static void put_parameters(struct writer *writer, size_t count, const sd_expr *symbols)
{
    sd_ctx *cx = writer->cx;
    put(writer, count ? "(" : "(void");
    for (size_t i = 0; i < count && !failed(cx); i++) {
        if (!sd_symbol_name(cx, symbols[i]) || map_find(&writer->positions, symbols[i])) {
            record_error(cx, SD_ERR_ARGUMENT, "parameter %zu is not a symbol, or is repeated", i);
        } else if (map_put(cx, &writer->positions, symbols[i], i)) {
            put(writer, i ? ", " : "");
            put_type(writer);
            put_symbol(writer, symbols[i]);
        }
    }
    put(writer, ")\n");
}

/* So that a compiler does not warn of them. */
static void put_unused(struct writer *writer, size_t count, const sd_expr *symbols)
{
    struct map used = {0};
    for (size_t i = 0; i < writer->listing.code.count; i++)
        if (writer->listing.code.at[i].opcode == OP_LEAF)
            map_put(writer->cx, &used, writer->listing.code.at[i].dim, true);
    for (size_t i = 0; i < count && !failed(writer->cx); i++) {
        if (map_find(&used, symbols[i]))
            continue;
        put(writer, "    (void)");
        put_symbol(writer, symbols[i]);
        put(writer, ";\n");
    }
    map_free(writer->cx, &used);
}

static void put_body(struct writer *writer)
{
    for (uint32_t i = 0; i < writer->listing.code.count && !failed(writer->cx); i++)
        if (writer->listing.code.at[i].opcode != OP_LEAF)
            put_statement(writer, i);
    if (failed(writer->cx))
        return;
    put(writer, "    return ");
    put_value(writer, writer->listing.result);
    put(writer, ";\n");
}

const char *sd_c_source(sd_ctx *cx, sd_expr e, int bits, const char *name, size_t count,
                        const sd_expr *symbols)
{
    if (!name || !is_identifier(name))
        record_error(cx, SD_ERR_ARGUMENT, "the function's name must be an identifier of C");
    if (failed(cx))
        return NULL;
    struct writer writer = {cx, bits, lower_dim(cx, e, bits)};
    put(&writer, "static inline ");
    put_type(&writer);
    put(&writer, name);
    put_parameters(&writer, count, symbols);
    put(&writer, "{\n");
    put_unused(&writer, count, symbols);
    put_body(&writer);
    put(&writer, "}\n");
    vec_free(cx, &writer.listing.code);
    map_free(cx, &writer.positions);
    map_free(cx, &writer.numbers);
    return buffer_finish(cx, &writer.out);
}
