/* Opening, inferring, saving and freeing models. */
#include "model/model.h"

bool model_idle(sd_model *model)
{
    return model && !failed(model->cx) && transient_allows(model->cx, model->transient) &&
           (!model->inf.running ||
            fail(model->cx, SD_ERR_ARGUMENT, "a rule cannot use its own model"));
}

bool model_ready(sd_model *model)
{
    return model_idle(model) && (model->inf.results.current || sd_model_infer(model));
}

static sd_model *read_source(sd_ctx *cx, struct source source)
{
    sd_model *model = failed(cx) ? NULL : heap_zeroed(cx, sizeof *model);
    if (!model) {
        contents_close(cx, source.file);
        return NULL;
    }
    *model = (sd_model){cx, cx->transient, {source.file, source.home, &model->net}, .inf.cx = cx};
    network_start(&model->net, cx);
    if (!failed(cx) && read_model(&model->source) && inference_start(&model->inf, &model->net))
        return model;
    sd_model_free(model);
    return NULL;
}

sd_model *sd_model_from_bytes(sd_ctx *cx, const void *bytes, size_t size)
{
    if (size && !bytes)
        record_error(cx, SD_ERR_ARGUMENT, "the model's bytes are NULL");
    return read_source(cx, (struct source){{{size ? bytes : "", size}, CONTENTS_BORROWED}});
}

sd_model *sd_model_open(sd_ctx *cx, const char *path)
{
    path = path ? path : "";
    struct source source = {contents_open(cx, path)};
    if (failed(cx))
        return NULL;
    if (source.file.kind == CONTENTS_MAPPED)
        source.home = home_of(cx, path);
    sd_model *model = read_source(cx, source);
    if (!model && sd_status(cx) != SD_ERR_MEMORY)
        prefix_error(cx, "%s: ", sd_printable(cx, path));
    return model;
}

void sd_model_free(sd_model *model)
{
    if (!model || (model->inf.running && !model_idle(model)))
        return;
    inference_free(&model->inf);
    network_free(&model->net);
    contents_close(model->cx, model->source.file);
    vec_free(model->cx, &model->written);
    vec_free(model->cx, &model->shown_inputs);
    heap_free(model->cx, model);
}

bool sd_model_set(sd_model *model, const char *dim, sd_expr value)
{
    return model_idle(model) && expr_usable(model->cx, value) &&
           set_input_dim(&model->inf, dim ? dim : "", value);
}

bool sd_model_set_list(sd_model *model, const char *input, sd_shape list)
{
    return model_idle(model) && shape_usable(model->cx, list) &&
           set_input_list(&model->inf, input ? input : "", list);
}

const char *sd_model_dim_name(sd_model *model, const char *dim)
{
    bool by_axis;
    if (!model_idle(model))
        return NULL;
    dim = dim ? dim : "";
    const struct input_dim *found = find_dim_by_text(&model->inf, dim, &by_axis);
    if (found && !found->name)
        record_error(model->cx, SD_ERR_ARGUMENT,
                     "%s is fixed, or differs among a container's items",
                     sd_printable(model->cx, dim));
    return found ? found->name : dim;
}

sd_cond sd_model_parse_fact(sd_model *model, const char *text)
{
    return model_idle(model) ? parse_fact(&model->inf, text ? text : "") : NULL;
}

bool sd_model_trust_declared(sd_model *model, bool trust)
{
    if (!model_idle(model))
        return false;
    model->inf.results.current &= trust == model->inf.trusts_declared;
    model->inf.trusts_declared = trust;
    return true;
}

bool sd_model_infer(sd_model *model)
{
    if (!model_idle(model))
        return false;
    if (!run_inference(&model->inf) && model->inf.settings &&
        sd_status(model->cx) == SD_ERR_IMPOSSIBLE)
        diagnose_sets(&model->inf);
    return model->inf.results.current;
}

bool sd_model_infer_partly(sd_model *model)
{
    if (!model_idle(model))
        return false;
    model->failure.origin = model->inf.culprit = NULL;
    if (run_inference(&model->inf) || !recover(model->cx, SD_ERR_IMPOSSIBLE))
        return !failed(model->cx);
    model->failure =
        with_node(&model->inf, NOTE(.text = "it cannot run", .origin = model->inf.culprit));
    return run_inference_until(&model->inf, model->inf.reached);
}

sd_note sd_model_failure(sd_model *model)
{
    return model_idle(model) && model->failure.origin ? &model->failure : NULL;
}

static struct patchwork annotated(sd_model *model, unsigned flags)
{
    struct edits edits = {&model->net};
    annotate(&model->inf, flags, &edits);
    struct patchwork bytes = write_model(&edits, &model->source);
    edits_free(&edits);
    return bytes;
}

bool sd_model_save(sd_model *model, const char *path, unsigned flags)
{
    if (!model_ready(model))
        return false;
    struct patchwork bytes = annotated(model, flags);
    return save_to_file(&model->source, &bytes, path ? path : "");
}

const void *sd_model_to_bytes(sd_model *model, unsigned flags, size_t *size)
{
    *size = 0;
    if (!model_ready(model))
        return NULL;
    struct patchwork bytes = annotated(model, flags);
    model->written.count = 0;
    if (save_to_buffer(&model->source, &bytes, &model->written))
        *size = model->written.count;
    return *size ? model->written.at : NULL;
}

bool sd_model_serialize(sd_model *model, unsigned flags, sd_reserve_fn *reserve, void *data)
{
    if (!model_ready(model))
        return false;
    if (!reserve)
        return fail(model->cx, SD_ERR_ARGUMENT, "the function that reserves room is NULL");
    struct patchwork bytes = annotated(model, flags);
    return save_to_memory(&model->source, &bytes, reserve, data);
}
