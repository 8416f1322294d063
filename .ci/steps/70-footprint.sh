.ci/need llvm-objdump llvm
qemu=$(.ci/qemu)
PATH=$qemu:$PATH cargo xtask footprint --paint
