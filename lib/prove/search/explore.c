/* Case splits, guided by the solutions of the rows: only what a solution breaks is looked at. */
#include "prove/search/problem.h"

enum { MAX_SPLITS = 1024, MAX_MULTIPLIED_FACTS = 16 };

static const size_t no_choice = SIZE_MAX;

static void settle_choice(struct problem *p, size_t index)
{
    if (vec_push(p->work.cx, &p->settled, (uint32_t)index))
        p->choices.at[index].settled = true;
}

static bool row_holds(const struct problem *p, const struct row *row)
{
    num value = row_value(p->work.cx, row, p->values.at);
    return row->equality ? !value : value >= 0;
}

static bool exceeds_all_arms(struct problem *p, const struct choice *choice)
{
    for (uint32_t i = 0; i < choice->arm_count; i++) {
        spend(&p->work, choice->excesses[i]->count);
        if (!row_value(p->work.cx, choice->excesses[i], p->values.at))
            return false;
    }
    return true;
}

static bool choice_is_broken(struct problem *p, const struct choice *choice)
{
    if (choice->kind == CHOICE_ARMS)
        return exceeds_all_arms(p, choice);
    if (choice->kind == CHOICE_SELECT)
        return !has_value_at_point(p, monomial_at(p, choice->column), p->values.at[choice->column]);
    if (choice->kind != CHOICE_ROWS)
        return !true_at_point(p, choice->cond, choice->negated);
    spend(&p->work, choice->cases[0][0]->count);
    for (int i = 0; i < 2; i++)
        if (row_holds(p, choice->cases[i][0]) && row_holds(p, choice->cases[i][1]))
            return false;
    return true;
}

/* Adds those of the first `count` facts that are broken, or all of them. Says if there were any. */
static bool add_facts(struct problem *p, size_t count, bool only_broken)
{
    size_t before = p->settled.count;
    for (size_t i = 0; i < count && i < p->facts.count && spend(&p->work, 1); i++) {
        if (!p->choices.at[i].settled && (!only_broken || choice_is_broken(p, &p->choices.at[i]))) {
            settle_choice(p, i);
            add_cond(p, p->facts.at[i], false, false);
        }
    }
    return p->settled.count > before;
}

static size_t open_choice(struct problem *p, bool only_broken)
{
    for (size_t i = p->facts.count; i < p->choices.count && spend(&p->work, 1); i++)
        if (!p->choices.at[i].settled && (!only_broken || choice_is_broken(p, &p->choices.at[i])))
            return i;
    return no_choice;
}

bool explore_case(struct problem *p, struct branch branch, enum outcome *outcome)
{
    enum outcome found = explore(p);
    branch_leave(p, branch);
    if (found != INFEASIBLE)
        *outcome = found;
    return found == INFEASIBLE ||
           (found == UNDECIDED && p->tactics.persistent && !exhausted(&p->work));
}

/* Adds that this arm is the first to be the largest. */
static void choose_arm(struct problem *p, const struct choice *choice, uint32_t index)
{
    struct work *work = &p->work;
    add_row(p, row_equality(work, choice->excesses[index], 0));
    for (uint32_t i = 0; i < index; i++) {
        const struct row *lead =
            row_combine(work, 1, choice->excesses[i], -1, choice->excesses[index]);
        add_row(p, row_affine(work, 1, lead, -1));
    }
}

static enum outcome split_on_choice(struct problem *p, size_t index)
{
    struct choice choice = p->choices.at[index];
    enum outcome outcome = INFEASIBLE;
    settle_choice(p, index);
    for (uint32_t i = 0; i < (choice.kind == CHOICE_ARMS ? choice.arm_count : 2); i++) {
        struct branch branch = branch_enter(p);
        if (choice.kind == CHOICE_ARMS) {
            choose_arm(p, &choice, i);
        } else if (choice.kind == CHOICE_SELECT) {
            add_select_case(p, &choice, !i);
        } else if (choice.kind == CHOICE_ROWS) {
            add_row(p, choice.cases[i][0]);
            add_row(p, choice.cases[i][1]);
        } else {
            add_cond(p, i ? choice.cond->second : choice.cond->first, choice.negated,
                     choice.of_goal);
        }
        if (!explore_case(p, branch, &outcome))
            break;
    }
    return outcome;
}

/* For a solution that breaks nothing but the meaning of products. */
static enum outcome explore_products(struct problem *p)
{
    p->met_products = true;
    if (p->tactics.reach) {
        add_facts(p, MAX_MULTIPLIED_FACTS, false);
        for (enum reach reach = KNOWN_MONOMIALS; reach <= p->tactics.reach; reach++)
            if (refute_by_products(p, reach))
                return INFEASIBLE;
        size_t choice = open_choice(p, false);
        if (choice != no_choice)
            return split_on_choice(p, choice);
    }
    if (p->tactics.residues)
        return split_residues(p);
    if (p->tactics.cofactors)
        return split_cofactors(p);
    return p->tactics.branchings > 0 ? split_factor(p) : UNDECIDED;
}

static void read_variables(struct problem *p)
{
    for (size_t i = 0; i < p->variables.count; i++) {
        struct variable *variable = &p->variables.at[i];
        const uint64_t *column = map_find(&p->column_of, variable->symbol);
        bool solved = column && p->columns.at[*column].active;
        variable->value = solved ? p->values.at[*column] : plainest_value(variable->range);
    }
}

static enum outcome solve_and_split(struct problem *p)
{
    do {
        if (exhausted(&p->work))
            return UNDECIDED;
        enum outcome outcome =
            solve_in_integers(&p->work, &p->rows, p->columns.count, p->values.at);
        if (outcome == UNDECIDED && refute_in_rationals(&p->work, &p->rows, p->columns.count))
            return INFEASIBLE;
        if (outcome != FEASIBLE)
            return outcome;
        read_variables(p);
        if (is_witness(p))
            return FEASIBLE;
    } while (add_facts(p, SIZE_MAX, true));
    size_t choice = open_choice(p, true);
    if (exhausted(&p->work))
        return UNDECIDED;
    return choice == no_choice ? explore_products(p) : split_on_choice(p, choice);
}

enum outcome explore(struct problem *p)
{
    if (p->depth == MAX_SPLITS)
        return UNDECIDED;
    p->depth++;
    enum outcome outcome = solve_and_split(p);
    p->depth--;
    return outcome;
}
