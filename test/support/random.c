#include "support/random.h"

#include "base/text.h"

const char *const tree_symbol_names[TREE_SYMBOLS] = {"a", "b", "c", "z"};

struct random *random_start(sd_ctx *context, uint64_t seed)
{
    static struct random random;
    sd_symbol_at_least(context, "z", 0);
    random.state = seed;
    random.symbols = TREE_SYMBOLS;
    random.huge = random.negative = false;
    random.kinds = "++--**//%^<>";
    random.used = 0;
    return &random;
}

struct random *random_start_signed(sd_ctx *context, uint64_t seed)
{
    struct random *random = random_start(context, seed);
    sd_symbol_signed(context, "c");
    random->negative = true;
    return random;
}

int64_t random_between(struct random *random, int64_t low, int64_t high)
{
    random->state = random->state * 6364136223846793005U + 1442695040888963407U;
    uint64_t bits = (random->state ^ random->state >> 29) * 0x9e3779b97f4a7c15U;
    return low + (int64_t)((bits >> 16) % (uint64_t)(high - low + 1));
}

static int64_t near_a_limit(struct random *random)
{
    static const int64_t limits[] = {1LL << 30, 1LL << 31, 1LL << 32, 1LL << 62, INT64_MAX - 2};
    return limits[random_between(random, 0, 4)] + random_between(random, -2, 2);
}

static const struct tree *add_node(struct random *random, struct tree node)
{
    random->nodes[random->used] = node;
    return &random->nodes[random->used++];
}

static const struct tree *random_integer(struct random *random, int64_t low)
{
    bool huge = random->huge && !random_between(random, 0, 3);
    int64_t value = huge ? near_a_limit(random) : random_between(random, low, 8);
    return add_node(random, (struct tree){'#', random_between(random, 0, 7) ? value : -value});
}

/* A comparison, or `and` (&), `or` (|) or `not` (!) of tests. Its value is 0 or 1. */
static const struct tree *random_test(struct random *random, int depth, int connectives)
{
    char kind = "=nlg=nlg&|!"[random_between(random, 0, connectives ? 10 : 7)];
    if (!strchr("&|!", kind)) {
        const struct tree *left = random_tree(random, depth);
        return add_node(random, (struct tree){kind, 0, left, random_tree(random, 0)});
    }
    const struct tree *left = random_test(random, depth, connectives - 1);
    const struct tree *right = kind == '!' ? left : random_test(random, depth, connectives - 1);
    return add_node(random, (struct tree){kind, 0, left, right});
}

const struct tree *random_tree(struct random *random, int depth)
{
    if (!depth || !random_between(random, 0, 6)) {
        if (!random_between(random, 0, 2))
            return random_integer(random, 0);
        return add_node(random, (struct tree){'$', random_between(random, 0, random->symbols - 1)});
    }
    char kind = random->kinds[random_between(random, 0, strlen(random->kinds) - 1)];
    const struct tree *left = random_tree(random, depth - 1);
    bool by_integer = strchr("*/%^tr", kind) && random_between(random, 0, 2);
    const struct tree *right =
        by_integer ? random_integer(random, 2) : random_tree(random, depth - 1);
    const struct tree *test = kind == '?' ? random_test(random, depth > 1, 2) : NULL;
    return add_node(random, (struct tree){kind, 0, left, right, test});
}

void random_point(struct random *random, int64_t point[TREE_SYMBOLS])
{
    int64_t scale = random_between(random, 0, 1) ? 4 : 40;
    for (int i = 0; i < TREE_SYMBOLS; i++) {
        bool huge = random->huge && !random_between(random, 0, 3);
        point[i] = huge ? near_a_limit(random) : random_between(random, i < 3, scale);
    }
    if (random->negative && random_between(random, 0, 1))
        point[2] = 1 - point[2];
}

static sd_cond test_build(sd_ctx *context, const struct tree *test, bool backwards)
{
    static const char kinds[] = "=nl..g";
    if (strchr(kinds, test->kind))
        return sd_compare(context, tree_build(context, test->left, backwards),
                          SD_EQ + (strchr(kinds, test->kind) - kinds),
                          tree_build(context, test->right, backwards));
    sd_cond first = test_build(context, test->left, backwards);
    if (test->kind == '!')
        return sd_not(context, first);
    return (test->kind == '&' ? sd_and : sd_or)(context, first,
                                                test_build(context, test->right, backwards));
}

sd_expr tree_build(sd_ctx *context, const struct tree *tree, bool backwards)
{
    static const char kinds[] = "+-*/%^<>tr";
    static sd_expr (*const build[])(sd_ctx *, sd_expr, sd_expr) = {
        sd_add,     sd_sub, sd_mul, sd_floordiv, sd_mod,
        sd_ceildiv, sd_min, sd_max, sd_truncdiv, sd_truncmod};
    if (tree->kind == '#')
        return sd_int(context, tree->value);
    if (tree->kind == '$')
        return sd_symbol(context, tree_symbol_names[tree->value]);
    sd_expr first = tree_build(context, backwards ? tree->right : tree->left, backwards);
    sd_expr second = tree_build(context, backwards ? tree->left : tree->right, backwards);
    if (tree->test)
        return sd_select(context, test_build(context, tree->test, backwards),
                         backwards ? second : first, backwards ? first : second);
    return build[strchr(kinds, tree->kind) - kinds](context, backwards ? second : first,
                                                    backwards ? first : second);
}

/* result = result <kind> right. */
static bool operate(mpz_t result, char kind, const mpz_t right)
{
    static const char kinds[] = "+-*/%^tr";
    static void (*const apply[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        mpz_add, mpz_sub, mpz_mul, mpz_fdiv_q, mpz_fdiv_r, mpz_cdiv_q, mpz_tdiv_q, mpz_tdiv_r};
    int order = mpz_cmp(result, right);
    if (strchr("/%^tr", kind) && !mpz_sgn(right))
        return false;
    if (strchr("=nlg", kind))
        mpz_set_si(result, kind == '=' || kind == 'n' ? !order == (kind == '=')
                                                      : (order < 0) == (kind == 'l'));
    else if (strchr(kinds, kind))
        apply[strchr(kinds, kind) - kinds](result, result, right);
    else if ((order > 0) == (kind == '<'))
        mpz_set(result, right);
    return true;
}

bool tree_evaluate(mpz_t result, const struct tree *tree, const int64_t point[TREE_SYMBOLS])
{
    if (!tree->left) {
        set_int64(result, tree->kind == '#' ? tree->value : point[tree->value]);
        return true;
    }
    if (tree->test)
        return tree_evaluate(result, tree->test, point) &&
               tree_evaluate(result, mpz_sgn(result) ? tree->left : tree->right, point);
    if (strchr("&|!", tree->kind)) {
        if (!tree_evaluate(result, tree->left, point))
            return false;
        if (tree->kind == '!')
            mpz_set_si(result, !mpz_sgn(result));
        return tree->kind != (mpz_sgn(result) ? '&' : '|') ||
               tree_evaluate(result, tree->right, point);
    }
    mpz_t right;
    mpz_init(right);
    bool defined = tree_evaluate(result, tree->left, point) &&
                   tree_evaluate(right, tree->right, point) && operate(result, tree->kind, right);
    mpz_clear(right);
    return defined;
}

const char *tree_text(sd_ctx *context, const struct tree *tree)
{
    if (!tree->left)
        return tree->kind == '$' ? tree_symbol_names[tree->value]
                                 : format(context, "(%lld)", (long long)tree->value);
    const char *left = tree_text(context, tree->left), *right = tree_text(context, tree->right);
    if (tree->kind == '<' || tree->kind == '>')
        return format(context, "%s(%s, %s)", tree->kind == '<' ? "min" : "max", left, right);
    static const char tests[] = "=nlg&|", *const signs[] = {"==", "!=", "<", ">=", "and", "or"};
    if (strchr(tests, tree->kind))
        return format(context, "(%s %s %s)", left, signs[strchr(tests, tree->kind) - tests], right);
    if (tree->kind == '!')
        return format(context, "(not %s)", left);
    if (tree->test)
        return format(context, "(%s if %s else %s)", left, tree_text(context, tree->test), right);
    if (tree->kind == 't' || tree->kind == 'r')
        return format(context, "trunc%s(%s, %s)", tree->kind == 't' ? "div" : "mod", left, right);
    if (tree->kind == '^')
        return format(context, "(-(-%s // %s))", left, right);
    return format(context, "(%s %c%s %s)", left, tree->kind, tree->kind == '/' ? "/" : "", right);
}

static bool walk_cond(mpz_t result, sd_ctx *context, sd_cond cond, const int64_t *point)
{
    sd_relation relation = sd_cond_relation(context, cond);
    if (relation >= SD_AND) {
        if (!walk_cond(result, context, sd_cond_operand(context, cond, 0), point))
            return false;
        if (relation == SD_NOT)
            mpz_set_si(result, !mpz_sgn(result));
        return relation != (mpz_sgn(result) ? SD_AND : SD_OR) ||
               walk_cond(result, context, sd_cond_operand(context, cond, 1), point);
    }
    bool swapped = relation == SD_LE || relation == SD_GT;
    mpz_t right;
    mpz_init(right);
    bool defined = walk_evaluate(result, context, sd_cond_side(context, cond, swapped), point) &&
                   walk_evaluate(right, context, sd_cond_side(context, cond, !swapped), point) &&
                   operate(result, "=nlglg"[relation - SD_EQ], right);
    mpz_clear(right);
    return defined;
}

bool walk_evaluate(mpz_t result, sd_ctx *context, sd_expr e, const int64_t point[TREE_SYMBOLS])
{
    static const char kinds[] = {
        [SD_ADD] = '+', [SD_MUL] = '*', [SD_FLOORDIV] = '/', [SD_MOD] = '%',
        [SD_MIN] = '<', [SD_MAX] = '>', [SD_TRUNCDIV] = 't', [SD_TRUNCMOD] = 'r'};
    sd_kind kind = sd_kind_of(context, e);
    if (kind == SD_INTEGER)
        return !mpz_set_str(result, sd_text(context, e), 10);
    for (int i = 0; kind == SD_SYMBOL && i < TREE_SYMBOLS; i++) {
        set_int64(result, point[i]);
        if (!strcmp(sd_symbol_name(context, e), tree_symbol_names[i]))
            return true;
    }
    if (kind == SD_INVALID || kind == SD_SYMBOL)
        return false;
    if (kind == SD_SELECT)
        return walk_cond(result, context, sd_select_cond(context, e), point) &&
               walk_evaluate(result, context, sd_operand(context, e, !mpz_sgn(result)), point);
    mpz_t next;
    mpz_init(next);
    bool defined = walk_evaluate(result, context, sd_operand(context, e, 0), point);
    for (size_t i = 1; defined && i < sd_operand_count(context, e); i++)
        defined = walk_evaluate(next, context, sd_operand(context, e, i), point) &&
                  operate(result, kinds[kind], next);
    mpz_clear(next);
    return defined;
}
