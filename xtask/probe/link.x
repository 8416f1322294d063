/* QEMU's mps2-an386. The stack is the top of the RAM, and the scratch its first 3 MiB. */
ENTRY(reset)
SECTIONS {
    . = 0;
    .text : { LONG(0x20400000) KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
