/* Operators that rearrange, sample or crop images. */
#include "rule/window.h"

static void depth_to_space(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_shape x = input_ranked(n, 0, 4, 4);
    sd_expr block = attr_size(n, "blocksize");
    sd_expr channels = divide_evenly(n, x.dims[1], sd_mul(cx, block, block));
    sd_expr height = sd_mul(cx, x.dims[2], block), width = sd_mul(cx, x.dims[3], block);
    output_shape(n, 0, SHAPE(x.dims[0], channels, height, width));
}

static void space_to_depth(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 4, 4);
    sd_expr block = attr_size(n, "blocksize");
    sd_expr channels = sd_mul(n->cx, x.dims[1], sd_mul(n->cx, block, block));
    sd_expr height = divide_evenly(n, x.dims[2], block), width = divide_evenly(n, x.dims[3], block);
    output_shape(n, 0, SHAPE(x.dims[0], channels, height, width));
}

/* The grid is laid out like an image whose channels, the coordinates, come last. */
static void grid_sample(sd_node *n)
{
    int rank = input_ranked(n, rank_of(n, 0) == SD_NO_RANK, 3, SD_MAX_RANK).rank;
    struct image x = image_of(input_ranked(n, 0, rank, rank), CHANNELS_FIRST);
    struct image grid = image_of(input_ranked(n, 1, rank, rank), CHANNELS_LAST);
    same_dim(n, grid.channels, DIM(rank - 2));
    output_shape(n, 0, joined(n, SHAPE(same_dim(n, x.batch, grid.batch), x.channels), grid.space));
}

static void affine_grid(sd_node *n)
{
    struct image grid = image_of(input_sizes(n, 1, 4, 5), CHANNELS_FIRST);
    grid.channels = DIM(grid.space.rank);
    output_shape(n, 0, image_shape(n, grid, CHANNELS_LAST));
}

/* A patch of input 0 for each row of input 1. Input 2, if any, tells the image of each. */
static void output_patches(sd_node *n, sd_expr height, sd_expr width)
{
    sd_expr channels = input_ranked(n, 0, 4, 4).dims[1], count = input_ranked(n, 1, 2, 2).dims[0];
    need_shape(n, 2, SHAPE(count));
    need(n, height, SD_GE, ZERO);
    need(n, width, SD_GE, ZERO);
    output_shape(n, 0, SHAPE(count, channels, height, width));
}

static void roi_align(sd_node *n)
{
    output_patches(n, sd_int(n->cx, attr_int(n, "output_height", 1)),
                   sd_int(n->cx, attr_int(n, "output_width", 1)));
}

static void max_roi_pool(sd_node *n)
{
    const sd_expr *size = attr_per_axis(n, "pooled_shape", 2, 1);
    output_patches(n, size[0], size[1]);
}

static void crop_and_resize(sd_node *n)
{
    sd_shape size = input_sizes(n, 3, 2, 2);
    output_patches(n, size.dims[0], size.dims[1]);
}

static void center_crop_pad(sd_node *n)
{
    struct dims y = dims_of(input_shape(n, 0));
    struct list axes = attr_list(n, "axes");
    int count = axes.count ? axes.count : y.rank;
    struct list sizes = input_list(n, 1);
    if (sizes.count != count)
        reject(n, "%d sizes are given for %d axes", sizes.count, count);
    for (int i = 0; i < count && !failed(n->cx); i++) {
        int64_t axis = axes.count ? constant_of(n, axes.at[i], "an axis") : i;
        bool is_size = assume(n, sizes.at[i], SD_GE, ZERO); /* onnxruntime does not check */
        disputed(n, cond_of(!is_size));
        y.at[axis_index(n, axis, y.rank)] =
            is_size ? sizes.at[i] : unknown_because(n, "a size may be negative");
    }
    output_shape(n, 0, shape_of(&y));
}

/* `border` is the left, top, right and bottom margins; `scale` gives the size outright. */
static void crop(sd_node *n)
{
    struct dims y = dims_of(input_ranked(n, 0, 4, 4));
    const sd_expr *border = attr_per_axis(n, "border", 4, 0);
    const sd_expr *size = attr_count(n, "scale") ? attr_per_axis(n, "scale", 2, 0) : NULL;
    for (int i = 0; i < 2; i++) {
        sd_expr inside = sd_sub(n->cx, y.at[2 + i], sd_add(n->cx, border[1 - i], border[3 - i]));
        y.at[2 + i] = size ? size[i] : inside;
        need(n, y.at[2 + i], SD_GE, ZERO);
    }
    output_shape(n, 0, shape_of(&y));
}

static void image_decoder(sd_node *n)
{
    sd_expr channels = attr_is(n, "pixel_format", "RGB", "Grayscale") ? ONE : DIM(3);
    output_shape(n, 0, SHAPE(SD_POISON, SD_POISON, channels));
}

/* Pads the channels to whole blocks, of 4 to 16 as suits the processor. */
static void reorder_input(sd_node *n)
{
    struct image x = image_of(input_ranked(n, 0, 2, SD_MAX_RANK), attr_layout(n));
    if (sd_mod(n->cx, x.channels, DIM(16)) != ZERO)
        x.channels = unknown_because(n, "depends on the processor");
    output_shape(n, 0, image_shape(n, x, CHANNELS_FIRST));
}

static void reorder_output(sd_node *n)
{
    struct image x = image_of(input_ranked(n, 0, 2, SD_MAX_RANK), CHANNELS_FIRST);
    x.channels = attr_size(n, "channels");
    output_shape(n, 0, image_shape(n, x, attr_layout(n)));
}

static void upsample_by_integers(sd_node *n)
{
    struct dims y = dims_of(input_ranked(n, 0, 4, 4));
    const sd_expr *scales = attr_per_axis(n, "scales", 4, 1);
    for (int i = 0; i < 4; i++) {
        need(n, scales[i], SD_GE, ONE);
        y.at[i] = sd_mul(n->cx, y.at[i], scales[i]);
    }
    output_shape(n, 0, shape_of(&y));
}

static const struct rule_row rows[] = {
    {"AffineGrid", .infer = affine_grid, .types = {LIKE(0)}, .since = 20},
    {"CenterCropPad", .infer = center_crop_pad, .types = {LIKE(0)}, .since = 18},
    {"Crop", .infer = crop, .types = {LIKE(0)}},
    {"DepthToSpace", .infer = depth_to_space, .types = {LIKE(0)}},
    {"GridSample", .infer = grid_sample, .types = {LIKE(0)}, .since = 16},
    {"ImageDecoder", .infer = image_decoder, .types = {SD_UINT8}, .since = 20},
    {"ImageScaler", .infer = like_input, .types = {LIKE(0)}},
    {"MaxRoiPool", .infer = max_roi_pool, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"RoiAlign", .infer = roi_align, .types = {LIKE(0)}, .alike = FIRST_INPUTS(2), .since = 10},
    {"SpaceToDepth", .infer = space_to_depth, .types = {LIKE(0)}},
    {"CropAndResize", MICROSOFT, .infer = crop_and_resize, .types = {LIKE(0)},
     .alike = FIRST_INPUTS(2)},
    {"GridSample", MICROSOFT, .infer = grid_sample, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"ReorderInput", NCHWC, .infer = reorder_input, .types = {LIKE(0)}},
    {"ReorderOutput", NCHWC, .infer = reorder_output, .types = {LIKE(0)}},
    {"Upsample", NCHWC, .infer = upsample_by_integers, .types = {LIKE(0)}},
};

const struct family image_family = {"Images", rows, COUNT_OF(rows)};
