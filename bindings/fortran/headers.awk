# Reads the public C headers into the tables from which module.awk writes the Fortran module.
#
#   constants[i], constant_type[name], constant_value[name]
#   types[i], sort_of[name]     "handle", "enum", "struct" or "callback"
#   calls[i]
#   parts[owner], part[owner, i]     a struct's members or a function's parameters, as variables
#   result[owner]                    a variable too
#   base[v], stars[v], dims[v], name[v]; constant[v] for `const T`, and fixed[v] for `T *const *`
#   about[owner]                     the comment above a call
#
# What it does not understand goes into left_out[i], for which tests/fortran/module.sh fails.

FNR == 1 {
    foreign = FILENAME ~ /(^|\/)ceed\.h$/ # that is another library's
}

foreign { next }

/^#ifdef __cplusplus/ { in_cplusplus = 1 }
in_cplusplus { in_cplusplus = $0 !~ /^#endif/; next }

in_directive || /^#/ {
    if (!in_directive && $1 == "#define" && $2 ~ /^ELSTAR_[A-Z0-9_]+$/ && NF > 2)
        read_macro()
    in_directive = /\\$/
    next
}

{
    if (NF == 0 && statement !~ /[^ ]/)
        comment = ""
    statement = statement " " without_comments($0)
    if (statement ~ /; *$/ && occurrences(statement, "[{]") == occurrences(statement, "[}]")) {
        read_statement(trimmed(statement))
        statement = ""
    }
}

function trimmed(text) {
    gsub(/[ \t]+/, " ", text)
    gsub(/^ | $/, "", text)
    return text
}

function occurrences(text, pattern) {
    return gsub(pattern, "", text)
}

function without_comments(line,    code, at) {
    for (code = ""; line != ""; in_comment = !in_comment) {
        at = index(line, in_comment ? "*/" : "/*")
        if (in_comment)
            comment = comment " " (at ? substr(line, 1, at - 1) : line)
        else
            code = code (at ? substr(line, 1, at - 1) : line)
        if (!at)
            break
        line = substr(line, at + 2)
    }
    return code
}

# Splits at the commas outside parentheses.
function split_list(text, items,    count, depth, i, letter) {
    items[count = 1] = ""
    for (i = 1; i <= length(text); i++) {
        letter = substr(text, i, 1)
        depth += (letter == "(") - (letter == ")")
        if (letter == "," && !depth)
            items[++count] = ""
        else
            items[count] = items[count] letter
    }
    return count - (items[count] !~ /[^ ]/)
}

function leave_out(text) {
    left_out[++left_out_count] = substr(text, 1, 100)
}

function add_type(type, sort) {
    if (!(type in sort_of))
        types[++type_count] = type
    sort_of[type] = sort
}

function add_constant(constant_name, type, value) {
    constants[++constant_count] = constant_name
    constant_type[constant_name] = type
    constant_value[constant_name] = value
}

function read_macro(    value) {
    value = $0
    sub(/^#define +[A-Z0-9_]+/, "", value)
    sub(/\/\*.*/, "", value)
    value = trimmed(value)
    gsub(/[()]/, "", value)
    if (value ~ /^-?[0-9]+$/)
        add_constant($2, "integer(c_int)", value)
    else if (value ~ /^-?[0-9][0-9.]*(e-?[0-9]+)?$/)
        add_constant($2, "real(c_double)", value "_c_double")
    else if ($2 != "ELSTAR_SCALAR")
        leave_out($0)
}

function read_enum(body,    items, count, i, words, value) {
    count = split_list(body, items)
    for (i = 1; i <= count; i++) {
        if (split(trimmed(items[i]), words, / = | << /) == 1)
            value = i == 1 ? 0 : value + 1
        else if (words[2] ~ /^-?[0-9]+U?$/)
            value = words[2] * 2 ^ words[3]
        else if (words[2] in constant_value && words[3] == "")
            value = constant_value[words[2]]
        else
            return leave_out(items[i])
        add_constant(words[1], "integer(c_int)", value)
    }
}

# `first` is the variable whose type a later declarator of the same member shares, or 0.
function read_variable(text, first,    v, words, count) {
    v = ++variable_count
    while (match(text, /\[[^]]*\]/)) { # Fortran's first index runs fastest
        dims[v] = substr(text, RSTART + 1, RLENGTH - 2) (dims[v] == "" ? "" : ", ") dims[v]
        text = substr(text, 1, RSTART - 1) substr(text, RSTART + RLENGTH)
    }
    fixed[v] = text ~ /\* *const/
    constant[v] = first ? constant[first] : text ~ /^ *const /
    stars[v] = gsub(/\*/, " ", text)
    text = " " text " "
    gsub(/ const /, " ", text)
    count = split(text, words, " ")
    name[v] = words[count]
    base[v] = first ? base[first] : words[count - 1]
    if (!first && count > 2 && words[1] != "struct") # as `long double` is no double
        base[v] = words[1] == "enum" ? "int" : words[1] " " base[v]
    if (base[v] == "elstar_scalar")
        base[v] = "double"
    return v
}

# From "RESULT NAME(PARAMETERS)".
function read_function(owner, text,    opening, items, count, i) {
    opening = index(text, "(")
    result[owner] = read_variable(substr(text, 1, opening - 1), 0)
    text = substr(text, opening + 1)
    sub(/\) *$/, "", text)
    count = text == "void" ? 0 : split_list(text, items)
    for (i = 1; i <= count; i++)
        read_part(owner, items[i], 0)
}

# From "RESULT (*NAME)(PARAMETERS)". Returns the name of the type.
function read_callback(prefix, text,    type) {
    match(text, /\(\*[a-z0-9_]+\)/)
    type = prefix substr(text, RSTART + 2, RLENGTH - 3)
    add_type(type, "callback")
    read_function(type, substr(text, 1, RSTART - 1) type substr(text, RSTART + RLENGTH))
    return type
}

function read_part(owner, text, first,    type, v) {
    if (text ~ /\(\*/) {
        type = read_callback(owner "_", text)
        text = type " " substr(type, length(owner) + 2)
    }
    v = read_variable(text, first)
    part[owner, ++parts[owner]] = v
    return v
}

function read_struct(type, body,    members, count, i, items, item_count, j, first) {
    add_type(type, "struct")
    count = split(body, members, ";")
    for (i = 1; i < count; i++) {
        item_count = split_list(members[i], items)
        first = read_part(type, items[1], 0)
        for (j = 2; j <= item_count; j++)
            read_part(type, items[j], first)
    }
}

function read_statement(text,    words, count, body, call) {
    sub(/ *;$/, "", text)
    count = split(text, words, " ")
    body = text
    sub(/^[^{]*[{]/, "", body)
    sub(/[}][^}]*$/, "", body)
    if (text ~ /^typedef struct [a-z0-9_]+ [a-z0-9_]+$/) {
        add_type(words[count], "handle")
    } else if (text ~ /^typedef struct [^{]*[{][^{:]*[}] [a-z0-9_]+$/) {
        read_struct(words[count], body)
    } else if (text ~ /^(typedef )?enum [^{]*[{]/) {
        add_type(words[count], "enum")
        read_enum(body)
    } else if (text ~ /^typedef [^(]*\(\*[a-z0-9_]+\)\(/) {
        read_callback("", substr(text, length("typedef ") + 1))
    } else if (text ~ /MPI_Comm |^struct [A-Za-z_]+$|^typedef ELSTAR_SCALAR /) {
        return # These are of use only in C.
    } else if (text !~ /[{]|\.\.\.|^typedef/ && match(text, /elstar_[a-z0-9_]+\(/)) {
        calls[++call_count] = call = substr(text, RSTART, RLENGTH - 1)
        about[call] = comment
        read_function(call, text)
    } else {
        leave_out(text)
    }
}
