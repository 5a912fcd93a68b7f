/* Symbolic reshapes, bound to sizes, against a plain implementation of each dialect on integers.
 * The loop index is the seed. */
#include "base/context.h"
#include "support/random.h"
#include "support/test.h"

#include <string.h>

enum { DIALECTS = SD_DIALECT_MERGE_DIMS + 1, SEEDS = 8 * DIALECTS, TRIALS = 12, POINTS = 30 };
enum { ROOM = 16, MOST_CONDS = 32, NONE = -1 };

/* ---- The plain implementation ---- */

struct list {
    int count;
    int64_t at[ROOM];
};

static void put(struct list *list, int64_t value)
{
    list->at[list->count++] = value;
}

static int64_t product(struct list list)
{
    int64_t total = 1;
    for (int i = 0; i < list.count; i++)
        total *= list.at[i];
    return total;
}

static struct list flipped(struct list list)
{
    struct list out = {0};
    while (list.count)
        put(&out, list.at[--list.count]);
    return out;
}

/* Replaces the one -1, if any, so that the sizes hold `count` elements. */
static bool fill(struct list *sizes, int64_t count)
{
    int hole = NONE;
    for (int i = 0; i < sizes->count; i++) {
        if (sizes->at[i] < -1 || (sizes->at[i] == -1 && hole != NONE))
            return false;
        hole = sizes->at[i] == -1 ? i : hole;
    }
    if (hole != NONE && product(*sizes))
        sizes->at[hole] = count / -product(*sizes);
    return product(*sizes) == count && (hole == NONE || sizes->at[hole] >= 0);
}

static bool plain_positional(sd_dialect dialect, struct list in, struct list spec, struct list *out)
{
    bool empty = !product(in), lenient = dialect == SD_DIALECT_CAFFE2 && empty;
    bool copies = dialect == SD_DIALECT_ONNX || dialect == SD_DIALECT_OPENVINO ||
                  ((dialect == SD_DIALECT_PADDLE || dialect == SD_DIALECT_CAFFE2) && !empty);
    int holes = 0;
    for (int i = 0; i < spec.count; i++) {
        int64_t size = dialect == SD_DIALECT_NUMPY && spec.at[i] < 0 ? -1 : spec.at[i];
        if ((!size && copies && i >= in.count) || (size < 0 && dialect == SD_DIALECT_NGRAPH))
            return false;
        holes += size == -1;
        put(out, !size && copies ? in.at[i] : size == -1 && lenient && holes == 1 ? 0 : size);
    }
    if (holes > 1 || dialect != SD_DIALECT_OPENVINO || !holes)
        return holes <= 1 && fill(out, product(in));
    struct list rest = in;
    for (int i = 0; i < spec.count; i++)
        if (!spec.at[i])
            out->at[i] = rest.at[i] = 1;
    bool valid = fill(out, product(rest));
    for (int i = 0; i < spec.count; i++)
        out->at[i] = spec.at[i] ? out->at[i] : in.at[i];
    return valid;
}

static bool plain_mxnet(bool np, struct list in, struct list spec, struct list *out)
{
    int64_t copy = np ? -2 : 0, rest = np ? -4 : -2, merge = np ? -5 : -3, split = np ? -6 : -4;
    int cursor = 0, holes = 0;
    for (int i = 0; i < spec.count; i++) {
        int64_t code = spec.at[i];
        holes += code == -1;
        if (code == rest) {
            while (cursor < in.count)
                put(out, in.at[cursor++]);
        } else if (code >= -1 && code != copy) {
            put(out, code);
            cursor++;
        } else if (code == copy && cursor < in.count) {
            put(out, in.at[cursor++]);
        } else if (code == merge && cursor + 1 < in.count) {
            put(out, in.at[cursor] * in.at[cursor + 1]);
            cursor += 2;
        } else if (code == split && cursor < in.count && i + 2 < spec.count) {
            struct list halves = {2, {spec.at[i + 1], spec.at[i + 2]}};
            holes += np && (halves.at[0] == -1 || halves.at[1] == -1);
            if (!fill(&halves, in.at[cursor++]))
                return false;
            put(out, halves.at[0]);
            put(out, halves.at[1]);
            i += 2;
        } else if (!(np && code == -3 && cursor < in.count && in.at[cursor++] == 1)) {
            return false;
        }
    }
    return (np || spec.count) && holes <= 1 && fill(out, product(in));
}

static bool plain_merge(struct list in, struct list spec, struct list *out, struct list *order)
{
    order->count = 0;
    for (int target = 0; order->count < in.count; target++) {
        struct list merged = {0};
        for (int axis = 0; axis < in.count; axis++) {
            if (axis < spec.count && spec.at[axis] == target) {
                put(&merged, in.at[axis]);
                put(order, axis);
            }
        }
        if (!merged.count)
            return false;
        put(out, product(merged));
    }
    return spec.count == in.count;
}

/* `order` starts as the one given, and ends as the one used. */
static bool plain(sd_dialect dialect, struct list in, struct list spec, struct list *out,
                  struct list *order)
{
    *out = (struct list){0};
    for (int axis = 0; axis < in.count; axis++)
        if (in.at[axis] < 0)
            return false;
    bool np = dialect == SD_DIALECT_MXNET_NP || dialect == SD_DIALECT_MXNET_NP_REVERSE;
    if (dialect == SD_DIALECT_MXNET || dialect == SD_DIALECT_MXNET_NP)
        return plain_mxnet(np, in, spec, out);
    if (dialect == SD_DIALECT_MXNET_REVERSE || np) {
        bool valid = plain_mxnet(np, flipped(in), flipped(spec), out);
        *out = flipped(*out);
        return valid;
    }
    return dialect == SD_DIALECT_MERGE_DIMS ? plain_merge(in, spec, out, order)
                                            : plain_positional(dialect, in, spec, out);
}

static struct list unflatten(int64_t position, struct list shape, struct list order)
{
    struct list index = {shape.count};
    for (int i = shape.count; i--; position /= shape.at[order.at[i]])
        index.at[order.at[i]] = position % shape.at[order.at[i]];
    return index;
}

static struct list usual_order(int rank)
{
    struct list order = {0};
    while (order.count < rank)
        put(&order, order.count);
    return order;
}

static bool same(struct list a, struct list b)
{
    return a.count == b.count && !memcmp(a.at, b.at, a.count * sizeof *a.at);
}

/* ---- Random reshapes ---- */

struct trial {
    struct random *random;
    sd_dialect dialect, target;
    sd_expr dims[ROOM], entries[ROOM];
    sd_shape input, spec, forward, backward, translation;
    struct list order;
    sd_reshape reshape;
    sd_cond in_place;
    int group_count, groups[2][SD_MAX_RANK];
    sd_expr symbols[TREE_SYMBOLS + ROOM]; /* the sizes, then the indices */
    int64_t point[TREE_SYMBOLS + ROOM];
};

#define PICK(random, table) (table)[random_between(random, 0, COUNT_OF(table) - 1)]

static void draw_input(struct trial *trial)
{
    static const char *const dims[] = {"a", "b",   "c",    "z",     "a",     "b",        "1",
                                       "2", "3",   "4",    "6",     "2*a",   "a*b",      "a + z",
                                       "z", "2*z", "b//2", "a - 1", "c - 2", "min(a, 2)"};
    trial->input = (sd_shape){random_between(trial->random, 0, 4), trial->dims};
    for (int i = 0; i < trial->input.rank; i++)
        trial->dims[i] =
            dim(random_between(trial->random, 0, 30) ? PICK(trial->random, dims) : "0");
    trial->order = usual_order(trial->input.rank);
    for (int i = 1; i < trial->input.rank && trial->dialect == SD_DIALECT_NGRAPH; i++) {
        int other = random_between(trial->random, 0, i);
        trial->order.at[i] = trial->order.at[other];
        trial->order.at[other] = i;
    }
}

/* Entries lean on the input's dims, so that many specs are valid. */
static void draw_spec(struct trial *trial)
{
    static const char *const entries[] = {"-1", "-1", "-1", "0", "0", "1",     "2",
                                          "2",  "3",  "a",  "z", "c", "b - 2", "c//2"};
    struct random *random = trial->random;
    int rank = trial->input.rank, count = 0, wanted = random_between(random, 0, 4);
    bool codes =
        trial->dialect >= SD_DIALECT_MXNET && trial->dialect <= SD_DIALECT_MXNET_NP_REVERSE;
    bool merging = trial->dialect == SD_DIALECT_MERGE_DIMS;
    for (wanted = merging && wanted ? rank : wanted; count < wanted;) {
        sd_expr *entry = &trial->entries[count++], old = count <= rank ? trial->dims[count - 1] : 0;
        int kind = random_between(random, 0, 9);
        if (merging)
            *entry = sd_int(cx, random_between(random, 0, (rank + 1) / 2));
        else if (kind < (codes ? 5 : 1) && (codes || !random_between(random, 0, 3)))
            *entry = sd_int(cx, random_between(random, -7, -2));
        else if (kind == 5 && old) {
            entry[0] = sd_floordiv(cx, old, dim("2"));
            entry[1] = dim("2");
            count++;
        } else if (kind > 6 && rank)
            *entry = kind > 7 && old ? old : trial->dims[random_between(random, 0, rank - 1)];
        else
            *entry = dim(PICK(random, entries));
    }
    trial->spec = (sd_shape){count, trial->entries};
}

/* ---- Comparing ---- */

#define EXPECT(trial, claim) ((claim) ? (void)0 : complain(trial, #claim))

static void complain(const struct trial *trial, const char *claim)
{
    ck_abort_msg("%s: %s %s by %s at %d, %d, %d, %d: %s", claim, sd_dialect_name(trial->dialect),
                 sd_shape_text(cx, trial->input), sd_shape_text(cx, trial->spec),
                 (int)trial->point[0], (int)trial->point[1], (int)trial->point[2],
                 (int)trial->point[3], sd_message(cx));
}

static struct list bound(const struct trial *trial, sd_shape shape)
{
    struct list list = {shape.rank};
    for (int i = 0; i < shape.rank; i++)
        EXPECT(trial, sd_evaluate(cx, shape.dims[i], COUNT_OF(trial->symbols), trial->symbols,
                                  trial->point, &list.at[i]));
    return list;
}

static bool is_true(const struct trial *trial, sd_cond claim)
{
    bool holds = false;
    EXPECT(trial, sd_cond_evaluate(cx, claim, TREE_SYMBOLS, trial->symbols, trial->point, &holds));
    return holds;
}

static bool is_valid(const struct trial *trial)
{
    sd_cond conds[MOST_CONDS];
    size_t count =
        trial->reshape ? sd_reshape_conditions(cx, trial->reshape, conds, MOST_CONDS) : 0;
    for (size_t i = 0; i < count; i++)
        if (!is_true(trial, conds[i]))
            return false;
    return trial->reshape;
}

static struct list mapped(struct trial *trial, sd_shape map, struct list index)
{
    memcpy(trial->point + TREE_SYMBOLS, index.at, sizeof index.at);
    return bound(trial, map);
}

static bool moves_nothing(struct list in, struct list order)
{
    for (int64_t position = 0; position < product(in); position++)
        if (!same(unflatten(position, in, order), unflatten(position, in, usual_order(in.count))))
            return false;
    return true;
}

static void check_layout(struct trial *trial, struct list in, struct list out, struct list order)
{
    EXPECT(trial, is_true(trial, trial->in_place) == moves_nothing(in, order));
    for (int group = 0; group < trial->group_count; group++) {
        struct list members[2] = {{0}};
        for (int side = 0; side < 2; side++)
            for (int axis = 0; axis < (side ? out : in).count; axis++)
                if (trial->groups[side][axis] == group)
                    put(&members[side], (side ? out : in).at[axis]);
        EXPECT(trial, product(members[0]) == product(members[1]));
    }
    for (int i = 0; i < 3 && product(in); i++) {
        int64_t position = random_between(trial->random, 0, product(in) - 1);
        struct list from = unflatten(position, in, order);
        struct list to = unflatten(position, out, usual_order(out.count));
        EXPECT(trial, same(mapped(trial, trial->forward, from), to));
        EXPECT(trial, same(mapped(trial, trial->backward, to), from));
    }
}

static void check_point(struct trial *trial)
{
    struct list in = bound(trial, trial->input), out, order = trial->order;
    bool valid = plain(trial->dialect, in, bound(trial, trial->spec), &out, &order);
    EXPECT(trial, is_valid(trial) == valid);
    if (valid) {
        EXPECT(trial, same(bound(trial, sd_reshape_output(cx, trial->reshape)), out));
        check_layout(trial, in, out, order);
    }
    if (!trial->reshape || trial->translation.rank == SD_NO_RANK)
        return;
    struct list other,
        other_order = trial->target == SD_DIALECT_NGRAPH ? order : usual_order(in.count);
    EXPECT(trial, plain(trial->target, in, bound(trial, trial->translation), &other,
                        &other_order) == valid);
    EXPECT(trial, !valid || same(other, out));
    EXPECT(trial, !valid || same(other_order, order) ||
                      (moves_nothing(in, order) && moves_nothing(in, other_order)));
}

static void ask_everything(struct trial *trial)
{
    sd_reshape reshape = trial->reshape;
    const sd_expr *index = trial->symbols + TREE_SYMBOLS;
    trial->in_place = sd_reshape_in_place(cx, reshape);
    trial->group_count = sd_reshape_groups(cx, reshape, trial->groups[0], trial->groups[1]);
    trial->target = random_between(trial->random, 0, DIALECTS - 1);
    trial->translation = sd_reshape_translate(cx, reshape, trial->target);
    EXPECT(trial, sd_status(cx) == SD_OK);
    trial->forward = sd_reshape_output_index(cx, reshape, (sd_shape){trial->input.rank, index});
    trial->backward =
        sd_reshape_input_index(cx, reshape, (sd_shape){sd_reshape_output(cx, reshape).rank, index});
    recover(cx, SD_ERR_ARGUMENT); /* it has no elements; if that is wrong, the maps are missed */
}

static void run_trial(struct trial *trial)
{
    draw_input(trial);
    draw_spec(trial);
    int order[ROOM];
    for (int i = 0; i < trial->order.count; i++)
        order[i] = trial->order.at[i];
    trial->reshape = trial->dialect == SD_DIALECT_NGRAPH
                         ? sd_reshape_in_order(cx, trial->input, order, trial->spec)
                         : sd_reshape_by(cx, trial->dialect, trial->input, trial->spec);
    if (recover(cx, SD_ERR_LIMIT))
        return;
    if (!recover(cx, SD_ERR_IMPOSSIBLE))
        ask_everything(trial);
    for (int i = 0; i < POINTS; i++) {
        for (int j = 0; j < TREE_SYMBOLS; j++)
            trial->point[j] = random_between(trial->random, j < TREE_SYMBOLS - 1, i % 2 ? 2 : 6);
        check_point(trial);
    }
}

START_TEST(binding_agrees_with_the_plain_reshape)
{
    struct trial trial = {random_start(cx, _i), _i % DIALECTS};
    for (int i = 0; i < TREE_SYMBOLS; i++)
        trial.symbols[i] = sd_symbol(cx, tree_symbol_names[i]);
    for (int i = 0; i < ROOM; i++)
        trial.symbols[TREE_SYMBOLS + i] = sd_symbol_at_least(cx, (char[]){'i', 'a' + i, 0}, 0);
    for (int i = 0; i < TRIALS; i++)
        run_trial(&trial);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, binding_agrees_with_the_plain_reshape, 0, SEEDS);
}
