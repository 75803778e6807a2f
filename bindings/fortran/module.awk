# Writes the Fortran module, by filling the lines "!> NAME" of a template from the C headers.
# usage: awk -v template=elstar.f90.in -f headers.awk -f module.awk HEADER... >elstar.f90
#
# Each struct has a private type, c_NAME, that is laid out as in C. The public type is either
# `direct`, and laid out likewise, or has Fortran's strings, arrays and procedure pointers. Then
# store_NAME() converts it to a c_NAME for a call, and load_NAME() reads the results from that.

BEGIN {
    count = split("int int int32_t int32_t int64_t int64_t size_t size_t int8_t int8_t " \
                  "uint8_t int8_t uint32_t int32_t uint64_t int64_t unsigned int", words, " ")
    for (i = 1; i < count; i += 2)
        number_type[words[i]] = "integer(c_" words[i + 1] ")"
    number_type["double"] = "real(c_double)"
    number_type["float"] = "real(c_float)"
    number_type["bool"] = "logical(c_bool)"
    number_type["char"] = "character(kind=c_char)"
}

END {
    classify()
    write_constants()
    for (i = 1; i <= type_count; i++)
        if (sort_of[types[i]] == "handle")
            write_handle(types[i])
    for (i = 1; i <= type_count; i++)
        write_type(types[i])
    for (i = 1; i <= call_count; i++)
        write_call(calls[i])
    for (i = 1; i <= left_out_count; i++)
        sections["omissions"] = sections["omissions"] "! Left out: " left_out[i] "\n"
    while ((status = getline line < template) > 0)
        printf "%s", line ~ /^!> / ? sections[substr(line, 4)] : line "\n"
    exit status < 0
}

# ---- What a variable is ----

# C does not say whether a pointer leads to one thing or to several, but the headers' names do.
function is_several(v, owner) {
    return dims[v] != "" || name[v] ~ /[^su]s$|^(point|place)$/ && base[v] !~ /s$/ ||
           about[owner] ~ ("[^a-z_]" name[v] "\\[")
}

# One of number, numbers, handle, handles, string, strings, callback, struct, structs (which lie in
# a row), list (of pointers to structs), address; or, for a single thing that a call may set,
# &number, &handle, &string and &struct. Returns "" for a type that has no equal.
function kind_of(v, owner,    sort, is_member, depth, several) {
    sort = base[v] in number_type ? "enum" : sort_of[base[v]]
    is_member = sort_of[owner] == "struct"
    depth = stars[v] + (!is_member && dims[v] != "")
    several = is_several(v, owner)
    if (base[v] == "char" && constant[v] && depth > 0)
        return depth == 1 ? "string" : fixed[v] ? "strings" : is_member || several ? "address" : "&string"
    if (sort == "handle" && depth > 0)
        return depth == 1 ? "handle" : fixed[v] || several || is_member ? "handles" : "&handle"
    if (depth == 0)
        return sort == "enum" ? "number" : sort == "struct" || sort == "callback" ? sort : ""
    if (sort == "enum" && depth == 1 && (constant[v] || !is_member))
        return constant[v] || several || sort_of[owner] == "callback" ? "numbers" : "&number"
    if (sort == "struct" && depth == 1 && (constant[v] || !is_member))
        return !several ? "&struct" : constant[v] ? "structs" : "address"
    return sort == "struct" && depth == 2 && fixed[v] ? "list" : "address"
}

function mark_input(type,    i) {
    if (sort_of[type] != "struct" || is_input[type]++)
        return
    for (i = 1; i <= parts[type]; i++)
        mark_input(base[part[type, i]])
}

function classify(    key, keys, v, t, i, type) {
    for (key in part) {
        split(key, keys, SUBSEP)
        v = part[key]
        kind[v] = kind_of(v, keys[1])
        if (kind[v] == "")
            is_unknown[keys[1]] = 1
        if (kind[v] == "struct" || sort_of[keys[1]] == "callback")
            is_seen_by_c[base[v]] = 1
        if (sort_of[keys[1]] == "" && constant[v])
            mark_input(base[v])
        else if (sort_of[keys[1]] == "")
            is_set[base[v]] = 1
    }
    for (t = 1; t <= type_count; t++) {
        is_direct[type = types[t]] = 1
        for (i = 1; sort_of[type] == "struct" && i <= parts[type]; i++) {
            v = part[type, i]
            if (kind[v] ~ /^(number|handle|struct|address)$/)
                continue
            # Nothing gives the length of an array that the library returns.
            if (is_seen_by_c[type] || dims[v] != "" || !is_input[type] && kind[v] != "string")
                kind[v] = kind[v] == "callback" ? "entry" : "address"
            else
                is_direct[type] = 0
        }
    }
}

# The type of one item, as C lays it out.
function c_type(v) {
    if (kind[v] ~ /number/)
        return base[v] in number_type ? number_type[base[v]] : "integer(c_int)"
    if (kind[v] ~ /handle|struct|list/)
        return "type(" base[v] ")"
    return kind[v] ~ /callback|entry/ ? "type(c_funptr)" : "type(c_ptr)"
}

# The same for a whole variable, in which pointers have no types.
function raw_type(v) {
    if (kind[v] ~ /^(number|struct|callback|entry)$/)
        return c_type(v)
    return "type(c_ptr)"
}

function zero_of(type) {
    if (type ~ /^type\(c_(fun)?ptr/)
        return "c_null_" substr(type, 8, length(type) - 8)
    if (type ~ /^type/)
        return substr(type, 6, length(type) - 6) "()"
    return type ~ /^logical/ ? ".false." : type ~ /^character/ ? "c_null_char" : 0
}

function result_type(owner,    v) {
    v = result[owner]
    if (base[v] == "void" && !stars[v])
        return ""
    kind[v] = stars[v] ? (base[v] == "char" ? "string" : "address") : kind_of(v, owner)
    if (kind[v] == "")
        leave_out("the result of " owner)
    return raw_type(v)
}

# ---- Text ----

# Adds a line to the present section, and continues it if it is long.
function put(depth, text,    indent, cut) {
    for (indent = ""; depth > 0; depth--)
        indent = indent "    "
    while (length(indent text) > 100 && match(substr(text, 1, 98 - length(indent)), /^.*[,)=] /)) {
        cut = RLENGTH
        sections[section] = sections[section] indent substr(text, 1, cut) "&\n"
        text = "    " substr(text, cut + 1)
    }
    sections[section] = sections[section] (text == "" ? "" : indent text) "\n"
}

function joined(list, item) {
    return list (list == "" ? "" : ", ") item
}

function names_of(owner,    i, list) {
    for (i = 1; i <= parts[owner]; i++)
        list = joined(list, name[part[owner, i]])
    return list
}

function publish(public_name) {
    sections["names"] = sections["names"] "    public :: " public_name "\n"
}

# ---- Constants and types ----

# Fortran does not tell ELSTAR_VECTOR from elstar_vector, so such a constant gets an underscore.
function write_constants(    i, own) {
    section = "types"
    for (i = 1; i <= constant_count; i++) {
        own = constants[i]
        if (sort_of[tolower(own)] ~ /handle|struct|callback/ || tolower(own) in result)
            own = own "_"
        publish(own)
        put(1, constant_type[constants[i]] ", parameter :: " own " = " constant_value[constants[i]])
    }
}

function write_handle(type) {
    section = "types"
    publish(type)
    put(0, "")
    put(1, "type, bind(c) :: " type)
    put(2, "type(c_ptr) :: address = c_null_ptr")
    put(1, "end type")
}

# Writes the types that it uses first.
function write_type(type,    i) {
    if (sort_of[type] !~ /struct|callback/ || is_written[type]++)
        return
    if (is_unknown[type])
        leave_out("a member of " type)
    for (i = 1; i <= parts[type]; i++)
        write_type(base[part[type, i]])
    section = "types"
    publish(type)
    if (sort_of[type] == "callback")
        return write_callback(type)
    write_struct("c_" type, type)
    write_struct(type, type)
    section = "procedures"
    if (!is_direct[type]) {
        write_fill(type)
        write_load(type)
    }
}

function member_of(title, type, v,    own) {
    own = title == type ? c_type(v) : raw_type(v)
    if (title == type && name[v] == "size")
        return is_direct[type] ? own " :: size = c_sizeof(c_" type "())" : ""
    if (title != type || kind[v] ~ /^(number|handle|struct|address|entry)$/)
        return own " :: " name[v] (dims[v] == "" ? "" : "(" dims[v] ")") " = " zero_of(own)
    if (kind[v] == "callback")
        return "procedure(" base[v] "), pointer, nopass :: " name[v] " => null()"
    if (kind[v] ~ /string/) # gfortran's constructors lose the deferred length of an array.
        own = kind[v] == "string" ? "character(:)" : "character(ELSTAR_NAME_LENGTH)"
    return own ", allocatable :: " name[v] (kind[v] ~ /s$|list/ ? "(:)" : "")
}

function write_struct(title, type,    i, line) {
    put(0, "")
    put(1, "type" (title != type || is_direct[type] ? ", bind(c)" : "") " :: " title)
    for (i = 1; i <= parts[type]; i++)
        if ((line = member_of(title, type, part[type, i])) != "")
            put(2, line)
    put(1, "end type")
}

function callback_parameter(v) {
    if (kind[v] ~ /^(number|handle|struct|callback)$/)
        return c_type(v) ", value :: " name[v]
    if (kind[v] == "string" || kind[v] == "address" && stars[v] == 1)
        return "type(c_ptr), value :: " name[v]
    return (kind[v] == "list" ? "type(c_ptr)" : c_type(v)) \
           (fixed[v] || constant[v] && stars[v] < 2 ? ", intent(in)" : ", intent(inout)") \
           " :: " name[v] (kind[v] ~ /^&/ ? "" : "(*)")
}

function write_callback(type,    returned, i) {
    returned = result_type(type)
    put(0, "")
    put(1, "abstract interface")
    put(2, (returned ? "function " : "subroutine ") type "(" names_of(type) ") bind(c)")
    put(3, "import")
    for (i = 1; i <= parts[type]; i++)
        put(3, callback_parameter(part[type, i]))
    if (returned)
        put(3, returned " :: " type)
    put(2, returned ? "end function" : "end subroutine")
    put(1, "end interface")
}

# ---- Between Fortran's values and C's ----

# What C gets for the Fortran value `from`. Notes the functions that this takes.
function to_c(v, from) {
    if (kind[v] == "handle")
        return from "%address"
    if (kind[v] == "callback")
        return "c_funloc(" from ")"
    if (kind[v] ~ /^strings?$/)
        return "store_" kind[v] "(copies, " from ")"
    if (kind[v] == "list" || kind[v] ~ /^(&struct|structs)$/ && !is_direct[base[v]])
        return storer(kind[v], base[v]) "(copies, " from ")"
    return kind[v] ~ /^(number|struct|address|entry)$/ ? from : "c_loc(" from ")"
}

function storer(how, type,    title, outer) {
    title = (how == "list" ? "list_" : how == "structs" ? "row_" : "store_") type
    if (!is_written[title]++) {
        outer = section
        if (how == "list" && !is_direct[type])
            storer("&struct", type)
        section = "stores"
        write_storer(title, how, type)
        section = outer
    }
    return title
}

function write_storer(title, how, type,    item) {
    put(0, "")
    put(1, "function " title "(copies, given) result(address)")
    put(2, "type(copy_list), intent(inout) :: copies")
    put(2, "type(" type "), intent(in), target :: given" (how == "&struct" ? "" : "(:)"))
    put(2, "type(c_ptr) :: address")
    if (how == "&struct") {
        put(2, "type(c_" type "), pointer :: in_c")
        put(2, "address = reserve(copies, 1, c_sizeof(c_" type "()))")
        put(2, "call c_f_pointer(address, in_c)")
        put(2, "call fill_" type "(copies, given, in_c)")
    } else {
        item = how == "list" ? "type(c_ptr)" : "type(c_" type ")"
        put(2, item ", pointer :: items(:)")
        put(2, "integer :: i")
        put(2, "address = reserve(copies, size(given), c_sizeof(" zero_of(item) "))")
        put(2, "call c_f_pointer(address, items, [size(given)])")
        put(2, "do i = 1, size(given)")
        if (how == "list")
            put(3, "items(i) = " (is_direct[type] ? "c_loc(" : "store_" type "(copies, ") "given(i))")
        else
            put(3, "call fill_" type "(copies, given(i), items(i))")
        put(2, "end do")
    }
    put(1, "end function")
}

function write_fill(type,    i, v, from, test) {
    put(0, "")
    put(1, "subroutine fill_" type "(copies, given, in_c)")
    put(2, "type(copy_list), intent(inout) :: copies")
    put(2, "type(" type "), intent(in), target :: given")
    put(2, "type(c_" type "), intent(out) :: in_c")
    for (i = 1; i <= parts[type]; i++)
        if (kind[v = part[type, i]] == "callback")
            put(2, "procedure(" base[v] "), pointer :: " name[v] "_c")
    for (i = 1; i <= parts[type]; i++) {
        from = "given%" name[v = part[type, i]]
        if (kind[v] == "callback") { # gfortran forgets that a component is bind(c).
            put(2, name[v] "_c => " from)
            from = name[v] "_c"
        }
        test = kind[v] == "callback" ? "associated" : "allocated"
        test = kind[v] ~ /^(number|handle|struct|address|entry)$/ ? "" : "if (" test "(" from ")) "
        put(2, test "in_c%" name[v] " = " (name[v] == "size" ? "c_sizeof(in_c)" : to_c(v, from)))
    }
    put(1, "end subroutine")
}

function write_load(type,    i, v, own) {
    if (!is_set[type])
        return
    put(0, "")
    put(1, "subroutine load_" type "(address, given)")
    put(2, "type(c_ptr), intent(in) :: address")
    put(2, "type(" type "), intent(inout) :: given")
    put(2, "type(c_" type "), pointer :: in_c")
    put(2, "call c_f_pointer(address, in_c)")
    for (i = 1; i <= parts[type]; i++) {
        own = name[v = part[type, i]]
        if (kind[v] == "string")
            put(2, "call load_string(in_c%" own ", given%" own ")")
        else if (kind[v] ~ /^(number|handle|struct|address|entry)$/ && own != "size")
            put(2, "given%" own (kind[v] == "handle" ? "%address" : "") " = in_c%" own)
    }
    put(1, "end subroutine")
}

# ---- Calls ----

# A call's own object, and the one that it makes, are required. Any other pointer may be left out,
# and the library says if it cannot be NULL.
function is_optional(call, i,    own) {
    own = kind[part[call, i]]
    return own !~ /^(number|struct)$/ && !(i == 1 && own == "handle") &&
           !(i == parts[call] && own == "&handle")
}

function consumes(call, i) {
    return i == 1 && kind[part[call, i]] == "handle" && call ~ /_(destroy|give_back)$/
}

# An address is a target too: gfortran would else assume that what it leads to stays as it is.
function dummy_of(call, i,    v, type, intent, shape) {
    type = c_type(v = part[call, i])
    intent = kind[v] ~ /^&|numbers|handles/ && !fixed[v] && !constant[v] ? "inout" : "in"
    if (kind[v] ~ /^&(handle|string)$/)
        intent = "out"
    if (kind[v] ~ /string/)
        type = kind[v] == "&string" ? "character(:), allocatable" : "character(*)"
    if (kind[v] == "number" && base[v] == "bool")
        type = "logical"
    if (kind[v] == "callback")
        type = "procedure(" base[v] ")"
    else
        type = type ", intent(" (consumes(call, i) ? "inout" : intent) ")"
    if (kind[v] ~ /s$|list/ && kind[v] != "address")
        shape = kind[v] ~ /strings|list/ || kind[v] == "structs" && !is_direct[base[v]] ? "(:)" : "(*)"
    return type (is_optional(call, i) ? ", optional" : "") \
           (kind[v] ~ /string|^(number|handle|callback)$/ ? "" : ", target") " :: " name[v] shape
}

function write_interface(call, returned,    i) {
    section = "interfaces"
    put(2, (returned ? "function" : "subroutine") " c_" call "(" names_of(call) ") bind(c, name='" call "')")
    put(3, "import")
    for (i = 1; i <= parts[call]; i++)
        put(3, raw_type(part[call, i]) ", value :: " name[part[call, i]])
    if (returned)
        put(3, returned " :: c_" call)
    put(2, returned ? "end function" : "end subroutine")
}

# Each argument NAME is passed as the local variable NAME_c.
function write_arguments(call,    i, v, own, list) {
    for (i = 1; i <= parts[call]; i++) {
        own = name[v = part[call, i]]
        if (kind[v] == "&string" || is_optional(call, i))
            put(2, own "_c = " zero_of(raw_type(v)))
        if (kind[v] != "&string")
            put(2, (is_optional(call, i) ? "if (present(" own ")) " : "") own "_c = " to_c(v, own))
        list = joined(list, kind[v] == "&string" ? "c_loc(" own "_c)" : own "_c")
    }
    return "c_" call "(" list ")"
}

function write_results(call,    i, v, own) {
    for (i = 1; i <= parts[call]; i++) {
        own = name[v = part[call, i]]
        if (consumes(call, i))
            put(2, own "%address = c_null_ptr")
        else if (kind[v] == "&string")
            put(2, "if (present(" own ")) call load_string(" own "_c, " own ")")
        else if (kind[v] == "&struct" && !constant[v] && !is_direct[base[v]])
            put(2, "if (present(" own ")) call load_" base[v] "(" own "_c, " own ")")
    }
}

function write_locals(call,    i, v, keeps_copies) {
    for (i = 1; i <= parts[call]; i++) {
        v = part[call, i]
        put(2, raw_type(v) (kind[v] == "&string" ? ", target" : "") " :: " name[v] "_c")
        keeps_copies = keeps_copies || to_c(v, "") ~ /copies/
    }
    if (keeps_copies)
        put(2, "type(copy_list) :: copies")
    return keeps_copies
}

# A call that returns a status becomes a subroutine. All are recursive, for callbacks and threads.
function write_call(call,    returned, fails, is_function, i, keeps_copies, invocation) {
    if (is_unknown[call])
        return leave_out(call)
    returned = result_type(call)
    fails = base[result[call]] == "elstar_status"
    is_function = returned && !fails
    publish(call)
    write_interface(call, returned)
    section = "procedures"
    put(0, "")
    put(1, "recursive " (is_function ? "function " : "subroutine ") call \
           "(" (fails ? joined(names_of(call), "stat") : names_of(call)) ")" \
           (is_function ? " result(returned)" : ""))
    for (i = 1; i <= parts[call]; i++)
        put(2, dummy_of(call, i))
    if (fails)
        put(2, "integer, intent(out), optional :: stat")
    if (returned)
        put(2, (kind[result[call]] == "string" ? "character(:), allocatable" : returned) " :: returned")
    keeps_copies = write_locals(call)
    invocation = write_arguments(call)
    if (kind[result[call]] == "string")
        put(2, "call load_string(" invocation ", returned)")
    else
        put(2, (returned ? "returned = " : "call ") invocation)
    write_results(call)
    if (keeps_copies)
        put(2, "call release(copies)")
    if (fails)
        put(2, "call conclude(returned, stat)")
    put(1, is_function ? "end function" : "end subroutine")
}
