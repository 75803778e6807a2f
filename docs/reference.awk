# Doxygen's input filter. It marks up the headers' plain comments.

# The comment that opens a header describes the file. That of elstar.h is the front page.
FNR == 1 {
    is_main = FILENAME ~ /(^|\/)elstar\.h$/
    sub(/^\/\* /, is_main ? "/** @mainpage The interface\n" : "/** @file\n")
}

# A ruled heading opens a topic, which lasts until the next one or the end of the declarations.
/^\/\* ---- / {
    title = $0
    gsub(/^\/\* -+ | -+ \*\/$/, "", title)
    label = FILENAME "_" title
    gsub(/^.*\/|[^A-Za-z\/]/, "", label)
    $0 = (in_topic ? "/** @} */ " : "") "/** @defgroup " label " " title " */ /** @addtogroup " label " */ /** @{ */"
    in_topic = 1
}
in_topic && /^#ifdef __cplusplus/ {
    print "/** @} */"
    in_topic = 0
}

# A header that elstar.h includes is read as it is from there.
!is_main && /^#ifndef ELSTAR_H$/ { $0 = "#if 0" }

# A call right below another shares its comment, unless it destroys the object.
/^$/ { commented = 0; first = "" }
/^\/\*\* / { commented = 1; first = "" }
commented && match($0, /^[a-z][a-z_ ]* \*?elstar_[a-z_]*\(/) {
    name = substr($0, 1, RLENGTH - 1)
    sub(/.*[ *]/, "", name)
    if (first == "")
        first = name
    else if (name !~ /_destroy$/)
        $0 = "/** @copydoc " first " */ " $0
}

# <elstar.h> in a comment is no HTML tag.
!/^#/ { gsub(/<[a-z\/]+\.h>/, "`&`") }

{ print }
