# Writes libseccomp's table of system calls from its syscalls.csv, for the ABIs named in `abis` alone.
# It takes the place of the table that libseccomp generates, which covers every ABI and would not fit the size limit.
# The rows must be sorted by name, after the heading.
BEGIN {
  FS = ","
  # Arm's private calls start at 0xf0000. They are stored from 30000, so that every number fits in 16 bits.
  stored_from = 30000
  moved_by = 983040 - stored_from
  count = split(abis, abi, " ")
  print "#include <seccomp.h>\n#include <string.h>\n#include \"syscalls.h\""
  print "static const struct { unsigned short name; short number[" count "]; } calls[] = {"
}
NR == 1 {
  for (i = 2; i <= NF; i++) column[$i] = i
  for (i = 1; i <= count; i++) if (!(abi[i] in column)) print "#error syscalls.csv has no column " abi[i]
  next
}
{
  row = "{" length(names) ", {"
  for (i = 1; i <= count; i++) {
    number = $column[abi[i]]
    if (number == "PNR") number = "__PNR_" $1
    else if (number + 0 >= stored_from) { number -= moved_by; moved[i] = 1 }
    row = row number ","
  }
  print row "}},"
  names = names $1 " "
}
END {
  print "};\nenum { total = sizeof calls / sizeof calls[0] };"
  gsub(/ /, "\\0\" \"", names)
  print "static const char names[] = \"" names "\";"
  print "static int number_of(int call, int offset) {"
  for (i = 1; i <= count; i++) {
    number = "calls[call].number[" i - 1 "]"
    if (i in moved) number = number " + (" number " >= " stored_from " ? " moved_by " : 0)"
    print "  if (offset == SYSTBL_OFFSET(" abi[i] ")) return " number ";"
  }
  print "  return __NR_SCMP_ERROR;\n}"
  # For each further ABI, libseccomp turns the number that it has just been given back into a name.
  print "static int last_found;"
  print "int syscall_resolve_name(const char *name, int offset) {"
  print "  for (int low = 0, high = total; low < high;) {"
  print "    int middle = (low + high) / 2, order = strcmp(name, names + calls[middle].name);"
  print "    if (order == 0) return number_of(last_found = middle, offset);"
  print "    if (order < 0) high = middle; else low = middle + 1;"
  print "  }\n  return __NR_SCMP_ERROR;\n}"
  print "const char *syscall_resolve_num(int number, int offset) {"
  print "  if (number_of(last_found, offset) == number) return names + calls[last_found].name;"
  print "  for (int call = 0; call < total; call++) if (number_of(call, offset) == number) return names + calls[call].name;"
  print "  return NULL;\n}"
  # The kernel version that brought each call, which libseccomp has columns for and does not fill in.
  print "enum scmp_kver syscall_resolve_name_kver(const char *name, int offset) { return __SCMP_KV_NULL; }"
  print "enum scmp_kver syscall_resolve_num_kver(int number, int abi, int offset) { return __SCMP_KV_NULL; }"
}
