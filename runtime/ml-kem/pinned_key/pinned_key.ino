/* An Arduino Uno agrees a session key with the owner of the ML-KEM-@LEVEL@ key that this library pins.
   The key is in flash and the ciphertext goes straight to the serial port, so there is RAM left for
   Wire and for the sketch.

   Upload this, then run `python host.py PORT private.pem`.

   This sketch keeps nothing secret until you change get_seed. */
#include <@SKETCH_HEADER@>
#include <Wire.h>

/* DEMONSTRATION: the host sends the seed, so whoever listens to the line learns the key.

   Real entropy must come from inside the device, and the ATmega328P has no source of it. Use a
   hardware generator, such as that of a secure element on Wire; or a cryptographic generator whose
   key was written to each unit at the factory, and is replaced in EEPROM before each use. random(),
   micros() and analogRead() of an open pin can all be guessed. */
static void get_seed(uint8_t seed[32]) {
  for (uint8_t i = 0; i < 32; ++i) {
    while (!Serial.available()) {
    }
    seed[i] = Serial.read();
  }
}

static int send_ciphertext(void *, const uint8_t *buffer, uint8_t length) {
  return Serial.write(buffer, length) == length ? 0 : 1;
}

/* SHAKE256(label, secret) gives the session key, and then 16 bytes that show the host that both
   have it. This is a function apart, so that its state takes no stack during the encapsulation. */
__attribute__((noinline)) static void derive_key_and_confirm(uint8_t key[32]) {
  const char label[] = "example session";
  uint8_t confirmation[16];
  nttc_name_sha3 hash;
  nttc_name_shake256_init(&hash);
  nttc_name_sha3_absorb(&hash, reinterpret_cast<const uint8_t *>(label), sizeof label - 1);
  nttc_name_sha3_absorb(&hash, key, 32);
  nttc_name_sha3_squeeze(&hash, key, 32);
  nttc_name_sha3_squeeze(&hash, confirmation, sizeof confirmation);
  nttc_name_sha3_wipe(&hash);
  Serial.write(confirmation, sizeof confirmation);
}

/* The seed, then the shared secret, and at last the session key. */
static uint8_t session_key[32];

void setup() {
  Wire.begin();
  Serial.begin(115200);
  Serial.println(F("ready"));
}

void loop() {
  get_seed(session_key);
  if (nttc_name_encaps_pinned_stream(send_ciphertext, session_key, nullptr, session_key) != 0) {
    Serial.println(F("the sketch leaves too little RAM"));
    return;
  }
  derive_key_and_confirm(session_key);
  /* Now key an authenticated cipher of your choice, such as Ascon or ChaCha20-Poly1305. */
}
