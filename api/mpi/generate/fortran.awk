# Writes the Fortran bindings into `folder`, and the source of the module `mpi` into `headers`. The C files in fortran/
# come first among its inputs, so that it knows what they define.

BEGIN {
    bindings = folder "/fortran.c"
    module = headers "/mpi.f90"
    print "/* Generated from calls.txt. */\n#include \"api/mpi/fortran/fortran.h\"\n" > bindings
    print "#pragma GCC diagnostic ignored \"-Wunused-parameter\"" > bindings
    print "! Generated from calls.txt. `ranksim fc` compiles it when it is first needed." > module
    print "module mpi\n  implicit none\n  include 'mpif.h'\n  external MPI_Pcontrol" > module
    print "  interface MPI_Sizeof\n    subroutine ranksim_sizeof(x, size, ierror) bind(c)" > module
    print "      use, intrinsic :: iso_c_binding, only: c_int\n      type(*), dimension(..) :: x" > module
    print "      integer(c_int) :: size, ierror\n    end subroutine\n  end interface" > module
    declare_unchecked("MPI_F_sync_reg", "buf")

    split("in out", list, " ");                                      for (i in list) converter[list[i]] = "rs_c_buffer"
    split("outcome status status_in status_inout statuses", list, " "); for (i in list) converter[list[i]] = "rs_c_status"
    split("weights weights_out", list, " ");                         for (i in list) converter[list[i]] = "rs_c_weights"
}

# Every macro that defines a call of calls.txt must be named here, and used at the start of a line.
FILENAME ~ /\.c$/ {
    if (/^(RS_FORTRAN|ATTRIBUTES|COMPLETE_SOME)\(/)
        for (i = split($0, list, /[(,] *|\)/); i > 1; i--) by_hand[list[i]] = 1
    next
}

# A routine that takes buffers needs an interface that lets them be of any type and rank.
function declare_unchecked(name, arguments,    each, n, i) {
    n = split(arguments, each, ", ")
    gsub(/, /, ", \\&\n        ", arguments)
    print "  interface\n    subroutine " name "(" arguments ")" > module
    for (i = 1; i <= n; i++) print "      !GCC$ ATTRIBUTES NO_ARG_CHECK :: " each[i] "\n      type(*), dimension(*) :: " each[i] > module
    print "    end subroutine\n  end interface" > module
}

function declare(    i, arguments, has_buffer, has_text) {
    for (i = 1; i <= count; i++) {
        arguments = joined(arguments, names[i])
        has_buffer = has_buffer || kinds[i] ~ /^(in|out|weights|weights_out|pointer_out)$/ || call == "MPI_Free_mem"
        has_text = has_text || kinds[i] ~ /^text/
    }
    if (has_buffer && !has_text) declare_unchecked(call, arguments ", ierror")
    else print "  external " call > module
    print "  external P" call > module
}

function define(name,    i, kind, type, signature, lengths, arguments, before, after) {
    for (i = 1; i <= count; i++) {
        kind = kinds[i]
        type = fill(declared[kind], "")
        if (kind ~ /^(any_)?file$/) {
            signature = signature "const MPI_Fint *a" i ", "
            arguments = joined(arguments, "MPI_File_f2c(*a" i ")")
        } else if (type !~ /[*[]/) {
            sub(/ [a-z_]*$/, "", type)
            signature = signature "const " type " *a" i ", "
            arguments = joined(arguments, "*a" i)
        } else if (kind ~ /^text/) {
            signature = signature "char *a" i ", "
            lengths = lengths ", size_t length" i
            before = before "    rs_c_text room" i ";\n"
            arguments = joined(arguments, kind == "text" ? "rs_text_in(&room" i ", a" i ", length" i ")" : "room" i ".text")
            if (kind == "text_out") after = after "    if (*error == MPI_SUCCESS) rs_text_out(&room" i ", a" i ", length" i ");\n"
        } else {
            signature = signature "void *a" i ", "
            arguments = joined(arguments, kind in converter ? converter[kind] "(a" i ")" : "a" i)
            if (kind == "index_out") after = after "    rs_indices_out(a" i ", 1);\n"
        }
    }
    printf "\nRS_FORTRAN(void, %s, %sint *error%s) {\n%s", name, signature, lengths, before > bindings
    printf "    *error = %s(%s);\n%s}\n", call, arguments, after > bindings
}

function on_call(    name) {
    if (call ~ /_c$/ || "tool" in flag || area == "Between languages") return
    name = tolower(substr(call, 5))
    declare()
    if (!(name in by_hand)) define(name)
}

function on_name(name, mark) {
}

END { print "end module" > module }
