/* The loader tells an auditor nothing of a program without a PLT, as Arch's and conda's make are. These find where a program
 * keeps the address of a function that it imports. */
#include <sys/mman.h>

static uintptr_t dynamic_entry(const struct link_map *program, int tag) {
  for (const Elf64_Dyn *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) return entry->d_un.d_val;
  return 0;
}

/* Gives the slot, made writable, or NULL. `table` and `size` are the tags of one list of relocations. */
static void *slot_of(const struct link_map *program, const char *name, int table, int size) {
  const Elf64_Rela *all = (void *)dynamic_entry(program, table);
  const Elf64_Sym *symbols = (void *)dynamic_entry(program, DT_SYMTAB);
  const char *names = (void *)dynamic_entry(program, DT_STRTAB);
  for (size_t at = 0, count = dynamic_entry(program, size) / sizeof *all; at < count; at++) {
    const uintptr_t slot = program->l_addr + all[at].r_offset;
    if (strcmp(names + symbols[ELF64_R_SYM(all[at].r_info)].st_name, name) == 0)
      return mprotect((void *)(slot & -getpagesize()), 1, PROT_READ | PROT_WRITE) == 0 ? (void *)slot : NULL;
  }
  return NULL;
}
