# `make PREFIX=DIR`, after `cargo xtask install --prefix DIR`.
PREFIX = /usr/local
CFLAGS = -std=c99 -O1 -Wall -Wextra -Werror -ffreestanding -fno-stack-protector -I$(PREFIX)/include

driver: start.c driver.c memory.c driver.h $(PREFIX)/lib/libspvgate.a
	$(CC) $(CFLAGS) -nostdlib -static $(filter-out %.h,$^) -o $@
