# Reads the library's sources, and writes a pragma that puts sd__ before the symbol of each function
# and variable that is neither static nor public. It relies on clang-format, which starts every
# declaration in the first column; `make test-install` fails if a name gets past it.

/^[a-z_]/ {
    sub(/\/[*\/].*/, "")
    sub(/^__attribute__\(\([a-z_]+(\([^)]*\))?\)\) */, "")
    is_local = goes_on || /^(static|typedef) /
    goes_on = is_local && !/[({=;]/ # the name is on the next line
    if (is_local || !/^extern |[(=]/)
        next
    gsub(/VEC\([^)]*\)|\[[^]]*\]/, " ")
    sub(/ *[(=;].*/, "")
    if (/[{]/)
        next
    count = split($0, declarators, / *, */)
    for (i = 1; i <= count; i++) {
        name = declarators[i]
        sub(/.*[ *]/, "", name)
        if (name ~ /^[a-z][a-z0-9_]*$/ && name !~ /^sd_/ && !seen[name]++)
            print "#pragma redefine_extname " name " sd__" name
    }
}
