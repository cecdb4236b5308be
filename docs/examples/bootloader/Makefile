# Builds boot.hex for the 8 KB boot section of an ATmega2560 at 16 MHz.
NTTC ?= nttc
FLAGS = -mmcu=atmega2560 -DF_CPU=16000000UL -std=gnu99 -Os -Wall -Wextra -mrelax -Wl,--gc-sections
# The linker refuses a program that does not end within the flash.
PLACE = -Wl,--section-start=.text=0x3e000 -Wl,--defsym=__TEXT_REGION_LENGTH__=0x40000

boot.hex: boot.elf
	avr-objcopy -O ihex $< $@

boot.elf: boot.c boot.toml signing.pub
	$(NTTC) build boot.toml -o update
	avr-gcc $(FLAGS) $(PLACE) -Iupdate/src boot.c update/src/*.c update/src/*.S -o $@

signing.pub:
	$(error there is no key yet: run python3 upload.py keygen)
