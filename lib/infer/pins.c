/* Finds every node that pins an input dim to a constant, as a traced batch of 1 does. Inference
 * alone finds only the first, since the dim is that constant from then on. */
#include "infer/pass.h"

/* Puts the symbol back where output 0 has the constant in place of input 0's symbol. */
static bool pass_symbol_on(struct inference *inf, const struct graph_node *node, sd_cond pin)
{
    struct finding *findings = inf->results.findings;
    sd_tensor in = node->input_count ? findings[node->values[0]].tensor : NULL;
    sd_tensor out = node->output_count ? findings[outputs_of(node)[0]].tensor : NULL;
    for (int axis = 0; in && out && axis < in->shape.rank && axis < out->shape.rank; axis++) {
        if (in->shape.dims[axis] != pin->left || out->shape.dims[axis] != pin->right)
            continue;
        struct dims dims = dims_of(out->shape);
        dims.at[axis] = pin->left;
        findings[outputs_of(node)[0]].tensor = tensor_intern(
            inf->cx, &(struct sd_description){.dtype = out->dtype, .shape = shape_of(&dims)});
        return true;
    }
    return false;
}

bool unpin(struct walk *walk, struct mark start)
{
    struct pass *pass = walk->pass;
    const struct graph_node *node = current_node(walk);
    const struct sd_note_list *needs = &walk->n.notes[SD_REQUIRES];
    size_t at = start.notes[SD_REQUIRES];
    while (at < needs->count && needs->at[at].cond != pass->pin)
        at++;
    if (at == needs->count || pass->depth || failed(walk->n.cx))
        return false;
    (void)vec_push(walk->n.cx, pass->pins, NOTE(.cond = pass->pin, .origin = node));
    return pass_symbol_on(pass->inf, node, pass->pin);
}
