/* Tells what a file is that was brought in place of a model. */
#include "onnx/onnx.h"

#include <strings.h>

enum { SAMPLE = 1024 };

#define SAVE_AS_BINARY "; convert it with onnx.load and onnx.save"

static const struct {
    size_t offset;
    const char *mark, *meaning;
} signatures[] = {
    {0, LFS_POINTER, "a Git LFS pointer; 'git lfs pull' downloads the file itself"},
    {0, "\x1f\x8b", "compressed with gzip; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    {0,
     "\xfd"
     "7zXZ",
     "compressed with xz; unpack it first"},
    {0, "PK\3\4", "a zip archive, as PyTorch's and Keras's files are; unpack or export it first"},
    {257, "ustar", "a tar archive; unpack it first"},
    {4, "ORTM", "in onnxruntime's .ort format; use the .onnx file that it was made from"},
    {4, "TFL3", "a TensorFlow Lite model; convert it first"},
    {0, "\x89HDF", "an HDF5 file, as Keras's are; export it first"},
    {0, "GGUF", "a GGUF file, which holds weights but no graph"},
};

static bool has_at(struct slice bytes, size_t offset, const char *mark)
{
    size_t size = strlen(mark);
    return offset + size <= bytes.size && !memcmp(bytes.at + offset, mark, size);
}

/* A binary model has a control character among its first few bytes. */
static bool is_text(struct slice bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if ((unsigned char)bytes.at[i] < ' ' && (!bytes.at[i] || !strchr("\t\n\r", bytes.at[i])))
            return false;
    return bytes.size;
}

static const char *text_format(const char *text)
{
    text += strspn(text, "\xef\xbb\xbf \t\r\n"); /* a byte order mark too */
    if (*text == '{')
        return "JSON text" SAVE_AS_BINARY;
    if (!strncasecmp(text, "<!doctype", strlen("<!doctype")) || strstr(text, "<html"))
        return "a web page; download the raw file";
    if (strstr(text, "=>") || (*text == '<' && strstr(text, "ir_version")))
        return "in ONNX's text syntax (onnxtxt)" SAVE_AS_BINARY;
    if (strstr(text, "ir_version:") || strstr(text, "graph {"))
        return "in protobuf's text format (textproto)" SAVE_AS_BINARY;
    return "text";
}

const char *foreign_format(struct slice bytes)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (has_at(bytes, signatures[i].offset, signatures[i].mark))
            return signatures[i].meaning;
    char sample[SAMPLE + 1] = "";
    bytes.size = bytes.size < SAMPLE ? bytes.size : SAMPLE;
    memcpy(sample, bytes.at, bytes.size);
    return is_text(bytes) ? text_format(sample) : NULL;
}
