# Reads the public headers, and lists their functions for the linker. Windows has no hidden symbols.

BEGIN { print "EXPORTS" }
/^SD_API/ { is_public = 1 }
is_public && match($0, /sd_[a-z0-9_]*\(/) {
    print substr($0, RSTART, RLENGTH - 1)
    is_public = 0
}
