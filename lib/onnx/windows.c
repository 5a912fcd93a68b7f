/* The system of system.h, on Windows.
 *
 * A draft has a temporary name, and is marked for deletion until it is whole, so that it vanishes
 * with the process. It gets the access rights that its folder hands down. */
#include "onnx/system.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };
enum { LONGEST_PLAIN_PATH = MAX_PATH - 13, PREFIX_ROOM = 8 };

void describe_errno(char *text, size_t size)
{
    strerror_s(text, size, errno);
}

/* Passes on the result of a call, and puts the cause of a failure in errno. */
static bool succeeded(bool result)
{
    static const struct {
        DWORD error;
        int cause;
    } causes[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},    {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_NAME, ENOENT},      {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
        {ERROR_ACCESS_DENIED, EACCES},     {ERROR_SHARING_VIOLATION, EACCES},
        {ERROR_FILE_EXISTS, EEXIST},       {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM}, {ERROR_DISK_FULL, ENOSPC},
        {ERROR_WRITE_PROTECT, EROFS},      {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
    };
    if (result)
        return true;
    DWORD error = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].error == error)
            errno = causes[i].cause;
    return false;
}

/* ---- Paths ---- */

/* Only an absolute path with this prefix may be long. */
static wchar_t *with_long_prefix(sd_ctx *cx, wchar_t *plain)
{
    DWORD size = GetFullPathNameW(plain, 0, NULL, NULL);
    if (size <= LONGEST_PLAIN_PATH || !wcsncmp(plain, L"\\\\?\\", 4))
        return plain;
    wchar_t *room = arena_zeroed(cx, &cx->arena, (PREFIX_ROOM + size) * sizeof *room);
    if (!room)
        return plain;
    wchar_t *full = room + PREFIX_ROOM;
    GetFullPathNameW(plain, size, full, NULL);
    if (full[0] == L'\\')
        return wmemcpy(full - 6, L"\\\\?\\UNC", 7);
    return wmemcpy(full - 4, L"\\\\?\\", 4);
}

/* It is in the context's arena. NULL on failure. */
static const wchar_t *wide_path(sd_ctx *cx, const char *path)
{
    int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    wchar_t *wide =
        succeeded(size) ? arena_alloc(cx, &cx->arena, (size_t)size * sizeof *wide) : NULL;
    if (!wide)
        return NULL;
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, size);
    return with_long_prefix(cx, wide);
}

/* NULL on failure. */
static HANDLE open_handle(sd_ctx *cx, const char *path, DWORD access, DWORD creation, DWORD flags)
{
    struct arena mark = cx->arena;
    const wchar_t *wide = wide_path(cx, path);
    HANDLE file = wide ? CreateFileW(wide, access, SHARE_ALL, NULL, creation, flags, NULL) : NULL;
    bool opened = wide && succeeded(file != INVALID_HANDLE_VALUE);
    arena_release(cx, &cx->arena, mark);
    return opened ? file : NULL;
}

/* Opens a file or a folder only to ask about it. */
static HANDLE look_at(sd_ctx *cx, const char *path, DWORD flags)
{
    return open_handle(cx, path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags);
}

static const char *with_slashes(sd_ctx *cx, char *path)
{
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return intern_bytes(cx, path, strlen(path));
}

/* The system spells it \\?\C:\path or \\?\UNC\server\path. */
const char *real_path(sd_ctx *cx, const char *path)
{
    HANDLE file = look_at(cx, path, 0);
    if (!file)
        return NULL;
    DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    wchar_t *wide = heap_zeroed(cx, size * sizeof *wide);
    char *text = heap_zeroed(cx, 3 * size);
    const char *real = NULL;
    if (wide && text && GetFinalPathNameByHandleW(file, wide, size, 0) &&
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, 3 * (int)size, NULL, NULL) > 4)
        real =
            with_slashes(cx, strncmp(text + 4, "UNC\\", 4) ? text + 4 : memset(text + 6, '/', 1));
    heap_free(cx, wide);
    heap_free(cx, text);
    CloseHandle(file);
    return real;
}

/* It keeps the separator, since C: is not C:\. */
const char *folder_of(sd_ctx *cx, const char *path)
{
    size_t length = strlen(path);
    while (length && !strchr("/\\:", path[length - 1]))
        length--;
    return format(cx, "%.*s%s", (int)length, path, length && path[length - 1] != ':' ? "" : ".");
}

/* A colon names a drive, or a stream inside a file. */
const char *relative_path(sd_ctx *cx, const char *path)
{
    bool relative = *path != '/' && *path != '\\' && !strchr(path, ':');
    size_t size = strlen(path) + 1;
    char *copy = relative ? heap_resize(cx, NULL, size) : NULL;
    path = copy ? with_slashes(cx, memcpy(copy, path, size)) : NULL;
    heap_free(cx, copy);
    return path;
}

static struct file_status summary(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION about;
    DWORD type = GetFileType(file);
    if (type != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &about))
        return (struct file_status){type == FILE_TYPE_PIPE ? FILE_PIPE : FILE_OTHER};
    return (struct file_status){
        about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_OTHER : FILE_REGULAR,
        (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow, about.dwVolumeSerialNumber,
        (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow};
}

struct file_status status_of(sd_ctx *cx, const char *path)
{
    /* To open a named pipe is to use up its one connection. */
    if (!_strnicmp(path, "\\\\.\\pipe\\", 9))
        return (struct file_status){FILE_PIPE};
    HANDLE file = look_at(cx, path, 0);
    if (!file)
        return (struct file_status){errno == ENOENT ? FILE_MISSING : FILE_UNREACHABLE};
    struct file_status status = summary(file);
    CloseHandle(file);
    return status;
}

bool name_is_taken(sd_ctx *cx, const char *path)
{
    HANDLE file = look_at(cx, path, FILE_FLAG_OPEN_REPARSE_POINT);
    return file && CloseHandle(file);
}

bool make_folder(sd_ctx *cx, const char *path)
{
    const wchar_t *wide = wide_path(cx, path);
    return wide && succeeded(CreateDirectoryW(wide, NULL));
}

static bool rename_path(sd_ctx *cx, const char *from, const char *to, DWORD flags)
{
    const wchar_t *wide_from = wide_path(cx, from), *wide_to = wide_path(cx, to);
    return wide_from && wide_to && succeeded(MoveFileExW(wide_from, wide_to, flags));
}

/* A file that is still open goes when it is closed. */
void remove_path(sd_ctx *cx, const char *path)
{
    HANDLE file = open_handle(cx, path, DELETE, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_DELETE_ON_CLOSE);
    if (file)
        CloseHandle(file);
}

/* ---- Reading ---- */

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor);
}

static int descriptor_for(HANDLE file, int mode)
{
    int descriptor = file ? _open_osfhandle((intptr_t)file, mode | _O_BINARY) : -1;
    if (file && descriptor < 0)
        CloseHandle(file);
    return descriptor;
}

int open_to_read(sd_ctx *cx, const char *path, bool waits, struct file_status *status)
{
    (void)waits;
    HANDLE file = open_handle(cx, path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (file)
        *status = summary(file);
    return descriptor_for(file, _O_RDONLY);
}

bool read_at(int file, void *out, size_t size, uint64_t offset)
{
    return offset < INT64_MAX && size <= INT_MAX &&
           _lseeki64(file, (int64_t)offset, SEEK_SET) >= 0 &&
           _read(file, out, (unsigned)size) == (int)size;
}

/* A view does not keep its file from being deleted under it. A handle does. */
const char *map_bytes(int file, size_t size, void **hold)
{
    HANDLE self = GetCurrentProcess();
    HANDLE mapping = CreateFileMappingW(handle_of(file), NULL, PAGE_READONLY, 0, 0, NULL);
    if (!succeeded(mapping))
        return NULL;
    const char *start = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    bool held = succeeded(start && DuplicateHandle(self, handle_of(file), self, hold, 0, FALSE,
                                                   DUPLICATE_SAME_ACCESS));
    if (start && !held)
        UnmapViewOfFile(start);
    CloseHandle(mapping);
    return held ? start : NULL;
}

void unmap_bytes(struct slice bytes, void *hold)
{
    UnmapViewOfFile(bytes.at);
    CloseHandle(hold);
}

/* To unlock pages that are not locked takes them out of the working set. */
void evict_bytes(struct slice bytes)
{
    VirtualUnlock((void *)bytes.at, bytes.size);
}

/* ---- Writing ---- */

static bool delete_on_close(HANDLE file, bool deletes)
{
    FILE_DISPOSITION_INFO disposition = {deletes};
    return succeeded(
        SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition));
}

/* A name that nothing has, beside the draft's path. */
static const char *free_name(const struct file_draft *draft)
{
    const char *name = NULL;
    for (int attempt = 0; attempt < MAX_TEMPORARY_NAMES; attempt++) {
        name = temporary_name(draft, GetCurrentThreadId(), attempt);
        if (status_of(draft->cx, name).kind == FILE_MISSING)
            break;
    }
    return name;
}

bool draft_open(struct file_draft *draft, bool in_place, struct privacy privacy)
{
    (void)privacy;
    const char *name = in_place ? draft->path : free_name(draft);
    HANDLE file = in_place ? open_handle(draft->cx, name, GENERIC_WRITE, OPEN_EXISTING, 0)
                           : open_handle(draft->cx, name, GENERIC_WRITE | DELETE, CREATE_NEW, 0);
    if (file && !in_place) {
        draft->temporary = name;
        delete_on_close(file, true);
    }
    int descriptor = descriptor_for(file, _O_WRONLY);
    draft->stream = descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
    if (!draft->stream && descriptor >= 0)
        _close(descriptor);
    return draft->stream;
}

/* A file that is mapped, as the model's own is, cannot be replaced. But it can be renamed. */
static bool replace_mapped(struct file_draft *draft)
{
    sd_ctx *cx = draft->cx;
    const char *aside = free_name(draft);
    if (!rename_path(cx, draft->path, aside, 0))
        return false;
    bool moved = rename_path(cx, draft->temporary, draft->path, 0);
    if (moved)
        remove_path(cx, aside);
    else
        rename_path(cx, aside, draft->path, 0);
    return moved;
}

static bool is_read_only(sd_ctx *cx, const char *path)
{
    const wchar_t *wide = wide_path(cx, path);
    return !wide || GetFileAttributesW(wide) & FILE_ATTRIBUTE_READONLY;
}

bool draft_publish(struct file_draft *draft)
{
    HANDLE file = handle_of(_fileno(draft->stream));
    if (fflush(draft->stream) || (draft->syncs && !succeeded(FlushFileBuffers(file))) ||
        (draft->temporary && !delete_on_close(file, false)))
        return false;
    FILE *stream = draft->stream;
    draft->stream = NULL;
    if (fclose(stream))
        return false;
    return !draft->temporary ||
           rename_path(draft->cx, draft->temporary, draft->path, MOVEFILE_REPLACE_EXISTING) ||
           (errno == EACCES && !is_read_only(draft->cx, draft->path) && replace_mapped(draft));
}

void draft_close(struct file_draft *draft)
{
    if (draft->stream)
        fclose(draft->stream);
    if (draft->temporary && failed(draft->cx))
        remove_path(draft->cx, draft->temporary);
}

#endif
