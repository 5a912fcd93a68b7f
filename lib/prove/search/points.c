/* Trying points: exact evaluation, guesses, and shrinking. */
#include "prove/search/problem.h"

enum {
    MAX_LITERALS = 64,
    MAX_CHARGED_WEIGHT = 4096, /* a tree's size overstates the work on shared nodes */
    COMPARISON_STEPS = 4,
    NODE_STEPS = 2, /* to evaluate one */
    VALUE_STEPS = 2,
    GUESS_STEPS = 8,   /* to check a variable's value, and to draw one */
    SHRINK_ROUNDS = 8, /* over all the variables */
    SHRINK_SCAN = 32   /* the plainest values, which are tried one by one */
};

static size_t steps_for_weight(size_t weight)
{
    return COMPARISON_STEPS +
           NODE_STEPS * (weight < MAX_CHARGED_WEIGHT ? weight : MAX_CHARGED_WEIGHT);
}

static size_t steps_to_evaluate(const sd_ctx *cx, sd_cond cond)
{
    if (!cond_is_comparison(cond))
        return steps_to_evaluate(cx, cond->first) +
               (cond->second ? steps_to_evaluate(cx, cond->second) : 0);
    return steps_for_weight((size_t)expr_weight(cx, cond->left) + expr_weight(cx, cond->right));
}

bool true_at_point(struct problem *p, sd_cond cond, bool negated)
{
    sd_ctx *cx = p->work.cx;
    bool truth = false;
    if (!spend(&p->work, p->point_cost * steps_to_evaluate(cx, cond)))
        return false;
    bool defined = cond_evaluate(cx, cond, &p->point, &truth);
    if (recover(cx, SD_ERR_LIMIT)) /* numbers that large took long to reach */
        spend(&p->work, NUM_MAX_BITS);
    return defined && truth != negated;
}

bool has_value_at_point(struct problem *p, sd_expr e, num value)
{
    sd_ctx *cx = p->work.cx;
    num found = 0;
    bool defined = spend(&p->work, p->point_cost * steps_for_weight(expr_weight(cx, e))) &&
                   expr_evaluate(cx, e, &p->point, &found);
    return !recover(cx, SD_ERR_LIMIT) && defined && num_equal(found, value);
}

/* Makes the variables' values the point, and says whether they are allowed. */
static bool load_point(struct problem *p)
{
    sd_ctx *cx = p->work.cx;
    bool allowed =
        spend(&p->work, VALUE_STEPS * p->variables.count + p->point.capacity / MOVES_PER_STEP);
    map_clear(&p->point);
    p->point_cost = 1;
    for (size_t i = 0; i < p->variables.count; i++) {
        const struct variable *variable = &p->variables.at[i];
        allowed &= num_compare(variable->value, symbol_low(cx, variable->symbol)) >= 0;
        map_put(cx, &p->point, variable->symbol, (uint64_t)variable->value);
        size_t words = num_words(variable->value);
        p->point_cost += words * words;
    }
    return allowed;
}

bool is_witness(struct problem *p)
{
    bool allowed = load_point(p) && true_at_point(p, p->goal, false);
    for (size_t i = 0; allowed && i < p->facts.count; i++)
        allowed = true_at_point(p, p->facts.at[i], false);
    return allowed;
}

/* The numbers that the conditions mention, near which their truth tends to change. */
struct literals {
    num at[MAX_LITERALS];
    size_t count;
};

static void take_literal(struct literals *literals, num value)
{
    if (num_abs(value) > 1 && literals->count < MAX_LITERALS)
        literals->at[literals->count++] = num_abs(value);
}

static void take_literals(const sd_ctx *cx, struct literals *literals, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    take_literal(literals, poly.constant);
    FOR_TERMS (term, poly)
        take_literal(literals, term->coefficient);
}

static void take_cond_literals(const sd_ctx *cx, struct literals *literals, sd_cond cond)
{
    if (!cond)
        return;
    take_literals(cx, literals, cond->left);
    take_literals(cx, literals, cond->right);
    take_cond_literals(cx, literals, cond->first);
    take_cond_literals(cx, literals, cond->second);
}

static void find_literals(const struct problem *p, struct literals *literals)
{
    const sd_ctx *cx = p->work.cx;
    take_literal(literals, 2);
    take_cond_literals(cx, literals, p->goal);
    for (size_t i = 0; i < p->columns.count; i++) {
        sd_expr atom = p->columns.at[i].monomial;
        enum node_kind kind = expr_kind(cx, atom);
        for (uint32_t j = 0; (is_quotient(kind) || kind == NODE_MAX) && j < atom_arity(cx, atom);
             j++)
            take_literals(cx, literals, atom_operand(cx, atom, j));
    }
    for (size_t i = 0; i < p->facts.count; i++)
        take_cond_literals(cx, literals, p->facts.at[i]);
}

/* The sequence is the same for every problem, so that answers repeat. */
static num random_below(struct problem *p, uint64_t limit)
{
    p->random++;
    return (num)(hash_mix(hash_mix(0, p->random), p->random) % limit);
}

static num random_literal(struct problem *p, const struct literals *literals)
{
    return literals->at[random_below(p, literals->count)];
}

enum guess { TINY, SMALL, ANY_SIZE, LITERAL, MULTIPLE, PRODUCT, QUOTIENT, HUGE, GUESS_KINDS };

/* How many random bits go into each kind. Those near a literal miss it by a tiny amount. */
enum { TINY_BITS = 2, MULTIPLE_BITS = 3, SMALL_BITS = 5, ANY_BITS = 24, HUGE_BITS = 40 };

static num random_bits(struct problem *p, num bits)
{
    return random_below(p, (uint64_t)1 << bits);
}

static num random_distance(struct problem *p, const struct literals *literals, enum guess guess)
{
    sd_ctx *cx = p->work.cx;
    if (guess == ANY_SIZE)
        return random_bits(p, 1 + random_below(p, ANY_BITS));
    if (guess < ANY_SIZE)
        return random_bits(p, guess == TINY ? TINY_BITS : SMALL_BITS);
    num value = random_literal(p, literals);
    if (guess == MULTIPLE)
        value = num_mul(cx, value, 1 + random_bits(p, MULTIPLE_BITS));
    else if (guess == PRODUCT)
        value = num_mul(cx, value, random_literal(p, literals));
    else if (guess == QUOTIENT)
        value = num_floordiv(cx, value, random_literal(p, literals));
    else if (guess == HUGE)
        value = num_add(cx, num_mul(cx, value, random_bits(p, HUGE_BITS)),
                        random_bits(p, HUGE_BITS / 2));
    return num_add(cx, value, random_bits(p, TINY_BITS) - (1 << TINY_BITS) / 2);
}

/* Moves the variable `distance` from its plainest value, as far as its bounds and its congruence
 * allow. */
static void place(sd_ctx *cx, struct variable *variable, num distance)
{
    const struct congruence *class = &facts_of_atom(cx, variable->symbol)->congruence;
    num value = num_add(cx, plainest_value(variable->range), distance);
    if (class->modulus)
        value = num_add(cx, value, num_mod(cx, num_sub(cx, class->residue, value), class->modulus));
    variable->value = num_max(variable->range.low, num_min(variable->range.high, value));
}

/* Ends the trial in which the variables were placed, and keeps their values if they will do. */
static bool ends_in_witness(struct problem *p)
{
    bool found = is_witness(p);
    for (size_t i = 0; found && i < p->variables.count; i++)
        p->variables.at[i].value = num_keep(p->work.cx, p->variables.at[i].value);
    trial_end(p->work.cx);
    return found;
}

bool try_random_points(struct problem *p, size_t count)
{
    sd_ctx *cx = p->work.cx;
    struct literals literals = {0};
    find_literals(p, &literals);
    for (size_t round = 0; round < count && spend(&p->work, GUESS_STEPS * p->variables.count);
         round++) {
        trial_start(cx);
        /* Every other point has values of one kind. */
        for (size_t i = 0; i < p->variables.count; i++) {
            num guess = round % 2 ? random_below(p, GUESS_KINDS) : (num)(round / 2 % GUESS_KINDS);
            num distance = random_distance(p, &literals, (enum guess)guess);
            bool down = p->variables.at[i].range.low < 0 && random_below(p, 2);
            place(cx, &p->variables.at[i], down ? -distance : distance);
        }
        if (ends_in_witness(p))
            return true;
    }
    return false;
}

/* A variable that is a term of its own in the comparison, with its sign in left - right. */
static struct variable *random_lone_variable(struct problem *p, sd_cond fact, num *sign)
{
    sd_ctx *cx = p->work.cx;
    struct variable *chosen = NULL;
    uint64_t seen = 0;
    for (size_t i = 0; i < p->variables.count && spend(&p->work, 1); i++) {
        sd_expr symbol = p->variables.at[i].symbol;
        num slope = num_sub(cx, expr_coefficient(cx, fact->left, symbol),
                            expr_coefficient(cx, fact->right, symbol));
        if (num_abs(slope) == 1 && !random_below(p, ++seen)) {
            chosen = &p->variables.at[i];
            *sign = slope;
        }
    }
    return chosen;
}

/* Moves one variable to where the fact only just holds, as i < a*b does at i = a*b - 1. */
static void move_to_edge(struct problem *p, sd_cond fact)
{
    sd_ctx *cx = p->work.cx;
    while (fact->relation == SD_AND)
        fact = random_below(p, 2) ? fact->first : fact->second;
    num sign = 0, left, right;
    struct variable *variable =
        cond_is_comparison(fact) ? random_lone_variable(p, fact, &sign) : NULL;
    if (!variable || !load_point(p) ||
        !spend(&p->work, p->point_cost * steps_to_evaluate(cx, fact)) ||
        !expr_evaluate(cx, fact->left, &p->point, &left) ||
        !expr_evaluate(cx, fact->right, &p->point, &right))
        return;
    num gap = num_add(cx, num_sub(cx, left, right),
                      (fact->relation == SD_LT) - (fact->relation == SD_GT));
    num value = num_sub(cx, variable->value, sign * gap);
    variable->value = num_max(variable->range.low, num_min(variable->range.high, value));
}

bool try_edge_points(struct problem *p, size_t count)
{
    for (size_t round = 0; p->facts.count && round < count && !exhausted(&p->work); round++) {
        trial_start(p->work.cx);
        for (size_t i = 0; i < p->variables.count; i++)
            place(p->work.cx, &p->variables.at[i], random_bits(p, TINY_BITS));
        for (size_t i = 0; i < p->facts.count; i++)
            if (!round || random_below(p, 4))
                move_to_edge(p, p->facts.at[i]);
        if (ends_in_witness(p))
            return true;
    }
    return false;
}

/* The side of the largest cube that has at most `count` points. */
static size_t cube_side(size_t dimensions, size_t count)
{
    for (size_t side = 2; dimensions > 1; side++) {
        size_t points = 1;
        for (size_t i = 0; i < dimensions && points <= count; i++)
            points *= side;
        if (points > count)
            return side - 1;
    }
    return count;
}

/* The distances 0, 1, 2 and so on, in whichever directions the variable can go. */
static num nth_distance(struct range range, size_t index)
{
    if (range.low >= 0 || range.high <= 0)
        return range.low >= 0 ? (num)index : -(num)index;
    return index % 2 ? (num)(index / 2 + 1) : -(num)(index / 2);
}

bool try_small_points(struct problem *p, size_t count)
{
    sd_ctx *cx = p->work.cx;
    size_t side = cube_side(p->variables.count, count);
    for (size_t index = 0; !exhausted(&p->work); index++) {
        size_t digits = index;
        for (size_t i = 0; i < p->variables.count; i++, digits /= side)
            place(cx, &p->variables.at[i], nth_distance(p->variables.at[i].range, digits % side));
        if (digits)
            break;
        trial_start(cx);
        if (ends_in_witness(p))
            return true;
    }
    return false;
}

static bool try_value(struct problem *p, struct variable *variable, num value)
{
    num old = variable->value;
    variable->value = value;
    if (is_witness(p))
        return true;
    variable->value = old;
    return false;
}

/* Tries the plainest values, and then ever shorter strides toward them. Says if it moved. */
static bool shrink_variable(struct problem *p, struct variable *variable)
{
    sd_ctx *cx = p->work.cx;
    num target = plainest_value(variable->range), start = variable->value;
    num sign = num_compare(start, target), distance = num_abs(num_sub(cx, start, target));
    for (num i = 0; i < distance && i < SHRINK_SCAN; i++)
        if (try_value(p, variable, num_add(cx, target, sign * i)))
            return true;
    for (num stride = distance; stride > 1 && !exhausted(&p->work);) {
        stride = num_ceildiv(cx, stride, 2);
        num value = num_sub(cx, variable->value, sign * stride);
        if (num_compare(value, target) == sign)
            try_value(p, variable, value);
    }
    return !num_equal(variable->value, start);
}

/* A ratio between variables survives only if they shrink together. Says if they moved. */
static bool halve_variables(struct problem *p)
{
    sd_ctx *cx = p->work.cx;
    struct variable *at = p->variables.at;
    struct variable *old = arena_copy(cx, &p->work.arena, at, p->variables.count * sizeof *at);
    bool moved = false;
    for (size_t i = 0; old && i < p->variables.count; i++) {
        num half = num_floordiv(cx, at[i].value, 2);
        at[i].value = num_max(at[i].range.low, num_min(at[i].range.high, half));
        moved |= !num_equal(at[i].value, old[i].value);
    }
    if (!moved || is_witness(p))
        return moved;
    memcpy(at, old, p->variables.count * sizeof *at);
    return false;
}

void shrink_witness(struct problem *p)
{
    bool moved = true;
    for (int round = 0; moved && round < SHRINK_ROUNDS; round++) {
        moved = halve_variables(p);
        for (size_t i = 0; i < p->variables.count && !exhausted(&p->work); i++)
            moved |= shrink_variable(p, &p->variables.at[i]);
    }
}
