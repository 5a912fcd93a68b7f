/* The steps of a plan, and trying out ways to make a value. */
#include "fold/plan.h"

sd_cond need_of(const struct inference *inf, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->output_count; i++)
        if (outputs_of(node)[i])
            return inf->results.findings[outputs_of(node)[i]].need;
    return NULL;
}

bool plan_start(struct plan *plan, struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    struct network *net = inf->net;
    *plan = (struct plan){cx, inf, net, .ceiling = SIZE_MAX};
    for (size_t i = 0; i < net->operations.count; i++)
        if (!net->operations.at[i]->domain.size && !net->operations.at[i]->owner)
            plan->opset = net->operations.at[i]->opset;
    plan->reasons = arena_alloc(cx, &plan->arena, net->node_count);
    plan->all_sealed = runs_by_luck(inf);
    plan->frozen = arena_zeroed(cx, &plan->arena, net->node_count * sizeof *plan->frozen);
    if (failed(cx) || !vec_reserve(cx, &plan->slots, net->values.count))
        return false;
    memset(plan->reasons, SD_REMOVED_UNUSED, net->node_count);
    for (value_id id = 0; id < net->values.count; id++) {
        const struct finding *finding = &inf->results.findings[id];
        sd_tensor tensor = finding->tensor && finding->as_made ? finding->as_made : finding->tensor;
        plan->slots.at[plan->slots.count++] = (struct slot_of_value){tensor};
    }
    return true;
}

void plan_free(struct plan *plan)
{
    vec_free(plan->cx, &plan->steps);
    vec_free(plan->cx, &plan->slots);
    vec_free(plan->cx, &plan->undo);
    map_free(plan->cx, &plan->learnt);
    arena_free(plan->cx, &plan->arena);
}

/* ---- What is learnt ---- */

/* A key of up to 32 bits stays apart from every other. A wider one is a hash. */
static uint64_t key_in(uint32_t topic, uint64_t key)
{
    return (uint64_t)topic << 32 | (uint32_t)(key ^ key >> 32);
}

uint64_t recall(const struct plan *plan, uint32_t topic, uint64_t key)
{
    return map_get(&plan->learnt, key_in(topic, key));
}

void learn(struct plan *plan, uint32_t topic, uint64_t key, uint64_t value)
{
    if (vec_push(plan->cx, &plan->undo,
                 (struct entry){key_in(topic, key), recall(plan, topic, key)}))
        map_put(plan->cx, &plan->learnt, key_in(topic, key), value);
}

void unlearn(struct plan *plan, size_t count)
{
    while (plan->undo.count > count) {
        struct entry old = plan->undo.at[--plan->undo.count];
        map_put(plan->cx, &plan->learnt, old.key, old.value);
    }
}

/* ---- Values ---- */

sd_tensor tensor_of(const struct plan *plan, value_id value)
{
    sd_tensor tensor = slot_of(plan, value)->tensor;
    return tensor ? tensor_simplify(plan->cx, tensor) : &unknown_tensor;
}

const struct step *step_of(const struct plan *plan, value_id value)
{
    uint32_t number = slot_of(plan, value)->step;
    const struct step *step =
        number && number <= plan->steps.count ? &plan->steps.at[number - 1] : NULL;
    for (uint32_t i = 0; step && i < step->output_count; i++)
        if (output_of_step(step, i) == value)
            return step;
    return NULL;
}

void substitute(struct plan *plan, value_id value, value_id stand_in)
{
    learn(plan, STAND_IN, value, stand_in);
    if (stand_in >= plan->net->values.count && !slot_of(plan, stand_in)->likeness)
        slot_of(plan, stand_in)->likeness = value;
}

/* ---- Steps ---- */

struct step step_for(struct plan *plan, const struct graph_node *node)
{
    size_t size = ((size_t)node->input_count + node->output_count) * sizeof *node->values;
    return (struct step){node,
                         node->operation->name,
                         node->attributes,
                         node->attribute_count,
                         node->input_count,
                         node->output_count,
                         arena_copy(plan->cx, &plan->arena, node->values, size)};
}

void add_step(struct plan *plan, struct step step)
{
    step.graph = plan->graph;
    step.place = plan->place;
    if (failed(plan->cx) || !vec_push(plan->cx, &plan->steps, step))
        return;
    plan->cost += step.op.size != 0;
    for (uint32_t i = 0; i < step.output_count; i++)
        slot_of(plan, output_of_step(&step, i))->step = (uint32_t)plan->steps.count;
}

static bool gives_all_of(const struct step *twin, const struct step *step)
{
    if (!slice_equal(twin->op, step->op) || twin->input_count != step->input_count ||
        twin->output_count != step->output_count ||
        twin->attribute_count != step->attribute_count ||
        !same_words(twin->values, step->values, step->input_count))
        return false;
    for (uint32_t i = 0; i < step->output_count; i++)
        if (!output_of_step(twin, i) != !output_of_step(step, i))
            return false;
    for (uint32_t k = 0; k < step->attribute_count; k++)
        if (!same_attribute(&twin->attributes[k], &step->attributes[k]))
            return false;
    return true;
}

const struct step *find_twin(struct plan *plan, const struct step *step)
{
    if (failed(plan->cx))
        return NULL;
    uint64_t hash = hash_bytes(step->output_count, step->op.at, step->op.size);
    hash = hash_bytes(hash, step->values, step->input_count * sizeof *step->values);
    for (uint32_t k = 0; k < step->attribute_count; k++)
        hash = hash_attribute(hash, &step->attributes[k]);
    uint64_t number = recall(plan, TWIN, hash);
    if (number && gives_all_of(&plan->steps.at[number - 1], step))
        return &plan->steps.at[number - 1];
    learn(plan, TWIN, hash, plan->steps.count + 1);
    return NULL;
}

struct attribute list_attribute(struct plan *plan, const char *name, const int *values, int count)
{
    int64_t *ints = arena_alloc(plan->cx, &plan->arena, (size_t)count * sizeof *ints);
    for (int i = 0; ints && i < count; i++)
        ints[i] = values[i];
    return (struct attribute){slice_of(name), ATTRIBUTE_INTS, (uint32_t)count, .ints = ints,
                              .is_list = true};
}

struct attribute int_attribute(struct plan *plan, const char *name, int64_t value)
{
    return (struct attribute){slice_of(name), ATTRIBUTE_INTS, 1,
                              .ints = arena_copy(plan->cx, &plan->arena, &value, sizeof value)};
}

struct step step_by(struct plan *plan, struct recipe recipe)
{
    uint32_t count = 0;
    while (count < COUNT_OF(recipe.attributes) && recipe.attributes[count].name.size)
        count++;
    struct step step = {
        NULL,
        slice_of(recipe.op),
        arena_copy(plan->cx, &plan->arena, recipe.attributes, count * sizeof *recipe.attributes),
        count,
        recipe.input_count,
        1,
        arena_alloc(plan->cx, &plan->arena, (recipe.input_count + 1) * sizeof *step.values)};
    for (uint32_t i = 0; step.values && i <= recipe.input_count; i++)
        step.values[i] = i < recipe.input_count ? recipe.inputs[i] : (value_id)plan->slots.count;
    return step;
}

static value_id add_with_output(struct plan *plan, struct step step, sd_tensor result)
{
    (void)vec_push(plan->cx, &plan->slots, (struct slot_of_value){result});
    add_step(plan, step);
    return failed(plan->cx) ? 0 : output_of_step(&step, 0);
}

value_id emit(struct plan *plan, struct recipe recipe, sd_tensor result)
{
    for (uint32_t i = 0; i < recipe.input_count; i++)
        if (!recipe.inputs[i])
            return 0;
    struct step step = step_by(plan, recipe);
    const struct step *twin = find_twin(plan, &step);
    return twin ? output_of_step(twin, 0) : add_with_output(plan, step, result);
}

/* Each graph has its own, since onnx's inference of a subgraph reads no constant from outside. */
value_id constant(struct plan *plan, sd_tensor tensor)
{
    value_id value = (value_id)recall(plan, LITERAL + plan->graph->id, tensor->id);
    if (!value) {
        value = add_with_output(plan, step_by(plan, (struct recipe){""}), tensor);
        learn(plan, LITERAL + plan->graph->id, tensor->id, value);
    }
    return value;
}

value_id cheapest(struct plan *plan, maker *make, const void *wanted, int ways, size_t most)
{
    size_t steps = plan->steps.count, slots = plan->slots.count, learnt = plan->undo.count,
           cost = plan->cost, ceiling = plan->ceiling;
    int best = -1;
    for (int way = 0; way < ways; way++) {
        plan->ceiling = most < SIZE_MAX && cost + most < ceiling ? cost + most : ceiling;
        value_id value = make(plan, wanted, way);
        plan->ceiling = ceiling;
        if (value && plan->cost - cost <= most) {
            if (way + 1 == ways)
                return value;
            best = way;
            most = plan->cost - cost;
        }
        unlearn(plan, learnt);
        plan->steps.count = steps;
        plan->slots.count = slots;
        plan->cost = cost;
    }
    return best < 0 ? 0 : make(plan, wanted, best);
}

/* ---- Proofs ---- */

sd_node shown_node(const struct plan *plan, const struct graph_node *node)
{
    sd_node n = {plan->cx};
    present_node(&n, node, NULL);
    return n;
}

bool shown(const struct plan *plan, sd_expr left, sd_relation relation, sd_expr right)
{
    return left && right && known(&(sd_node){plan->cx}, left, relation, right);
}

bool shown_alike(const struct plan *plan, sd_shape a, sd_shape b)
{
    for (int axis = 0; a.rank == b.rank && axis < a.rank; axis++)
        if (!shown(plan, a.dims[axis], SD_EQ, b.dims[axis]))
            return false;
    return a.rank == b.rank && a.rank != SD_NO_RANK;
}
