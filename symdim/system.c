/* All that the command does differently on Windows. */
#include "command.h"

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

static UINT console_code_page;

static void restore_console(void)
{
    SetConsoleOutputCP(console_code_page);
}

static char *as_utf8(const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = size ? malloc((size_t)size) : NULL;
    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* The arguments of main have lost what the code page lacks, and `a*b` may have become files. */
bool start_process(int *argc, char ***argv)
{
    for (int descriptor = 0; descriptor < 3; descriptor++)
        _setmode(descriptor, _O_BINARY);
    console_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), argc);
    bool whole = words && (*argv = calloc((size_t)*argc + 1, sizeof **argv));
    for (int i = 0; whole && i < *argc; i++)
        whole = ((*argv)[i] = as_utf8(words[i])) != NULL;
    LocalFree(words);
    return whole;
}

/* _isatty holds of NUL too. */
bool is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

#else

#include <signal.h>
#include <unistd.h>

bool start_process(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and its temporary file is removed */
    return true;
}

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

#endif
