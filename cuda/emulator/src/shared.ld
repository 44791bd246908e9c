/* Gathers the kernels' static variables, which are their shared memory. */
SECTIONS {
  .shared (NOLOAD) : ALIGN(1024) {
    HIDDEN(shared_start = .);
    *kernels.cc.o(.bss .bss.*)
    . = ALIGN(1024);
    HIDDEN(shared_end = .);
  }
} INSERT AFTER .bss;
