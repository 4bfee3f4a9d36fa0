/* The layout of the static programs for aarch64. RELRO has to end with a page, which on Arm may have 64 KiB, and GNU
   ld's own script pads the file to get there. This one pads only the memory, as lld does. */
ENTRY(_start)
SECTIONS {
  . = SIZEOF_HEADERS;
  .rela.dyn : { *(.rela.*) }
  .init : { KEEP(*(SORT_NONE(.init))) }
  .text : { *(.text .text.*) }
  .fini : { KEEP(*(SORT_NONE(.fini))) }
  .rodata : { *(.rodata .rodata.*) }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : { KEEP(*(.eh_frame)) }

  . += CONSTANT(MAXPAGESIZE);
  . = DATA_SEGMENT_ALIGN(16, 16);
  .tdata : { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  .init_array : {
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    PROVIDE_HIDDEN(__init_array_end = .);
  }
  .fini_array : {
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
    PROVIDE_HIDDEN(__fini_array_end = .);
  }
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
  .dynamic : { *(.dynamic) }
  .got : { *(.got.plt) *(.got) }
  .relro_padding (NOLOAD) : { . = ALIGN(CONSTANT(MAXPAGESIZE)); }
  . = DATA_SEGMENT_RELRO_END(0, .);

  . += ABSOLUTE(ADDR(.relro_padding)) % CONSTANT(MAXPAGESIZE);
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.* COMMON) }
  . = DATA_SEGMENT_END(.);
}
