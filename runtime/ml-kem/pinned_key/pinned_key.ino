/* An Arduino Uno agrees a secret with the owner of a pinned ML-KEM-768 key. The key stays in flash
   and the ciphertext goes straight to the serial port, so 2 KB of RAM are enough.

   Upload this, then run `python host.py PORT`. `python host.py --new-key` pins a key of your own.

   This sketch is a demonstration, and keeps nothing secret until you change the two functions
   marked DEMONSTRATION and pin your own key. */
#include <@SKETCH_HEADER@>

#include "public_key.h"

static_assert(sizeof public_key == NTTC_NAME_PUBLICKEYBYTES, "the key is for ML-KEM-768");

/* DEMONSTRATION: the host sends the seed, so whoever listens to the line learns the secret.

   Real entropy must come from inside the device, and the ATmega328P has no source of it. Use a
   hardware generator, such as that of a secure element; or a cryptographic generator whose key was
   written to each unit at the factory, and is replaced in EEPROM before each use. random(),
   micros() and analogRead() of an open pin can all be guessed. */
static void get_seed(uint8_t seed[32]) {
  for (uint8_t i = 0; i < 32; ++i) {
    while (!Serial.available()) {
    }
    seed[i] = Serial.read();
  }
}

/* DEMONSTRATION: shows the secret to the host. A product keys its cipher here instead. */
static void use_secret(const uint8_t secret[32]) { Serial.write(secret, 32); }

static int read_key(void *, uint16_t offset, uint8_t *buffer, uint8_t length) {
  memcpy_P(buffer, public_key + offset, length);
  return 0;
}

static int send_ciphertext(void *, const uint8_t *buffer, uint8_t length) {
  return Serial.write(buffer, length) == length ? 0 : 1;
}

void setup() {
  Serial.begin(115200);
  Serial.println(F("ready"));
}

void loop() {
  /* The secret takes the place of its seed. */
  uint8_t secret[32];
  get_seed(secret);
  const int status = nttc_name_encaps_stream(send_ciphertext, secret, read_key, nullptr, secret);
  if (status == 0)
    use_secret(secret);
  else if (status == NTTC_NAME_ERROR_NO_MEMORY)
    Serial.println(F("the sketch leaves too little RAM"));
  else
    Serial.println(F("the pinned key is invalid"));
}
