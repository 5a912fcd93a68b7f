/* Tokens of Python's expression syntax. Characters are classed without the locale. */
#include "expr/syntax.h"

#include <stdlib.h>

enum { SHOWN_EACH_SIDE = 30 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_among(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set;
}

static const char *skip_word(const char *at, const char *end)
{
    while (at < end && (is_letter(*at) || is_digit(*at)))
        at++;
    return at;
}

static const char *skip_digits(const struct lexer *lexer, const char *at, const char *end)
{
    while (at < end && is_digit(*at))
        at += lexer->typed && end - at > 2 && at[1] == '_' && is_digit(at[2]) ? 2 : 1;
    return at;
}

/* What people type or paste in place of Python's signs, in UTF-8. */
static const struct synonym {
    const char *typed, *meaning;
} synonyms[] = {
    {"&&", "and"},
    {"||", "or"},
    {u8"\u2212", "-"},
    {u8"\u2013", "-"},
    {u8"\u00d7", "*"},
    {u8"\u2265", ">="},
    {u8"\u2264", "<="},
    {u8"\u2260", "!="},
    /* No-break, thin and zero-width spaces, and a byte order mark. */
    {u8"\u00a0", " "},
    {u8"\u202f", " "},
    {u8"\u2009", " "},
    {u8"\u200b", " "},
    {u8"\ufeff", " "},
};

static const struct synonym *synonym_at(const struct lexer *lexer, const char *at, const char *end)
{
    if (!lexer->typed || at == end || !(*at & 0x80 || *at == '&' || *at == '|'))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        size_t size = strlen(synonyms[i].typed);
        if (size <= (size_t)(end - at) && !memcmp(at, synonyms[i].typed, size))
            return &synonyms[i];
    }
    return NULL;
}

static const char *skip_spaces(const struct lexer *lexer, const char *at, const char *end)
{
    for (;;) {
        const struct synonym *synonym = synonym_at(lexer, at, end);
        if (synonym && *synonym->meaning == ' ')
            at += strlen(synonym->typed);
        else if (at < end && is_among(*at, " \t\r\n"))
            at++;
        else
            return at;
    }
}

bool name_is_plain(struct slice name)
{
    static const char *const keywords[] = {
        "and", "or",   "not",  "True", "False",  "None",  "in",    "is",     "if",    "else",
        "for", "from", "as",   "def",  "lambda", "class", "while", "return", "with",  "yield",
        "del", "try",  "pass", "elif", "global", "break", "raise", "import", "async", "await"};
    if (!name.size || is_digit(*name.at) ||
        skip_word(name.at, name.at + name.size) != name.at + name.size)
        return false;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (*keywords[i] == *name.at && slice_is(name, keywords[i]))
            return false;
    return true;
}

static const char *skip_quoted(struct lexer *lexer, const char *at, const char *end)
{
    const char *open = at++;
    while (at < end && *at != *open)
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    if (at < end)
        return at + 1;
    record_error(lexer->cx, SD_ERR_SYNTAX, "this quote is never closed");
    lexer_locate_error(lexer, open);
    return end;
}

static const char *skip_sign(const char *at, const char *end)
{
    bool doubled = at + 1 < end && ((is_among(*at, "/*") && at[1] == *at) ||
                                    (is_among(*at, "=!<>") && at[1] == '='));
    for (at += 1 + doubled; at < end && (*at & 0xc0) == 0x80;)
        at++; /* the rest of a character that is not ASCII, for the error message */
    return at;
}

void lexer_advance(struct lexer *lexer)
{
    const char *at = lexer->token.at + lexer->token.size;
    const char *end = lexer->source.at + lexer->source.size, *stop;
    at = skip_spaces(lexer, at, end);
    const struct synonym *synonym = failed(lexer->cx) ? NULL : synonym_at(lexer, at, end);
    if (at == end || failed(lexer->cx)) {
        lexer->kind = TOKEN_END;
        stop = at;
    } else if (synonym) {
        lexer->kind = TOKEN_SIGN;
        stop = at + strlen(synonym->typed);
    } else if (is_digit(*at)) {
        lexer->kind = TOKEN_NUMBER;
        stop = skip_digits(lexer, at, end);
        stop = stop < end && *stop == '.' ? skip_digits(lexer, stop + 1, end) : stop;
    } else if (*at == '?') {
        lexer->kind = TOKEN_SIGN;
        stop = skip_digits(lexer, at + 1, end);
    } else if (is_letter(*at)) {
        lexer->kind = TOKEN_WORD;
        stop = skip_word(at, end);
    } else if (is_among(*at, "'\"")) {
        stop = skip_quoted(lexer, at, end);
        lexer->kind = failed(lexer->cx) ? TOKEN_END : TOKEN_QUOTED;
    } else {
        lexer->kind = TOKEN_SIGN;
        stop = skip_sign(at, end);
    }
    lexer->token = (struct slice){at, (size_t)(stop - at)};
    lexer->meaning = synonym ? slice_of(synonym->meaning) : lexer->token;
}

struct lexer lexer_start(sd_ctx *cx, struct slice source, bool typed)
{
    if (source.size > MAX_TEXT)
        record_error(cx, SD_ERR_LIMIT, "the text passes the limit of %d bytes", MAX_TEXT);
    struct lexer lexer = {cx, source, {source.at, 0}, .typed = typed, .located = failed(cx)};
    lexer_advance(&lexer);
    return lexer;
}

bool lexer_accept(struct lexer *lexer, const char *text)
{
    if (lexer->kind == TOKEN_END || *lexer->meaning.at != *text || !slice_is(lexer->meaning, text))
        return false;
    lexer_advance(lexer);
    return true;
}

struct slice lexer_name(const struct lexer *lexer)
{
    static const char hex[] = "0123456789abcdefABCDEF";
    if (lexer->kind != TOKEN_QUOTED)
        return lexer->token;
    buffer scratch = {0};
    char *name = vec_reserve(lexer->cx, &scratch, lexer->token.size) ? scratch.at : NULL;
    size_t size = 0;
    const char *end = lexer->token.at + lexer->token.size - 1;
    for (const char *at = lexer->token.at + 1; name && at < end; at++) {
        if (*at == '\\' && at[1] == 'x' && is_among(at[2], hex) && is_among(at[3], hex)) {
            name[size++] = (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
            at += 3;
        } else {
            at += *at == '\\' && is_among(at[1], "\\'\"");
            name[size++] = *at;
        }
    }
    const char *kept = name ? intern_bytes(lexer->cx, name, size) : NULL;
    vec_free(lexer->cx, &scratch);
    return kept ? (struct slice){kept, size} : slice_of("");
}

static int characters_in(struct slice text)
{
    int count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += (text.at[i] & 0xc0) != 0x80;
    return count;
}

void lexer_locate_error(struct lexer *lexer, const char *at)
{
    sd_ctx *cx = lexer->cx;
    if (!failed(cx) || lexer->located)
        return;
    lexer->located = true;
    size_t offset = (size_t)(at - lexer->source.at), rest = lexer->source.size - offset;
    size_t lead = offset < SHOWN_EACH_SIDE ? offset : SHOWN_EACH_SIDE;
    const char *before = printable(cx, (struct slice){at - lead, lead});
    const char *after =
        printable(cx, (struct slice){at, rest < SHOWN_EACH_SIDE ? rest : SHOWN_EACH_SIDE});
    const char *cause = format(cx, "%s", sd_message(cx));
    sd_error error = sd_status(cx);
    sd_clear_error(cx);
    record_error(cx, *cause ? error : SD_ERR_MEMORY, "column %d: %s\n  %s%s\n  %*s^",
                 characters_in((struct slice){lexer->source.at, offset}) + 1,
                 *cause ? cause : "out of memory", before, after, characters_in(slice_of(before)),
                 "");
}
