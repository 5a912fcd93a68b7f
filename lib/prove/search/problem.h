/* The search for a point at which a goal and some facts are all defined and true.
 *
 * Each monomial is a column of a linear problem, whose rows hold at every such point. If the rows
 * have no solution there is no point. If they have one, its symbols are tried in the conditions as
 * they were written; when that fails, something that the solution breaks is added or split on. */
#ifndef PROVE_SEARCH_PROBLEM_H
#define PROVE_SEARCH_PROBLEM_H

#include "prove/facts.h"
#include "prove/linear/linear.h"

/* Something that holds but is not yet among the rows. */
struct choice {
    enum { CHOICE_FACT, CHOICE_OPERAND, CHOICE_ROWS, CHOICE_ARMS, CHOICE_SELECT } kind;
    bool settled;
    bool negated, of_goal;         /* how to read `cond` */
    sd_cond cond;                  /* a fact, or a connective that needs only one operand */
    const struct row *cases[2][2]; /* both rows of one case hold */
    const struct row **excesses;   /* of a max over each of its arms: one is 0 */
    uint32_t arm_count;
    uint32_t column; /* of a select, which equals the arm that `cond` picks */
};

struct column {
    sd_expr monomial; /* poison for a column that stands for no dim */
    bool active;      /* it is defined in this branch, and the rows say what it means */
};

struct variable {
    sd_expr symbol;
    struct range range;
    num value;
};

/* Which products of two rows to use. */
enum reach {
    NO_PRODUCTS,
    KNOWN_MONOMIALS, /* those that bring no new monomial */
    NEAR_MONOMIALS,  /* those that share a product with the problem, up to its degree */
    HIGHER_DEGREE    /* all, up to one degree more */
};

/* What one pass of the search may do about products. */
struct tactics {
    enum reach reach;
    int branchings; /* cuts that leave a factor several values, along one path */
    int values;     /* that a cut on a factor tries one by one */
    int cofactors;  /* cuts on one, along one path */
    bool residues;
    bool as_written; /* do not simplify the goal, which can hide how its terms are related */
    bool persistent; /* go on after an undecided case, for the sake of a point in another */
};

struct problem {
    struct work work;
    sd_cond goal;
    cond_list facts;
    VEC(struct variable) variables;
    struct map point;  /* the variables' values, as cond_evaluate takes them */
    size_t point_cost; /* how much slower its large values make evaluation */
    uint64_t random;

    VEC(struct column) columns;
    VEC(num) values;      /* of the columns, in the latest solution */
    struct map column_of; /* by monomial */

    /* Stacks, which leaving a branch unwinds. */
    row_list rows;
    VEC(struct choice) choices;
    VEC(uint32_t) active, settled; /* indices of columns and of choices */

    struct tactics tactics;
    int depth;
    bool met_products; /* some solution failed only for taking products as free columns */
};

struct branch {
    size_t rows, choices, active, settled;
    struct arena arena;
};

static inline sd_expr monomial_at(const struct problem *p, uint32_t column)
{
    return p->columns.at[column].monomial;
}

static inline unsigned degree_at(const struct problem *p, uint32_t column)
{
    return expr_degree(p->work.cx, monomial_at(p, column));
}

/* ---- problem.c: from conditions to rows. After a failure, a column may be any number. ---- */

struct branch branch_enter(const struct problem *p);
void branch_leave(struct problem *p, struct branch branch);
/* The column of a monomial, made if need be; poison always makes a new one. */
uint32_t column_for(struct problem *p, sd_expr monomial);
/* e >= 0, for a dim that is defined in this branch. Its columns become active. */
const struct row *row_of(struct problem *p, sd_expr e);
/* The left side of a row whose columns all stand for dims. */
sd_expr row_dim(const struct problem *p, const struct row *row);
unsigned row_degree(const struct problem *p, const struct row *row);
/* a*b, whose columns may be inactive: an equality if either is one. */
const struct row *row_product(struct problem *p, const struct row *a, const struct row *b);
void activate_columns(struct problem *p, const struct row *row);
void add_row(struct problem *p, const struct row *row);
/* Adds the cheap bounds on an active column. */
void add_bounds(struct problem *p, uint32_t column);
/* Adds that `cond` is defined, and true unless `negated`. A part of the goal is simplified. */
void add_cond(struct problem *p, sd_cond cond, bool negated, bool of_goal);
/* Adds that a select's condition is `truth`, and that it equals that arm. */
void add_select_case(struct problem *p, const struct choice *choice, bool truth);

/* ---- explore.c ---- */

/* Searches the current branch. FEASIBLE leaves the point in the variables. */
enum outcome explore(struct problem *p);
/* Explores a case whose rows were added since `branch`, and leaves it. Updates the outcome of the
 * cases so far, which starts as INFEASIBLE, and returns whether the rest still matter. */
bool explore_case(struct problem *p, struct branch branch, enum outcome *outcome);

/* ---- cuts.c and cofactors.c ---- */

enum { MAX_MULTIPLIERS = 16 };

/* A split on a dim: it is one of `count` values from `first` on, or below them, or above. */
struct cut {
    sd_expr form;
    num first, count;
    sd_expr multipliers[MAX_MULTIPLIERS]; /* what the problem multiplies it by */
    size_t multiplier_count;
};

enum outcome split_on_cut(struct problem *p, const struct cut *cut);
/* Splits on a factor of a product that the latest solution has wrong. */
enum outcome split_factor(struct problem *p);
/* Tries splits on sums that a factor multiplies, until one decides. */
enum outcome split_cofactors(struct problem *p);

/* ---- products.c ---- */

/* The monomial without its atom at `index`. */
sd_expr monomial_without(sd_ctx *cx, sd_expr monomial, unsigned index);
/* Whether the rows, with their products and some squares, have no rational solution. */
bool refute_by_products(struct problem *p, enum reach reach);

/* ---- residues.c ---- */

/* Searches each combination of the factors' residues, modulo a number that the rows suggest. */
enum outcome split_residues(struct problem *p);

/* ---- points.c ---- */

/* The variable's allowed value that is nearest to 0. */
static inline num plainest_value(struct range range)
{
    return num_max(range.low, num_min(range.high, 0));
}

/* Whether `cond` is defined, and true unless `negated`, at the point last given to is_witness. */
bool true_at_point(struct problem *p, sd_cond cond, bool negated);
/* Whether `e` is defined there, and has this value. */
bool has_value_at_point(struct problem *p, sd_expr e, num value);
/* Whether the goal and the facts are defined and true at the variables' values. */
bool is_witness(struct problem *p);
/* Each tries up to `count` points, and stops at a witness. */
bool try_random_points(struct problem *p, size_t count);
bool try_edge_points(struct problem *p, size_t count);
bool try_small_points(struct problem *p, size_t count);
/* Moves a witness toward 0. */
void shrink_witness(struct problem *p);

#endif
