/* What opening and saving ask of the system. This program stands in for two of its calls. */
#include "onnx/onnx.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONTROL "test/data/control.onnx"

enum { MODEL_DOC_STRING = WIRE_TAG(6, BYTES), LARGE = 128 << 20 };

static bool lacks_unnamed_files;
static int syncs, sync_error, signal_at_sync;

/* Without /proc, a file must have a name while it is written. */
int access(const char *name, int type)
{
    return lacks_unnamed_files && !strncmp(name, "/proc/", 6) ? -1
                                                              : faccessat(AT_FDCWD, name, type, 0);
}

int fsync(int fd)
{
    (void)fd;
    syncs++;
    if (signal_at_sync)
        raise(signal_at_sync);
    errno = sync_error;
    return sync_error ? -1 : 0;
}

static char folder[32];
static const char *path;

static void start(bool without_unnamed_files)
{
    ck_assert(mkdtemp(memcpy(folder, "/tmp/symdim-XXXXXX", sizeof "/tmp/symdim-XXXXXX")));
    path = format(cx, "%s/model.onnx", folder);
    lacks_unnamed_files = without_unnamed_files;
    syncs = sync_error = signal_at_sync = 0;
}

static void assert_only_the_model_is_left(void)
{
    ck_assert(!unlink(path));
    ck_assert_msg(!rmdir(folder), "more is left in %s", folder);
}

static ino_t identity(void)
{
    struct stat status;
    ck_assert(!stat(path, &status));
    return status.st_ino;
}

START_TEST(a_file_is_synced_before_it_replaces_another)
{
    start(_i);
    sd_model *model = sd_model_open(cx, CONTROL);
    ck_assert(sd_model_save(model, path, 0) && syncs == 0);
    ino_t old = identity();
    sync_error = EIO;
    ck_assert(!sd_model_save(model, path, 0) && identity() == old);
    assert_error(SD_ERR_IO, "cannot write");
    sync_error = 0;
    ck_assert(sd_model_save(model, path, 0) && syncs == 2 && identity() != old);
    sd_model_free(model);
    assert_only_the_model_is_left();
}
END_TEST

START_TEST(a_signal_leaves_no_temporary_file)
{
    start(_i % 2);
    int ending = _i / 2 ? SIGINT : SIGTERM, status;
    sd_model *model = sd_model_open(cx, CONTROL);
    ck_assert(sd_model_save(model, path, 0));
    pid_t child = fork();
    if (!child) {
        signal(ending, SIG_DFL);
        signal_at_sync = ending;
        _exit(sd_model_save(model, path, 0));
    }
    ck_assert(waitpid(child, &status, 0) == child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == ending);
    sd_model_free(model);
    assert_only_the_model_is_left();
}
END_TEST

/* A model with a hole of LARGE bytes at its end. */
static void write_large_model(void)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    ck_assert(sd_model_save(model, path, 0));
    sd_model_free(model);
    buffer header = {0};
    wire_put_header(cx, &header, MODEL_DOC_STRING, LARGE);
    int file = open(path, O_WRONLY | O_APPEND);
    ck_assert(write(file, header.at, header.count) == (ssize_t)header.count);
    ck_assert(!ftruncate(file, lseek(file, 0, SEEK_END) + LARGE) && !close(file));
}

static int first_free_descriptor(void)
{
    int descriptor = open(CONTROL, O_RDONLY);
    ck_assert(!close(descriptor));
    return descriptor;
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    ck_assert(!getrusage(RUSAGE_SELF, &usage));
#ifdef __APPLE__
    usage.ru_maxrss /= 1024;
#endif
    return usage.ru_maxrss;
}

START_TEST(a_large_model_takes_no_descriptor_and_little_memory)
{
    start(false);
    write_large_model();
    int descriptor = first_free_descriptor();
    long before = peak_kilobytes();
    sd_model *model = sd_model_open(cx, path);
    ck_assert_int_eq(first_free_descriptor(), descriptor);
    ck_assert(!unlink(path) && sd_model_save(model, path, 0));
    ck_assert_int_lt(peak_kilobytes() - before, LARGE / 1024 / 4);
    sd_model_free(model);
    sd_model_free(sd_model_open(cx, path));
    assert_only_the_model_is_left();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_file_is_synced_before_it_replaces_another, 0, 2);
    tcase_add_loop_test(tests, a_signal_leaves_no_temporary_file, 0, 4);
    tcase_add_test(tests, a_large_model_takes_no_descriptor_and_little_memory);
}
