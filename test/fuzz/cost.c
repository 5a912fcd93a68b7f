/* The input is a model, whose cost and legal sizes are worked out. At the smallest of those, each
 * formula must agree with the count of the model that has those sizes set. */
#include <symdim/symdim.h>

#include <stdlib.h>

enum { MAX_SYMBOLS = 16, MEASURES = SD_PEAK_BYTES + 1 };

struct count {
    sd_accuracy accuracy;
    int64_t value;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct count count_at(sd_ctx *cx, const sd_cost *cost, sd_measure measure,
                             const sd_sizes *sizes)
{
    struct count count = {sd_cost_accuracy(cost, measure)};
    sd_expr total = sd_cost_total(cost, measure);
    total = total && sizes ? sd_sizes_evaluate(sizes, SD_SMALLEST, total) : total;
    return total && sd_to_int(cx, total, &count.value) ? count : (struct count){SD_PARTIAL};
}

static bool agree(struct count formula, struct count set)
{
    return set.accuracy != SD_EXACT || formula.accuracy == SD_PARTIAL ||
           formula.value == set.value ||
           (formula.accuracy == SD_AT_MOST && formula.value > set.value);
}

static void ask_of_sizes(sd_sizes *sizes, const sd_cost *cost)
{
    sd_expr symbol, value;
    sd_sizes_conditions(sizes);
    sd_sizes_verify(sizes, NULL);
    sd_sizes_fit(sizes, cost, 1 << 20, &symbol, &value);
    for (sd_breakdown list = SD_NODE_MACS; list <= SD_OUTPUT_BYTES; list++)
        sd_cost_breakdown(cost, list);
}

static bool set_smallest(sd_ctx *cx, sd_model *model, const sd_sizes *sizes)
{
    sd_expr symbols[MAX_SYMBOLS], values[MAX_SYMBOLS];
    size_t count = sd_model_symbols(model, symbols, MAX_SYMBOLS);
    bool all = count <= MAX_SYMBOLS;
    for (size_t i = 0; all && i < count; i++)
        all = (values[i] = sd_sizes_evaluate(sizes, SD_SMALLEST, symbols[i])) != SD_POISON;
    for (size_t i = 0; all && i < count; i++)
        all = sd_model_set(model, sd_symbol_name(cx, symbols[i]), values[i]);
    return all;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sd_ctx *cx = sd_ctx_new();
    sd_model *model = sd_model_from_bytes(cx, data, size);
    sd_cost *cost = sd_model_cost(model);
    sd_sizes *sizes = sd_model_sizes(model);
    struct count counts[MEASURES];
    for (int measure = 0; measure < MEASURES; measure++)
        counts[measure] = count_at(cx, cost, (sd_measure)measure, sizes);
    ask_of_sizes(sizes, cost);
    sd_clear_error(cx);
    sd_cost *fixed = sizes && set_smallest(cx, model, sizes) ? sd_model_cost(model) : NULL;
    for (int measure = 0; fixed && measure < MEASURES; measure++)
        if (!agree(counts[measure], count_at(cx, fixed, (sd_measure)measure, NULL)))
            abort();
    sd_cost_free(fixed);
    sd_sizes_free(sizes);
    sd_cost_free(cost);
    sd_model_free(model);
    sd_ctx_free(cx);
    return 0;
}
